import json

import anyio
import pytest

from reference_server.kit.users import MAX_ITEMS
from tests.reference_server.wire import FORM, TASKS, URL, request, text

pytestmark = pytest.mark.anyio

PASSENGER = {"passenger": {"action": "accept", "content": {"name": "Alice Ng", "seat": "aisle"}}}
TRIP = {"title": "Fly", "start": "2027-05-11"}


@pytest.fixture
def flights(connect):
    return connect("flights")


async def hold(flights):
    held = await flights.call("hold_flight", {"flight_id": "WL101"})
    return {"reservation_id": held["structuredContent"]["reservation_id"]}


async def book(flights, responses=PASSENGER):
    handle = await hold(flights)
    state = (await flights.call("book_flight", handle, can=FORM))["requestState"]
    retry = {"can": FORM, "requestState": state, "inputResponses": responses}
    return handle, await flights.call("book_flight", handle, **retry)


async def test_one_story_runs_through_three_servers(connect, flights):
    lisbon = {"query": "lisbon"}
    [event] = (await connect("calendar").call("search", lisbon))["structuredContent"]["events"]
    assert (event["start"], event["end"]) == ("2027-05-12", "2027-05-14")
    assert "€900" in text(await connect("email").call("search", lisbon))
    found = await flights.call("search_flights", {"destination": event["location"]})
    assert found["structuredContent"]["flights"][0]["departs"] < event["start"]


async def test_servers_declare_only_what_they_have(connect, flights):
    offered = (await flights.result("server/discover"))["capabilities"]
    assert offered == {"tools": {"listChanged": True}, **TASKS}
    assert (await flights.send("prompts/list"))["error"]["code"] == -32601
    assert "logging" in (await connect("email").result("server/discover"))["capabilities"]
    wanted = {"toolsListChanged": True, "promptsListChanged": True}
    async with flights.stream("subscriptions/listen", notifications=wanted) as events:
        assert (await anext(events))["params"]["notifications"] == {"toolsListChanged": True}


async def test_a_diary_belongs_to_the_whole_token(connect):
    alice = connect("calendar")
    event = (await alice.call("create_event", TRIP))["structuredContent"]
    assert event["id"] in (await alice.read("calendar://events"))["text"]
    for other in (alice.as_user("bob"), connect("calendar"), connect("calendar", "alice")):
        assert event["id"] not in (await other.read("calendar://events"))["text"]
        assert (await other.call("delete_event", {"event_id": event["id"]}))["isError"]
    assert text(await alice.call("delete_event", {"event_id": event["id"]})) == "Deleted “Fly”."


async def test_a_diary_refuses_bad_dates_and_has_a_limit(connect):
    alice = connect("calendar")
    assert "start: " in text(await alice.call("create_event", {**TRIP, "start": "soon"}))
    assert "before" in text(await alice.call("create_event", {**TRIP, "end": "2027-05-01"}))
    results = [await alice.call("create_event", TRIP) for _ in range(MAX_ITEMS)]
    assert "is full" in text(results[-1])


async def test_only_its_owner_hears_of_a_change(connect):
    alice = connect("email")
    bob, mail = alice.as_user("bob"), {"to": "a@b.example", "subject": "Hi", "body": ""}
    wanted = {"notifications": {"resourceSubscriptions": ["email://sent"]}}
    async with (
        alice.stream("subscriptions/listen", **wanted) as hers,
        bob.stream("subscriptions/listen", **wanted) as his,
    ):
        await anext(hers), await anext(his)
        await alice.call("send_email", mail)
        assert (await anext(hers))["params"]["uri"] == "email://sent"
        with pytest.raises(TimeoutError), anyio.fail_after(0.1):
            await anext(his)
    assert json.loads((await alice.read("email://sent"))["text"]) == [mail]
    assert json.loads((await bob.read("email://sent"))["text"]) == []


async def test_the_mailbox_comes_in_private_pages(connect):
    email = connect("email")
    pages = [await email.result("resources/list")]
    while "nextCursor" in pages[-1]:
        pages.append(await email.result("resources/list", cursor=pages[-1]["nextCursor"]))
    assert [len(page["resources"]) for page in pages] == [3, 3, 2]
    assert {page["cacheScope"] for page in pages} == {"private"}
    assert len({item["uri"] for page in pages for item in page["resources"]}) == 8
    for cursor in ("3", "", pages[0]["nextCursor"], [1]):
        assert (await email.send("tools/list", cursor=cursor))["error"]["code"] == -32602


async def test_logs_are_sent_only_when_asked_for(connect):
    email, call = connect("email"), {"name": "search", "arguments": {"query": "tarts"}}
    response = await email.post(request("tools/call", **call))
    assert response.headers["content-type"] == "application/json"
    level = {"io.modelcontextprotocol/logLevel": "info"}
    async with email.stream("tools/call", meta=level, **call) as events:
        logs = [event["params"]["data"] async for event in events if "method" in event]
    assert logs == ["Found 1."]


async def test_the_destination_must_be_mirrored_in_a_header(flights):
    message = request("tools/call", name="search_flights", arguments={"destination": "São Paulo"})
    assert "WL901" in (await flights.post(message)).text
    for wrong in (None, "Lisbon"):
        response = await flights.post(message, {"Mcp-Param-Destination": wrong})
        assert (response.status_code, response.json()["error"]["code"]) == (400, -32020)


async def test_booking_asks_for_the_passenger_once(flights):
    handle, booked = await book(flights)
    assert booked["structuredContent"]["status"] == "booked"
    assert booked["structuredContent"]["passenger"] == "Alice Ng"
    assert await flights.call("book_flight", handle, can=FORM) == booked


