import asyncio
import gzip
import re
import socket

import pytest
from asgiref.sync import async_to_sync
from django.test import AsyncClient

from learners.identity import COOKIE, Visitor
from learners.models import Learner
from lessons import recordings, sidebar
from lessons.course import library
from lessons.course.recording import Run, record
from lessons.views import live
from sandbox.throttle import Throttle
from sandbox.wire.trace import Event, Trace
from tests.lessons.samples import LIVE, QUIZ, sample_course, write

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def course(tmp_path, settings):
    settings.DATA_DIR = tmp_path
    settings.COURSE_DIR = sample_course(tmp_path)
    return settings.COURSE_DIR


class Servers:
    """Stands in for the recorder: Django's test client has no socket at which to reach servers."""

    def __init__(self):
        self.runs, self.hang = 0, False

    async def record(self, exchange, base_url):
        self.runs += 1
        if self.hang:
            await asyncio.Event().wait()
        trace = Trace()
        trace.add(Event(kind="note", text=f"run-{self.runs}"))
        return Run(trace, [])


@pytest.fixture(autouse=True)
def servers(monkeypatch):
    servers = Servers()
    monkeypatch.setattr(recordings, "record", servers.record)
    recordings._kept.clear()
    recordings._under_way.clear()
    return servers


class Reader:
    def __init__(self, owner=False):
        client, visitor = AsyncClient(), Visitor.new()
        client.cookies[COOKIE] = visitor.cookie
        if owner:
            Learner.objects.create(id=visitor.id, owner=True)
        self.get, self.post = async_to_sync(client.get), async_to_sync(client.post)

    def first_step(self):
        return re.search(r'primary large" href="(.*?)">([\w ]+\w)', self.get("/").text).groups()


def run_url(html):
    return re.search(r'hx-post="([^"]*/exchanges/[^"]*)"', html)[1]


def test_the_home_page_starts_then_continues_from_the_latest_work():
    reader = Reader()
    assert reader.first_step() == ("/lessons/fruit/", "Start the first lesson")
    reader.post("/lessons/plain/quiz/", {"do": "finish"})
    assert reader.first_step() == ("/lessons/live/", "Continue")
    assert "1 of 3 learned" in reader.get("/").text


def test_an_empty_course_has_a_home_page_and_only_the_owner_sees_its_folder(tmp_path, settings):
    settings.COURSE_DIR = tmp_path / "empty"
    settings.COURSE_DIR.mkdir()
    assert "no lessons yet" in Reader().get("/").text
    assert str(tmp_path) not in Reader().get("/").text
    assert str(settings.COURSE_DIR) in Reader(owner=True).get("/").text


def test_a_long_course_has_a_sidebar_of_bounded_size_and_a_whole_map(tmp_path, settings):
    files = {f"{n // 200}-track/{n}-l{n}.md": f"# L{n}" for n in range(400)}
    settings.COURSE_DIR = write(tmp_path / "long", files)
    for slug in ("l0", "l200", "l399"):
        html = Reader().get(f"/lessons/{slug}/").text
        assert html.count('class="tick"') == sidebar.MAX_LESSONS
        assert f'href="/lessons/{slug}/" aria-current="page"' in html
        assert "All 400 lessons" in html
    assert Reader().get("/").text.count('class="tick"') == 400


def test_a_compressed_page_is_the_same_page():
    def without_token(content):
        return re.sub(rb'csrfmiddlewaretoken" value="\w+', b"", content)

    reader = Reader()
    plain = reader.get("/lessons/live/").content
    packed = reader.get("/lessons/live/", headers={"Accept-Encoding": "gzip"}).content
    assert without_token(gzip.decompress(packed)) == without_token(plain)
    assert len(packed) < len(plain) / 2


def test_a_page_makes_one_query(django_assert_num_queries):
    with django_assert_num_queries(1):
        Reader().get("/lessons/fruit/")


