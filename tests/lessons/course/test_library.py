import asyncio

import pytest

from lessons.course import library
from lessons.course.loader import Loader
from tests.lessons.course.writing import course_of, page, write


@pytest.fixture
def root(tmp_path, settings):
    settings.DATA_DIR, settings.COURSE_DIR = tmp_path, tmp_path / "course"
    return write(tmp_path / "course", {"2-b/01-intro.md": "# Intro\n\nGood."})


def ids(course):
    return {lesson.path.parent.name: lesson.id for lesson in course.lessons}


def test_tracks_and_lessons_are_ordered_by_number(tmp_path):
    skipped = ["README.md", ".a.md", "a.md~", "#a.md#", "~$a.md", "a.md.bak", ".git/a.md"]
    names = ["10-z/1-last.md", "2-y/10_Ten.md", "2-y/2. Crème.md", "2-y/2fa.md", "2-y/日本.md"]
    index = {"2-y/index.md": "# Why\n\nA *summary*.", "img/a.png": ""}
    course = course_of(tmp_path, {**dict.fromkeys(names + skipped, "Text."), **index})
    assert list(course.by_slug) == ["creme", "2fa", "ten", "日本", "last"]
    assert [(t.slug, t.title, t.summary) for t in course.tracks] == [
        ("y", "Why", "A summary."),
        ("z", "Z", ""),
    ]
    assert course.neighbours(course.lessons[-1]) == (course.lessons[-2], None)


def test_renumbering_and_moving_keep_a_lessons_id(root):
    assert ids(library.current()) == {"2-b": "intro"}
    (root / "1-a").mkdir()
    (root / "2-b/01-intro.md").rename(root / "1-a/07-intro.md")
    assert ids(library.reload()) == {"1-a": "intro"}


def test_a_namesake_takes_no_history_even_after_a_restart(root, monkeypatch):
    library.current()
    write(root, {"1-a/01-intro.md": "# Newcomer"})
    monkeypatch.setattr(library, "_library", None)
    course = library.current()
    assert list(course.by_slug) == ["a-intro", "b-intro"]
    assert ids(course) == {"1-a": "a-intro", "2-b": "intro"}
    assert "give the newer an `id`" in course.problems[0].message
    (root / "2-b/01-intro.md").unlink()
    assert ids(library.reload()) == {"1-a": "a-intro"}


def test_a_copy_does_not_take_its_originals_id(root):
    write(root, {"2-b/01-intro.md": "---\nid: kept\n---"})
    library.current()
    write(root, {"1-a/copy.md": "---\nid: kept\n---"})
    course = library.reload()
    assert ids(course) == {"1-a": "copy", "2-b": "kept"}
    assert [(problem.path.name, problem.line) for problem in course.problems] == [("copy.md", 2)]


def test_extra_tracks_follow_the_course(root, tmp_path, settings):
    files = {"2-b/mine.md": "![a](a.png)", "2-b/a.png": ""}
    settings.EXTRA_COURSE_DIR = write(tmp_path / "extra", files)
    course = library.current()
    assert [track.slug for track in course.tracks] == ["b", "b-2"]
    assert list(course.assets.values()) == [tmp_path / "extra/2-b/a.png"]


@pytest.mark.parametrize(
    "broken", ["---\ntitle: a: b\n---", "# Bad\n```mermaid\nsequenceDiagram\nalt a\n```"]
)
def test_learners_keep_the_last_good_version(root, broken):
    write(root, {"2-b/01-intro.md": "---\nid: kept\n---\n# Intro\n\nGood."})
    library.current()
    for attempt in (broken, broken + "\n"):
        write(root, {"2-b/01-intro.md": attempt, f"{len(attempt)}.md": "# Another"})
        lesson = library.reload().by_slug["intro"]
        assert (lesson.id, lesson.title, page(lesson)) == ("kept", "Intro", "<p>Good.</p>\n")
        assert lesson.problems[0].level == "broken"
    write(root, {"2-b/01-intro.md": "Mended, with [a dead link](no.md)."})
    assert "Mended" in page(library.reload().by_slug["intro"])


def test_a_lesson_broken_from_the_start_has_a_placeholder(tmp_path):
    (lesson,) = course_of(tmp_path, {"a.md": "---\ntitle: a: b\n---\nText."}).lessons
    assert "can’t be shown" in page(lesson)


def test_only_what_changed_is_read_again(tmp_path):
    files = {"a.md": "A", "b.md": "```python file=b.py\n```", "b.py": "one", "c.md": "![](c.png)"}
    loader = Loader([write(tmp_path, files)])
    before = loader.load().lessons
    assert loader.load().lessons is before
    digests = [lesson.digest for lesson in before]
    write(tmp_path, {"b.py": "three", "c.png": ""})
    after = loader.load().lessons
    assert after[0].parts is before[0].parts
    assert [lesson.digest in digests for lesson in after] == [True, False, False]
    assert "three" in page(after[1])


@pytest.mark.anyio
async def test_saving_renaming_and_deleting_are_noticed(root):
    library.current()
    changes = library.changes()

    async def after(action, titles):
        waiting = asyncio.ensure_future(anext(changes))
        action()
        while not waiting.done():
            # The first save may come before the watcher is ready.
            await asyncio.wait([waiting], timeout=0.3)
            (root / "nudge").touch()
        assert [lesson.title for lesson in waiting.result().lessons] == titles

    def save_atomically():
        write(root, {"2-b/.draft": "# Saved", "3-c/new.md": "# New"})
        (root / "2-b/.draft").replace(root / "2-b/01-intro.md")

    await after(save_atomically, ["Saved", "New"])
    await after(lambda: (root / "3-c").rename(root / "1-c"), ["New", "Saved"])
    await after((root / "1-c/new.md").unlink, ["Saved"])
    await changes.aclose()
