"""Reading someone's log as a trace: JSON messages, HTTP as text, or a HAR file."""

from sandbox.wire.logs.reading import MAX_BYTES, Log, parse_log, read_log
from sandbox.wire.logs.recording import MAX_MESSAGES, UnreadableLog

__all__ = ["MAX_BYTES", "MAX_MESSAGES", "Log", "UnreadableLog", "parse_log", "read_log"]
