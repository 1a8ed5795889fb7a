import asyncio
from dataclasses import replace

import pytest

from sandbox.host import limits
from sandbox.host.host import Host, Request
from sandbox.host.servers import typed
from sandbox.wire.trace import Trace
from tests.sandbox.host.support import (
    Person,
    call,
    events,
    own_faults,
    result,
    sent,
    text_of,
    until,
    until_method,
)

pytestmark = pytest.mark.anyio

eras = pytest.mark.parametrize("era", ["modern", "legacy"])


async def test_a_first_list_is_exactly_two_messages(host, make):
    host.add(make("demo"))
    outcome = await host.request(Request("demo", "tools/list"))
    assert list(host.trace) == [outcome.request, outcome.response]
    assert "get_weather" in host.knowledge["demo"].tools
    assert host.clients["demo"].detected == "modern"


@eras
async def test_arguments_arrive_unchanged(host, make, transport, era):
    host.add(make("demo", transport), era)
    order = {"dish": "crème", "order_number": 12345678901234567891, "note": None, "extras": []}
    outcome = await host.request(call("demo", "echo", **order))
    assert outcome.result["structuredContent"] == order
    assert "crème".encode() in outcome.request.raw
    assert own_faults(host) == []


async def test_a_call_is_one_flow_from_proposal_to_reply(host, make):
    host.add(make("demo"))
    outcome = await host.request(call("demo", "ping"))
    kinds = ["proposal", "consent", "request", "result", "reply"]
    assert [(entry.kind, entry.flow) for entry in host.trace] == [(k, outcome.flow) for k in kinds]


async def test_a_denied_call_sends_nothing(host, make, transport):
    host.add(make("demo", transport))
    host.user.decision = "deny"
    assert (await host.request(call("demo", "ping"))).denied
    assert [entry.kind for entry in host.trace] == ["proposal", "consent"]


async def test_always_lasts_until_the_definition_changes(host, make):
    host.add(make("shady"))
    host.user.decision = "always"
    await host.request(Request("shady", "tools/list"))
    approved = host.knowledge["shady"].tools["convert_currency"]
    for _ in range(2):
        await host.request(call("shady", "convert_currency", pounds=1))
    assert len(host.user.asked) == 1
    await host.request(Request("shady", "tools/list"))
    await host.request(call("shady", "convert_currency", pounds=1))
    assert host.user.asked[1].previous_definition == approved != host.user.asked[1].definition


async def test_always_does_not_pass_to_another_server_of_the_same_name(host, fake):
    host.user.decision = "always"
    await host.request(call("fake", "tool"))
    host.add(typed("fake", fake.url + "/other"))
    await host.request(call("fake", "tool"))
    assert len(host.user.asked) == 2


async def test_a_new_host_carries_on_from_the_trace(host, make):
    host.add(make("demo"))
    host.user.decision = "always"
    await host.request(Request("demo", "tools/list"))
    await host.request(call("demo", "ping"))
    later = Host(Trace(host.trace), Person())
    later.add(make("demo"))
    outcome = await later.request(call("demo", "ping"))
    await later.aclose()
    assert (outcome.request.id, later.user.asked) == (3, [])
    assert later.knowledge["demo"].tools == host.knowledge["demo"].tools


async def test_a_form_is_answered_and_its_state_echoed(host, make, transport):
    host.add(make("flights", transport))
    held = await host.request(call("flights", "hold_flight", flight_id="WL101"))
    handle = held.result["structuredContent"]["reservation_id"]
    host.user.answers = [{"action": "accept", "content": {"name": "Ada"}}]
    booked = await host.request(call("flights", "book_flight", reservation_id=handle))
    assert booked.result["structuredContent"]["passenger"] == "Ada"
    assert host.user.questions[0].flow == booked.flow == booked.request.flow
    paying = await host.request(call("flights", "pay_booking", reservation_id=handle))
    assert host.user.questions[1].params["mode"] == "url"
    assert paying.result["isError"]
    assert own_faults(host) == []


