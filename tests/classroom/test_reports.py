import csv
import io
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from classroom import grid, questions, spreadsheets
from classroom.live import LiveGrid, Outdated
from classroom.work import Syllabus
from lessons.course import library
from lessons.models import Progress
from lessons.quiz.sitting import Sitting
from tests.classroom import crowd
from tests.classroom.school import join
from tests.learners.people import Browser


def answer(browser, question_id, *texts):
    fruit = library.current().by_slug["fruit"]
    sitting = Sitting.of(Progress.objects.standing(browser.visitor), fruit)
    question = sitting.question(question_id)
    ids = {option.html: option.id for option in question.options}
    assert sitting.answer(question, [ids.get(text, text) for text in texts])


def results(group):
    return questions.results(Syllabus(group, library.current()))


def test_only_members_first_tries_count_and_the_worst_comes_first(teacher, group):
    a, b, c, d = (join(group, name) for name in "abcd")
    for browser, text in [(a, "Banana"), (b, "Damson"), (c, "Damson"), (d, "Cherry")]:
        answer(browser, "yellow", text)
    answer(b, "yellow", "Banana")
    answer(Browser(), "yellow", "Cherry")
    answer(a, "red", "Strawberry", "Redcurrant")
    answer(b, "red", "Strawberry", "Lime")
    answer(a, "growth", "Fruit", "Seed", "Flower")
    for browser, text in [(a, "-32601"), (b, "`-32601`"), (c, "<b>")]:
        answer(browser, "code", text)
    found = [
        (each.question.id, each.percent, [(one.html, one.percent) for one in each.choices])
        for each in results(group)
    ]
    assert found == [
        ("growth", 0, [("Seed → Flower → Fruit", 0), ("Fruit → Seed → Flower", 100)]),
        ("yellow", 25, [("Banana", 25), ("Damson", 50), ("Cherry", 25)]),
        ("red", 50, [("Strawberry", 100), ("Redcurrant", 50), ("Lime", 50)]),
        ("code", 67, [("-32601", 67), ("&lt;b&gt;", 33)]),
    ]
    assert "&lt;b&gt;" in teacher.get(f"{group.url}questions/").text
    sheet = teacher.get(f"{group.url}questions.csv").text
    assert '"Fruit","Which code?",3,67,"\'-32601","right",2,67' in sheet


def test_answers_to_an_earlier_wording_are_set_apart(group, settings):
    answer(join(group, "a"), "yellow", "Cherry")
    file = settings.COURSE_DIR / "1-basics/1-fruit.md"
    file.write_text(file.read_text().replace("Cherry", "Plum"))
    library.reload()
    answer(join(group, "b"), "yellow", "Banana")
    [result] = results(group)
    assert (result.answered, result.percent, result.earlier) == (1, 100, 1)


def cells(teacher, group):
    return re.findall(r'<td class="[^"]*" title="([^"]*)"', teacher.get(group.url).text)


def test_a_learner_is_stuck_after_a_hint_or_a_wait_and_never_once_solved(teacher, group):
    zoe, now = join(group, "<i>Zoë").learner, timezone.now()
    assert cells(teacher, group) == ["Not begun", "Not begun"]
    zoe.progress.create(lesson_id="fruit", learned=now)
    zoe.progress.create(lesson_id="errand")
    zoe.missions.create(mission_id="greet", unmet='Say "hi"')
    for change, expected in [
        ({}, "begun at: Say &quot;hi&quot;"),
        ({"hints": 1}, "stuck at: Say &quot;hi&quot;"),
        ({"hints": 0, "touched": now - timedelta(minutes=3)}, "stuck at: Say &quot;hi&quot;"),
        ({"solved": now}, "solved"),
    ]:
        zoe.missions.update(**change)
        assert cells(teacher, group) == ["Learned", f"Begun; mission {expected}"]
        assert "<i>Zoë" not in teacher.get(group.url).text


def test_only_what_differs_is_sent_to_an_open_grid(teacher, group):
    zoe, _ = join(group, "Zoë").learner, join(group, "Yusuf")
    syllabus = Syllabus(group, library.current())
    drawn = grid.rows(syllabus, syllabus.work(syllabus.members))
    versions = {row.id: row.version for row in drawn}
    live = LiveGrid(teacher.visitor, group.key, grid.shape(syllabus), versions)
    assert "<tr" not in "".join(live.updates(None))
    zoe.progress.create(lesson_id="fruit")
    [row] = live.updates({zoe.id, "an outsider"})
    assert (row.count("<tr"), "Zoë" in row) == (1, True)
    assert live.updates(None) == []
    group.lesson_ids = ["plain"]
    group.save()
    with pytest.raises(Outdated):
        live.updates(set())


@pytest.mark.parametrize("page", ["", "questions/", "progress.csv", "questions.csv"])
def test_queries_do_not_grow_with_the_class(page):
    counts = set()
    for size in (5, 40):
        group = crowd.fill(size, 6, answers=True)
        with CaptureQueriesContext(connection) as queries:
            assert Browser(crowd.COOKIE).get(group.url + page).status_code == 200
        counts.add(len(queries))
    assert len(counts) == 1


def test_a_spreadsheet_keeps_accents_and_runs_nothing(teacher, group):
    plain, formulas = (
        ["Zoë", "李雷", 'Ng, "Al"'],
        ["=1+1", "+1", "-1", "@SUM(A1)", "＝2", "007", "3/4"],
    )
    for name in plain + formulas:
        join(group, name).learner.progress.create(lesson_id="fruit", learned=timezone.now())
    content = teacher.get(f"{group.url}progress.csv").content
    assert content.startswith(b"\xef\xbb\xbf")
    head, *rows = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    assert head[3:] == ["Fruit", "Errand", "Mission: Say hello"]
    assert {row[0] for row in rows} == {*plain, *(f"'{name}" for name in formulas)}
    assert {tuple(row[1:]) for row in rows} == {("1", "0", "learned", "", "")}
    assert spreadsheets.encode([["\t=1", "\r=1", " =1"]])[3:] == b'"\'\t=1","\'\r\'=1","\' =1"\r\n'


def test_a_typed_answer_runs_nothing_where_cells_are_split_at_semicolons():
    text = spreadsheets.encode([["Lesson", "a;=1+1;b\n@c"]]).decode("utf-8-sig")
    cells = [cell for row in csv.reader(io.StringIO(text), delimiter=";") for cell in row]
    assert "'=1+1" in cells
    assert not any(cell.startswith(("=", "@")) for cell in cells)
