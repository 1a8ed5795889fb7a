"""Every limit that the host sets. Seconds spent waiting for the user count towards none."""

MEGABYTE = 1024 * 1024

#: Silence after a request. Each notification about it starts the wait again.
ANSWER_SECONDS = 30.0
#: One request, subscription or task, however busy it stays.
STREAM_SECONDS = 600.0
#: Silence after `server/discover` on stdio, before the server is taken for a legacy one.
PROBE_SECONDS = 5.0
#: Silence after a malformed message on a shared channel, where no answer is owed.
MALFORMED_SECONDS = 3.0
CONNECT_SECONDS = 10.0
#: Each step of a goodbye: a cancellation, the end of a stream or session, a child's exit.
GRACE_SECONDS = 1.0
#: Under uvicorn's 5 seconds, so that the host never reuses a connection as the server closes it.
KEEP_ALIVE_SECONDS = 4.0
#: How long a script's open stream stays open after the last step.
SETTLE_SECONDS = 0.1
MIN_POLL_SECONDS = 0.1
DEFAULT_POLL_SECONDS = 1.0

#: One body, event or line, in either direction, after decompression.
MESSAGE_BYTES = 4 * MEGABYTE
HEADER_BYTES = 32 * 1024
#: A longer draft stays on one line, since indenting it would hold up every other learner.
INDENTED_BYTES = 100_000
#: What a server may send in one operation, or unasked between two requests.
FLOOD_MESSAGES = 500
FLOOD_BYTES = 16 * MEGABYTE
#: Lines of stderr that are kept between two requests, and the length of each.
STDERR_LINES = 200
STDERR_LINE_BYTES = 2000

PAGES = 50
ROUNDS = 10
#: Input requests in one round.
QUESTIONS = 20
POLLS = 600
#: New tokens for one request.
AUTHORISATIONS = 3

#: For each server: two lists of the greatest length.
CACHED_RESULTS = 2 * PAGES

#: Requests in flight to one server from one host.
OPEN_REQUESTS = 32
CHILDREN_PER_HOST = 12
CHILDREN = 200
