"""Reads a `host` fence: a picture in which the reader connects servers and sees clients appear."""

import re
from dataclasses import dataclass

from lessons.course.markup.structure import Node
from lessons.course.mistakes import Mistake

_SERVER = re.compile(r"(client\s*-+>)?\s*([\w.-]+)(?:\s*:\s*(.*))?", re.IGNORECASE)


@dataclass(frozen=True)
class Server:
    name: str
    about: str
    connected: bool


def read(fence: Node) -> tuple[str, list[Server]]:
    """The host's name and its servers. Raises `Mistake`."""
    lines = [(at, text.strip()) for at, text in enumerate(fence.lines, fence.line + 1)]
    lines = [(at, text) for at, text in lines if text]
    if len(lines) < 2:
        raise Mistake(fence.line, "Name the host on one line, and each server on a line below it.")
    servers = []
    for line, text in lines[1:]:
        if not (found := _SERVER.fullmatch(text)):
            message = "Write a server as `name: what it offers`, after `client -->` if connected."
            raise Mistake(line, message)
        servers.append(Server(found[2], found[3] or "", bool(found[1])))
    return lines[0][1], servers
