"""One request followed to its end: consent, then pages, `input_required` rounds or a task."""

import asyncio
from typing import Any

from sandbox.host import limits, questions
from sandbox.host.client import Client
from sandbox.host.context import Context
from sandbox.host.exchange import Clock, Exchange, Flow
from sandbox.host.requests import Failure, Request
from sandbox.host.verdict import failure_of
from sandbox.wire import protocol
from sandbox.wire.headers import mirrored_headers
from sandbox.wire.jsontext import dig
from sandbox.wire.knowledge import LISTS

Json = dict[str, Any]


class Denied(Exception):
    """The user did not allow the call."""


class ErrorAnswer(Exception):
    """The server answered with a JSON-RPC error."""

    def __init__(self, error: Json) -> None:
        self.error = error


def result_of(exchange: Exchange) -> Json | None:
    """None if the message needed no answer. Raises `Failure` or `ErrorAnswer` if it got none."""
    if failure := failure_of(exchange):
        raise failure
    response = exchange.response
    if response and response.kind == "error":
        raise ErrorAnswer(response.error)
    return response.result if response and response.kind == "result" else None


def definition(context: Context, request: Request) -> Json | None:
    """The definition of the tool that a request calls: the latest listed, or else its own."""
    listed = context.knowledge[request.server].tools
    return listed.get(str(request.params.get("name")), request.tool)