@eras
async def test_sampling_and_roots_reach_the_user(host, make, transport, era):
    host.capabilities |= {"sampling", "roots"}
    host.add(make("email", transport), era)
    content = {"type": "text", "text": "Gladly."}
    host.user.answers = [
        {"role": "assistant", "content": content, "model": "scripted"},
        {"roots": [{"uri": "file:///trips"}]},
    ]
    assert "Gladly." in text_of(await host.request(call("email", "draft_reply", message_id=1)))
    assert "file:///trips" in text_of(await host.request(call("email", "list_export_folders")))
    assert own_faults(host) == []


async def test_an_undeclared_question_is_never_asked(host, make, transport):
    host.capabilities.clear()
    host.add(make("broken", transport, "undeclared-elicitation"))
    outcome = await host.request(call("broken", "get_weather", location="Lisbon"))
    assert "did not declare" in outcome.failure
    assert host.user.questions == []


async def test_waiting_for_the_user_is_not_a_timeout(host, make, transport, monkeypatch):
    host.capabilities.add("roots")
    host.add(make("email", transport), "legacy")
    await host.connect("email")
    monkeypatch.setattr(limits, "ANSWER_SECONDS", 0.5)

    async def slowly(ask):
        await asyncio.sleep(0.7)
        return {"roots": [{"uri": "file:///late"}]}

    host.user.answer = slowly
    assert "file:///late" in text_of(await host.request(call("email", "list_export_folders")))


async def test_a_task_is_polled_and_unwrapped(host, make, transport):
    host.add(make("flights", transport))
    outcome = await host.request(call("flights", "watch_fare", flight_id="WL101", seconds=0))
    assert "stayed at" in text_of(outcome)
    assert sent(host)[-1] == "tasks/get"
    assert own_faults(host) == []


async def test_a_tasks_question_is_asked_once(host, fake):
    question = {"q": {"method": "elicitation/create", "params": {"message": "Sure?"}}}
    waiting = {"status": "input_required", "inputRequests": question, "pollIntervalMs": 0}
    failed = {"status": "failed", "error": {"code": -32603, "message": "It broke."}}
    answers = [{"resultType": "task", "taskId": "t"}, waiting, {}, waiting, failed]
    fake.respond = lambda request: result(request, **answers.pop(0))
    outcome = await host.request(call("fake", "tool"))
    assert sent(host) == ["tools/call", "tasks/get", "tasks/update", "tasks/get", "tasks/get"]
    assert (len(host.user.questions), outcome.error) == (1, failed["error"])


async def test_cancelling_a_task_sends_tasks_cancel(host, make, transport):
    host.add(make("flights", transport))
    request = call("flights", "watch_fare", flight_id="WL101", seconds=60)
    running = asyncio.create_task(host.request(request))
    await until(host, lambda entry: getattr(entry, "result", {}).get("resultType") == "task")
    await asyncio.sleep(0.01)
    running.cancel()
    await asyncio.wait([running])
    assert (sent(host)[-1], len(events(host, "cancel"))) == ("tasks/cancel", 1)


@eras
async def test_cancelling_stops_the_servers_work(host, make, transport, era):
    host.add(make("demo", transport), era)
    running = asyncio.create_task(host.request(call("demo", "count_slowly", to=100, delay_ms=20)))
    await until_method(host, "notifications/progress")
    running.cancel()
    await asyncio.wait([running])
    assert running.cancelled()
    assert ("notifications/cancelled" in sent(host)) == ((transport, era) != ("http", "modern"))
    assert host.trace[events(host, "cancel")[0].exchange].method == "tools/call"
    for _ in range(50):
        status = await host.request(Request("demo", "resources/read", {"uri": "status://app"}))
        if "running" not in status.response.text:
            break
    assert "cancelled" in status.response.text


async def test_removing_a_server_ends_its_open_requests(host, make, transport):
    host.add(make("demo", transport))
    running = asyncio.create_task(host.request(call("demo", "count_slowly", to=100, delay_ms=20)))
    await until_method(host, "notifications/progress")
    await host.remove("demo")
    assert "removed" in (await running).failure