@pytest.mark.parametrize("action", ["decline", "cancel"])
async def test_a_refused_form_books_nothing(flights, action):
    handle, result = await book(flights, {"passenger": {"action": action}})
    assert "nothing was done" in text(result)
    assert "only held" in text(await flights.call("pay_booking", handle, can=URL))


@pytest.mark.parametrize("responses", [{}, {"passenger": {"action": "accept", "content": {}}}])
async def test_a_missing_answer_is_asked_for_again(flights, responses):
    _, result = await book(flights, responses)
    assert list(result["inputRequests"]) == ["passenger"]


async def test_each_kind_of_elicitation_needs_its_capability(flights):
    booked, _ = await book(flights)
    cases = [("book_flight", await hold(flights), URL, FORM), ("pay_booking", booked, FORM, URL)]
    for name, handle, declared, needed in cases:
        response = await flights.post(
            request("tools/call", name=name, arguments=handle, can=declared)
        )
        assert (response.status_code, response.json()["error"]["code"]) == (400, -32021)
        assert response.json()["error"]["data"] == {"requiredCapabilities": needed}


async def test_a_borrowed_handle_looks_like_no_handle(flights):
    bob, handle = flights.as_user("bob"), await hold(flights)
    for name in ("book_flight", "pay_booking", "cancel_reservation"):
        borrowed = await bob.call(name, handle, can=FORM)
        assert borrowed["isError"]
        assert borrowed == await bob.call(name, {"reservation_id": "res_0"}, can=FORM)


async def test_request_state_cannot_be_altered_lent_or_moved(flights):
    handle, other = await hold(flights), await hold(flights)
    state = (await flights.call("book_flight", handle, can=FORM))["requestState"]
    for user, arguments, sent in [
        (flights, handle, state[:20] + state[21:]),
        (flights.as_user("bob"), handle, state),
        (flights, other, state),
    ]:
        retry = {"can": FORM, "requestState": sent, "inputResponses": PASSENGER}
        reply = await user.send("tools/call", name="book_flight", arguments=arguments, **retry)
        assert reply["error"]["message"] == "Invalid or expired requestState"


async def test_only_paying_on_the_page_pays(flights, http):
    handle, _ = await book(flights)
    agreed = {"can": URL, "inputResponses": {"payment": {"action": "accept"}}}
    asked = await flights.call("pay_booking", handle, can=URL)
    url = asked["inputRequests"]["payment"]["params"]["url"]
    assert "stdio" not in asked["inputRequests"]["payment"]["params"]["message"]
    assert not any(part in url for part in [*flights.token.split("."), *handle.values()])

    page = await http.get(url)
    assert "Pay €129" in page.text
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert (await http.get("/servers/flights/pay/checkout.css")).status_code == 200
    assert (await http.post(url, data={"user": "bob"})).status_code == 403
    assert await flights.call("pay_booking", handle, **agreed) == asked

    assert "is paid for" in (await http.post(url, data={"user": "Alice"})).text
    paid = await flights.call("pay_booking", handle, **agreed)
    assert paid["structuredContent"]["status"] == "paid"
    assert (await http.get(url + "x")).status_code == 404


async def watch(flights, seconds, **params):
    return await flights.call("watch_fare", {"flight_id": "WL101", "seconds": seconds}, **params)


async def test_a_task_gives_the_result_that_a_plain_call_would(flights):
    task = await watch(flights, 0, can=TASKS)
    assert (task["resultType"], task["status"]) == ("task", "working")
    done = await flights.result("tasks/get", taskId=task["taskId"], can=TASKS)
    assert done["status"] == "completed"
    assert text(done["result"]) == text(await watch(flights, 0))


async def test_a_mistake_is_answered_at_once_without_a_task(flights):
    result = await flights.call("watch_fare", {"flight_id": "XX1"}, can=TASKS)
    assert (result["resultType"], result["isError"]) == ("complete", True)
    assert (await flights.send("tools/call", name="nope", can=TASKS))["error"]["code"] == -32602


async def test_only_its_owner_can_see_or_cancel_a_task(flights):
    task = {"taskId": (await watch(flights, 100, can=TASKS))["taskId"], "can": TASKS}
    for method in ("tasks/get", "tasks/cancel", "tasks/update"):
        reply = await flights.as_user("bob").send(method, inputResponses={}, **task)
        assert reply["error"]["code"] == -32602
    assert "Watched for" in (await flights.result("tasks/get", **task))["statusMessage"]
    await flights.result("tasks/cancel", **task)
    assert (await flights.result("tasks/get", **task))["status"] == "cancelled"


async def test_running_tasks_have_a_limit(flights):
    started = [await watch(flights, 100, can=TASKS) for _ in range(MAX_ITEMS + 1)]
    assert "tasks running" in text(started[-1])
    await flights.result("tasks/cancel", taskId=started[0]["taskId"], can=TASKS)
    assert (await watch(flights, 100, can=TASKS))["resultType"] == "task"


async def test_a_task_waits_until_every_question_is_answered(connect):
    server, can = connect("conformance"), TASKS | FORM
    task = {"taskId": (await server.call("multi_input", can=can))["taskId"], "can": can}
    yes = {"action": "accept", "content": {"ok": True}}
    await server.result("tasks/update", inputResponses={"confirm": yes, "stray": yes}, **task)
    assert list((await server.result("tasks/get", **task))["inputRequests"]) == ["user_name"]
    await server.result("tasks/update", inputResponses={"user_name": yes}, **task)
    assert (await server.result("tasks/get", **task))["status"] == "completed"
