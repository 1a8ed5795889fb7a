"""A trace's HTTP traffic as the entries of HAR 1.2."""

import base64
from datetime import UTC, datetime
from typing import Any
from urllib.parse import parse_qsl

from sandbox.wire.logs.sse import write_event
from sandbox.wire.protocol import STATUS_PHRASES
from sandbox.wire.trace import HttpHead, Message, Trace


def _part(head: HttpHead, size: int) -> dict[str, Any]:
    return {
        "httpVersion": "HTTP/1.1",
        "cookies": [],
        "headers": [{"name": name, "value": value} for name, value in head.headers],
        "headersSize": -1,
        "bodySize": size,
    }


def _request(message: Message, head: HttpHead) -> dict[str, Any]:
    query = parse_qsl(head.url.partition("?")[2], keep_blank_values=True)
    request = _part(head, len(message.raw)) | {
        "method": head.method,
        "url": head.url,
        "queryString": [{"name": name, "value": value} for name, value in query],
    }
    if message.raw:
        request["postData"] = {"mimeType": head.get("content-type") or "", "text": message.text}
    return request


def _response(replies: list[Message]) -> dict[str, Any]:
    head = (replies[0].http if replies else None) or HttpHead()
    body = b"".join(
        reply.raw if reply.sse_event is None else write_event(reply.sse_event, reply.raw)
        for reply in replies
    )
    content = {"size": len(body), "mimeType": head.get("content-type") or ""}
    try:
        content["text"] = body.decode()
    except UnicodeDecodeError:
        content |= {"text": base64.b64encode(body).decode(), "encoding": "base64"}
    return _part(head, len(body)) | {
        "status": head.status,
        "statusText": STATUS_PHRASES.get(head.status, ""),
        "content": content,
        "redirectURL": head.get("location") or "",
    }


def _entry(request: Message, head: HttpHead, replies: list[Message]) -> dict[str, Any]:
    elapsed = [max(0, round((reply.at - request.at) * 1000)) for reply in replies] or [0]
    started = datetime.fromtimestamp(request.at, UTC)
    return {
        "startedDateTime": started.isoformat(timespec="milliseconds"),
        "time": max(elapsed),
        "request": _request(request, head),
        "response": _response(replies),
        "cache": {},
        "timings": {"send": 0, "wait": elapsed[0], "receive": max(elapsed) - elapsed[0]},
    }


def har_entries(trace: Trace) -> list[dict[str, Any]]:
    exchanges: dict[int, tuple[Message, HttpHead, list[Message]]] = {}
    #: By server, the latest GET; by flow, the latest request that can be answered with a stream.
    streams: dict[str | int, int] = {}
    for message in trace.messages():
        if not message.http:
            continue
        if message.outbound:
            exchanges[message.seq] = (message, message.http, [])
            if message.kind in ("request", "empty"):
                streams[message.flow] = message.seq
            if message.http.method == "GET" and message.protocol == "mcp":
                streams[message.server] = message.seq
            continue
        seq = message.exchange
        if message.sse_event is not None and message.transport == "http+sse":
            seq = streams.get(message.server, 0)
        elif seq == message.seq:
            # A server's request opens an exchange of its own, inside another's stream.
            seq = streams.get(message.flow, 0)
        if seq in exchanges:
            exchanges[seq][2].append(message)
    return [_entry(*exchange) for exchange in exchanges.values()]