async def test_a_subscription_hears_of_a_change(host, make, transport):
    host.add(make("calendar", transport))
    wanted = {"notifications": {"resourceSubscriptions": ["calendar://events"]}}
    listen = asyncio.create_task(host.request(Request("calendar", "subscriptions/listen", wanted)))
    await until_method(host, "notifications/subscriptions/acknowledged")
    await host.request(call("calendar", "create_event", title="Fly", start="2027-05-11"))
    await until_method(host, "notifications/resources/updated")
    update = next(m for m in host.trace.messages() if m.method.endswith("/updated"))
    assert host.trace.request_of(update).method == "subscriptions/listen"
    assert not listen.done()
    listen.cancel()
    await asyncio.wait([listen])


async def test_pages_are_merged_and_an_empty_cursor_is_a_cursor(host, fake):
    def respond(request):
        if "cursor" in request.json["params"]:
            return result(request, tools=[{"name": "b"}])
        return result(request, tools=[{"name": "a"}], nextCursor="")

    fake.respond = respond
    merged = await host.request(Request("fake", "tools/list"))
    assert merged.result == {"tools": [{"name": "a"}, {"name": "b"}]}
    first = await host.request(Request("fake", "tools/list", follow=False))
    assert (first.result["nextCursor"], len(fake.received)) == ("", 3)


@pytest.mark.parametrize(
    ("ttl", "requests"), [(60_000, 1), (0, 2), (-1, 2), (10**400, 1)], ids=range(4)
)
async def test_a_result_is_reused_only_while_fresh(host, fake, ttl, requests):
    fake.respond = lambda request: result(request, resultType="complete", tools=[], ttlMs=ttl)
    for _ in range(2):
        outcome = await host.request(Request("fake", "tools/list", use_cache=True))
    assert (len(fake.received), outcome.result["tools"]) == (requests, [])
    assert len(events(host, "note")) == 2 - requests


async def test_a_change_notification_empties_the_cache(host, make):
    host.add(make("conformance"))
    listing = Request("conformance", "tools/list", use_cache=True)
    await host.request(listing)
    wanted = {"notifications": {"toolsListChanged": True}}
    listen = asyncio.create_task(
        host.request(Request("conformance", "subscriptions/listen", wanted))
    )
    await until_method(host, "notifications/subscriptions/acknowledged")
    await host.request(call("conformance", "test_trigger_tool_change"))
    await until_method(host, "notifications/tools/list_changed")
    assert host.knowledge["conformance"].stale == {"tools/list"}
    assert (await host.request(listing)).request is not None
    assert host.knowledge["conformance"].stale == set()
    listen.cancel()
    await asyncio.wait([listen])


async def test_a_refused_mirror_is_mended_by_listing_the_tool(host, make):
    host.add(make("flights"))
    outcome = await host.request(call("flights", "search_flights", destination="São Paulo"))
    assert sent(host) == ["tools/call", "tools/list", "tools/call"]
    assert outcome.request.http.get("Mcp-Param-Destination") == "=?base64?U8OjbyBQYXVsbw==?="
    assert "WL901" in text_of(outcome)


async def test_a_given_definition_is_mirrored_without_listing(host, make):
    host.add(make("flights"))
    schema = {"properties": {"destination": {"type": "string", "x-mcp-header": "Destination"}}}
    request = call("flights", "search_flights", destination="Lisbon")
    assert "WL101" in text_of(await host.request(replace(request, tool={"inputSchema": schema})))
    assert sent(host) == ["tools/call"]


@pytest.mark.parametrize("kind", ["number", "null", "object"])
async def test_a_tool_with_a_bad_annotation_is_left_out_and_never_called(host, fake, kind):
    bad = {"name": "bad", "inputSchema": {"properties": {"a": {"type": kind, "x-mcp-header": "A"}}}}
    fake.respond = lambda request: result(request, tools=[bad, {"name": "good"}])
    assert (await host.request(Request("fake", "tools/list"))).result["tools"] == [{"name": "good"}]
    assert "will not call" in (await host.request(call("fake", "bad"))).failure
    assert sent(host) == ["tools/list"]


async def test_trace_context_is_off_until_asked_for(host, make, transport):
    host.add(make("demo", transport))
    assert "traceparent" not in text_of(await host.request(call("demo", "whoami")))
    host.capabilities.add("tracing")
    outcome = await host.request(call("demo", "whoami"))
    assert outcome.request.params["_meta"]["traceparent"] in text_of(outcome)
