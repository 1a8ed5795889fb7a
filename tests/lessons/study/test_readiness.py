import pytest
from django.utils import timezone

from learners.models import Learner
from lessons.course.competencies import COMPETENCIES
from lessons.course.loader import load
from lessons.missions.models import Record
from lessons.readiness import Tally
from lessons.views.home import BOOKMARK
from tests.lessons.study.studying import Sitting, Tab, learn_fruit, quiz
from tests.site import ROOT


def home(client):
    return Tab(client, "/")


@pytest.mark.parametrize(
    ("right", "answered", "bounds"),
    [(1, 1, (27, 100)), (0, 1, (0, 73)), (5, 10, (27, 73)), (50, 100, (42, 58))],
)
def test_the_range_is_wide_until_there_are_many_answers(right, answered, bounds):
    tally = Tally(right, answered)
    assert (tally.low, tally.high) == bounds


def test_a_newcomer_sees_no_chart_and_no_chores(client):
    page = home(client)
    assert "by running it" in page.text
    assert "Readiness" not in page.text and "due" not in page.text


def test_home_resumes_in_the_quiz_and_names_an_unfinished_mission(client):
    quiz(client, "yellow", "Banana")
    Record.objects.create(learner=Learner.objects.get(), mission_id="say-hello")
    page = home(client)
    assert 'href="/lessons/fruit/#quiz-card">Continue' in page.html
    assert "1 of 4 done" in page.text and "Unfinished mission: Say hello" in page.text


def test_one_answer_is_shown_as_too_few_to_tell(client):
    quiz(client, "yellow", "Banana")
    assert "likely between 27% and 100%. Too few answers to tell." in home(client).html


def test_a_weak_spot_links_its_lesson_and_mission(client):
    quiz(client, "yellow", "Cherry")
    spots = home(client).html.partition("Weak spots")[2].partition("</section>")[0]
    assert all(
        each in spots for each in ("Primitives", '"/lessons/fruit/"', '"/missions/say-hello/"')
    )


def test_repeating_an_answer_that_was_just_shown_mends_nothing(client, wait):
    quiz(client, "yellow", "Cherry")
    quiz(client, "yellow", "Banana")
    Tab(client, "/review/").send("Banana")
    assert "Primitives 0 of 1" in home(client).text
    wait(days=2)
    Tab(client, "/review/").send("Banana")
    assert "Primitives 1 of 1" in home(client).text


def test_an_exam_counts_once_it_ends_and_its_blanks_never_do(client):
    sitting = Sitting(client)
    sitting.asking("Which is yellow?").send("Banana")
    assert "Readiness" not in home(client).text
    sitting.finish()
    assert "Primitives 1 of 1" in home(client).text


def test_the_record_states_only_what_was_done(client):
    assert "nothing to record yet" in Tab(client, "/record/").text
    quiz(client, "yellow", "Cherry")
    learn_fruit(client)
    Sitting(client)
    text = Tab(client, "/record/").text
    assert "Record of progress has completed 1 of the 2 lessons" in text
    assert "3 of 4 right at the first try" in text and "not a certification" in text
    assert "solved" not in text and "Practice exam" not in text

    quiz(client, "predict", "A greeting", slug="live")
    Learner.objects.get().missions.create(
        mission_id="say-hello", solved=timezone.now(), solution_seen=True
    )
    text = Tab(client, "/record/").text
    assert "Record of completion has completed all 2 lessons" in text
    assert "1 of 1 solved; the solution was viewed for 1" in text


def test_the_name_is_printed_as_text_and_not_kept(client):
    learn_fruit(client)
    tab = Tab(client, "/record/")
    assert ">Zoë &lt;b&gt;</p>" in tab.send(name=" Zoë  <b> ").html
    assert "too long to print" in tab.send(name="x" * 101).text
    assert "Zoë" not in Tab(client, "/record/").html


def test_the_bundled_course_has_a_mission_for_every_weak_spot():
    lessons = load(ROOT / "lessons/content").lessons
    practised = {id for lesson in lessons if lesson.body.missions for id in lesson.competencies}
    assert practised == set(COMPETENCIES)


@pytest.mark.parametrize("bookmark", ["/lessons/gone/", "%", ""])
def test_a_bookmark_at_no_lesson_is_ignored(client, bookmark):
    client.cookies[BOOKMARK] = bookmark
    assert "Start the first lesson" in home(client).text


def test_a_bookmark_at_a_learned_lesson_is_ignored(client):
    learn_fruit(client)
    client.cookies[BOOKMARK] = "/lessons/fruit/"
    assert 'href="/lessons/fruit/">Continue' not in home(client).html
