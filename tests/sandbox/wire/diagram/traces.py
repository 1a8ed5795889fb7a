"""Traces for the diagram's tests."""

import json

from sandbox.wire.trace import Event, HttpHead, Message, Trace

JSON = (("content-type", "application/json"),)
SSE = (("content-type", "text/event-stream"),)


class Recording(Trace):
    """A trace in which each entry comes 12 ms after the last."""

    def _now(self):
        return 1000 + 0.012 * len(self)

    def send(self, method, params=None, server="demo", flow=0):
        body = {"jsonrpc": "2.0", "id": len(self) + 1, "method": method, "params": params or {}}
        head = HttpHead(JSON, "POST", "http://127.0.0.1/mcp")
        return self.message(body, outbound=True, http=head, server=server, flow=flow)

    def answer(self, request, status=200, stream=False, **members):
        body = {"jsonrpc": "2.0", **({} if "method" in members else {"id": request.id}), **members}
        return self.message(
            body if members else b"",
            http=HttpHead(SSE if stream else JSON, status=status),
            sse_event="message" if stream else None,
            server=request.server,
            exchange=request.seq,
        )

    def message(self, body, outbound=False, transport="http", **fields):
        raw = body if isinstance(body, bytes) else json.dumps(body).encode()
        return self.add(
            Message(raw=raw, outbound=outbound, transport=transport, at=self._now(), **fields)
        )

    def event(self, kind, text, **fields):
        return self.add(Event(kind=kind, text=text, at=self._now(), **fields))


def weather():
    trace = Recording()
    trace.answer(trace.send("tools/list"), result={"tools": [{}] * 5})
    trace.event("say", "What is the weather in Lisbon?")
    flow = trace.event("proposal", "Call get_weather").seq
    trace.event("consent", "Allowed once", flow=flow)
    call = trace.send("tools/call", {"name": "get_weather"}, flow=flow)
    progress = {"progress": 2, "total": 5}
    trace.answer(call, stream=True, method="notifications/progress", params=progress)
    trace.answer(call, stream=True, result={"content": []})
    trace.event("reply", "Lisbon: 21 °C and sunny", flow=flow)
    trace.answer(trace.send("tools/call", {"name": "nope"}), 400, error={"code": -32602})
    return trace


def travel():
    trace = weather()
    listen = trace.send("subscriptions/listen", server="calendar")
    trace.answer(listen, stream=True, method="notifications/subscriptions/acknowledged")
    first = trace.send("tools/call", {"name": "book_flight"}, "flights")
    trace.answer(first, result={"resultType": "input_required"})
    trace.event("question", "Which seat would you like on the 09:40 to Lisbon?", flow=first.flow)
    read = trace.send("resources/read", {"uri": "calendar://alice/2026/July"}, "calendar")
    trace.answer(read, result={})
    trace.event("answer", "Window", flow=first.flow)
    retry = {"name": "book_flight", "inputResponses": {}}
    second = trace.send("tools/call", retry, "flights", first.flow)
    trace.answer(second, result={"isError": True})
    trace.event("cancel", "Stopped listening", exchange=listen.seq)
    trace.event("note", "This server speaks 2026-07-28.")
    lost = trace.send("tools/call", {"name": "天気を調べる"}, "conformance")
    trace.event("failure", "The server did not answer within 30 seconds.", exchange=lost.seq)
    return trace