class Operation:
    def __init__(self, context: Context, client: Client, request: Request, flow: Flow) -> None:
        self._context = context
        self._client = client
        self._request = request
        self._flow = flow
        self._user = flow.user or context.user
        self._tool = definition(context, request)

    async def run(self) -> Json | None:
        method, params = self._request.method, self._request.params
        if method.startswith("notifications/"):
            return result_of(await self._client.call(method, params, self._flow))
        if method == "tools/call":
            return await self._call_tool()
        return await (self._pages(method, params) if method in LISTS else self._rounds())

    async def _fetch(self, method: str, params: Json) -> Json:
        cache = self._client.cache
        if self._request.use_cache and (cached := cache.fresh(method, params)):
            response, left = cached
            text = f"Used the cached {method} result, which is fresh for {left:.0f} s more."
            self._flow.event("note", text, topic="cache", method=method, source=response.seq)
            return response.result
        exchange = await self._client.call(method, params, self._flow, self._tool)
        result = result_of(exchange)
        assert result is not None and exchange.response
        self._flow.allowance.spend(len(exchange.response.raw), messages=0)
        kind = result.get("resultType", "complete")
        tasks = dig(self._declared(), "extensions", protocol.TASKS_EXTENSION) is not None
        if kind not in ("complete", "input_required") and not (kind == "task" and tasks):
            raise Failure(
                "nonsense",
                f"The result's type is “{str(kind)[:80]}”, which neither the core protocol nor "
                "any extension that the request declared defines.",
            )
        cache.store(method, params, exchange.response)
        return result

    def _declared(self) -> Any:
        sent = self._flow.last.request if self._flow.last else None
        return dig(sent.params, "_meta", protocol.CAPABILITIES_KEY) if sent else None

    async def _pages(self, method: str, params: Json) -> Json:
        key = LISTS[method].key
        items: list[Any] = []
        for _ in range(limits.PAGES):
            page = await self._fetch(method, params)
            if not isinstance(page.get(key), list):
                raise Failure("nonsense", f"The result of {method} has no `{key}` array.")
            items += page[key]
            if page.get("nextCursor") is None or not self._request.follow:
                return page | {key: self._usable(items) if key == "tools" else items}
            params = params | {"cursor": page["nextCursor"]}
        raise Failure(
            "limit",
            f"The list had not ended after {limits.PAGES} pages, so the host stopped. "
            "A server must leave `nextCursor` out of its last page.",
        )

    def _usable(self, tools: list[Any]) -> list[Any]:
        rejected = self._context.knowledge[self._request.server].rejected
        kept = []
        for tool in tools:
            name = str(dig(tool, "name"))
            if name in rejected:
                text = f"The host left out the tool {name}. {rejected[name]}"
                self._flow.event("note", text, topic="rejected", name=name)
            else:
                kept.append(tool)
        return kept

    async def _call_tool(self) -> Json:
        params = self._request.params
        name = str(params.get("name", ""))
        self._flow.event(
            "proposal", f"Call {name}", name=name, arguments=params.get("arguments", {})
        )
        await self._consent(name)
        try:
            result = await self._rounds()
        except ErrorAnswer as answer:
            mismatch = answer.error.get("code") == protocol.HEADER_MISMATCH
            if not (mismatch and self._request.follow and await self._relist(name)):
                raise
            result = await self._rounds()
        if result.get("resultType", "complete") == "complete":
            failed = result.get("isError") is True
            text = f"{name} failed" if failed else f"Output of {name}"
            self._flow.event("reply", text, name=name, isError=failed)
        return result

    async def _consent(self, name: str) -> None:
        context = self._context
        if reason := context.knowledge[self._request.server].rejected.get(name):
            raise Failure("refused", f"The host will not call {name}. {reason}")
        server, params = self._client.server, self._request.params
        if not await context.grants.allow(self._user, server, params, self._tool, self._flow):
            raise Denied

    async def _relist(self, name: str) -> bool:
        """Fetch the tool's definition anew, and say whether that changes the call's headers."""
        refused, before = self._flow.last, self._tool
        text = "The headers may follow an old definition of the tool, so the host lists it again."
        self._flow.event("note", text, topic="relist")
        self._client.cache.clear()
        await self._pages("tools/list", {})
        self._flow.last, self._tool = refused, definition(self._context, self._request)
        call = {"method": "tools/call", "params": self._request.params}
        if mirrored_headers(call, before) == mirrored_headers(call, self._tool):
            return False
        if before is not None:
            await self._consent(name)
        return True

    async def _rounds(self) -> Json:
        method, params = self._request.method, self._request.params
        first = {k: v for k, v in params.items() if k not in ("inputResponses", "requestState")}
        result = await self._fetch(method, params)
        rounds = 0
        while self._request.follow and result.get("resultType") == "input_required":
            rounds += 1
            if rounds > limits.ROUNDS:
                raise Failure(
                    "limit",
                    f"The server still wanted input after {limits.ROUNDS} rounds, "
                    "so the host stopped.",
                )
            retry: Json = {}
            if result.get("inputRequests") is not None:
                retry["inputResponses"] = await self._ask(result["inputRequests"])
            if result.get("requestState") is not None:
                retry["requestState"] = result["requestState"]
            if not retry:
                raise Failure(
                    "nonsense",
                    "The server wants input, but sent neither `inputRequests` nor `requestState`.",
                )
            result = await self._fetch(method, first | retry)
        if self._request.follow and result.get("resultType") == "task":
            return await self._task(result)
        return result

    async def _ask(self, requests: Any) -> Json:
        return await questions.ask_all(self._user, requests, self._declared(), self._flow)

    async def _task(self, task: Json) -> Json:
        if not isinstance(task.get("taskId"), str):
            raise Failure("nonsense", "The server started a task but gave it no `taskId`.")
        handle = {"taskId": task["taskId"]}
        try:
            task = await self._poll(task, handle)
        except (asyncio.CancelledError, Failure) as reason:
            if isinstance(reason, asyncio.CancelledError):
                self._flow.cancel("Cancelled the task")
            session = self._client.session
            await session.farewell(session.write("tasks/cancel", handle), self._flow)
            raise
        if task["status"] == "cancelled":
            raise Failure("task", "The task was cancelled before it finished.")
        key = "result" if task["status"] == "completed" else "error"
        payload = task.get(key)
        if not isinstance(payload, dict):
            raise Failure("nonsense", f"The task has {task['status']} but carries no `{key}`.")
        if key == "error":
            raise ErrorAnswer(payload)
        return payload

    async def _poll(self, task: Json, handle: Json) -> Json:
        clock, answered = Clock(), set[str]()
        deadline = clock.now() + limits.STREAM_SECONDS
        for _ in range(limits.POLLS):
            if task.get("status") in ("working", "input_required"):
                await asyncio.sleep(_interval(task))
            task = await self._fetch("tasks/get", handle)
            status, wanted = task.get("status"), task.get("inputRequests")
            if status in ("completed", "failed", "cancelled"):
                return task
            if status not in ("working", "input_required"):
                raise Failure("nonsense", f"“{str(status)[:80]}” is not a status that a task has.")
            # A poll may repeat a question that has just been answered.
            if isinstance(wanted, dict) and (new := [key for key in wanted if key not in answered]):
                with clock.paused():
                    responses = await self._ask({key: wanted[key] for key in new})
                answered.update(new)
                await self._fetch("tasks/update", handle | {"inputResponses": responses})
            if clock.now() > deadline:
                break
        raise Failure(
            "limit",
            f"The host follows a task for {limits.STREAM_SECONDS:g} seconds or {limits.POLLS} "
            "polls at most, and this one had not finished.",
        )


def _interval(task: Json) -> float:
    wish = task.get("pollIntervalMs")
    if not isinstance(wish, int | float):
        return limits.DEFAULT_POLL_SECONDS
    return min(max(wish, limits.MIN_POLL_SECONDS * 1000), limits.STREAM_SECONDS * 1000) / 1000