@pytest.mark.parametrize("url", ["/", "/lessons/fruit/"])
def test_only_the_owner_sees_a_mistake_and_learners_keep_the_last_good_version(course, url):
    Reader().get("/lessons/fruit/")
    write(course, {"1-basics/1-fruit.md": QUIZ.replace("[x] Banana", "[ ] Banana")})
    library.reload()
    assert re.search(r"1-fruit\.md:7<.*Tick one with", Reader(owner=True).get(url).text)
    assert "1-fruit.md" not in Reader().get(url).text
    assert "Which is yellow" in Reader().get("/lessons/fruit/").text


def test_a_lesson_that_was_never_good_cannot_be_marked_as_learned(course):
    write(course, {"1-basics/4-bad.md": QUIZ.replace("[x] Banana", "[ ] Banana")})
    reader = Reader()
    reader.post("/lessons/bad/quiz/", {"do": "finish"})
    assert "0 of 4 learned" in reader.get("/lessons/bad/").text


def test_only_the_owner_holds_a_socket_for_the_bundled_course(settings):
    assert "ws-connect" in Reader().get("/").text
    settings.COURSE_DIR = None
    assert "ws-connect" not in Reader().get("/").text
    assert "ws-connect" in Reader(owner=True).get("/").text


def test_an_authors_svg_is_served_so_that_it_cannot_run_script(course):
    svg = '<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'
    write(course, {"1-basics/4-art.md": "# Art\n\n![A jar](jar.svg)", "1-basics/jar.svg": svg})
    response = Reader().get("/course-files/1-basics/jar.svg")
    assert response["Content-Type"] == "image/svg+xml"
    policy = response["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "sandbox" in policy
    assert "script" not in policy


@pytest.mark.parametrize(
    "url",
    [
        "/course-files/1-basics/1-fruit.md",
        "/course-files/../lesson-ids.json",
        "/lessons/no-such-lesson/",
        "/lessons/live/exchanges/no-such-exchange/",
    ],
)
def test_what_no_lesson_offers_is_not_found(url):
    assert Reader().get(url).status_code == 404


def test_an_exchange_is_recorded_once_until_its_steps_change(course):
    def shown():
        return re.search(r"run-\d", Reader().get("/lessons/live/").text)[0]

    assert shown() == shown() == "run-1"
    write(course, {"1-basics/3-live.md": LIVE.replace("whoami", "ping")})
    library.reload()
    assert shown() == "run-2"


def test_run_runs_again_for_that_learner_within_a_limit(monkeypatch):
    monkeypatch.setattr(live, "RUNS", Throttle(per_minute=1))
    reader = Reader()
    url = run_url(reader.get("/lessons/live/").text)
    assert "run-2" in reader.post(url).text
    assert "wait a moment" in reader.post(url).text
    assert "run-3" in Reader().post(url).text
    assert "run-1" in reader.get("/lessons/live/").text


def test_a_predict_questions_exchange_cannot_be_run_before_it_is_answered(servers):
    hidden = library.current().by_slug["live"].questions[0].exchange
    url = f"/lessons/live/exchanges/{hidden.id}/"
    assert Reader().get(url).status_code == Reader().post(url).status_code == 404
    assert servers.runs == 0


def test_a_server_that_hangs_holds_up_no_page_and_gets_one_sentence(servers, monkeypatch):
    servers.hang = True
    assert "hasn’t answered yet" in Reader().get("/").text
    monkeypatch.setattr(recordings, "RUN_LIMIT", 0.01)
    assert recordings.TOO_SLOW in Reader().post("/first-exchange/").text
    assert recordings.TOO_SLOW in Reader().get("/lessons/live/").text


def test_a_server_that_is_down_gets_one_sentence_and_is_tried_again_later(monkeypatch):
    monkeypatch.setattr(recordings, "record", record)
    monkeypatch.setattr(recordings, "RETRY_AFTER", 0)
    exchanges = library.current().by_slug["live"].exchanges
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        recording = async_to_sync(recordings.run)(exchanges[0], url)
        assert recordings.latest(exchanges, url, patience=10) == (None,)
    assert recording.trace is None
    assert recording.trouble.endswith(". Press Run to try again.")
