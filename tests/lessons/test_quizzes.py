import re

import pytest
from django.test import Client

from learners.identity import COOKIE, digest
from learners.models import Learner
from lessons.course import library
from lessons.course.loader import load
from lessons.course.model import Question
from lessons.models import Attempt, Progress
from lessons.quiz.grading import is_right
from lessons.quiz.paper import Paper
from tests.lessons.samples import QUIZ, sample_course
from tests.site import ROOT

pytestmark = pytest.mark.django_db

RIGHT = {
    "yellow": ["Banana"],
    "red": ["Strawberry", "Redcurrant"],
    "growth": ["Seed", "Flower", "Fruit"],
    "code": ["-32601"],
}


@pytest.fixture(autouse=True)
def file(tmp_path, settings):
    settings.DATA_DIR = tmp_path
    settings.COURSE_DIR = sample_course(tmp_path)
    return settings.COURSE_DIR / "1-basics/1-fruit.md"


def save(file, text):
    file.write_text(text)
    library.reload()


class Tab:
    """A lesson's page, open at one question."""

    def __init__(self, client, question="", slug="fruit"):
        self.client, self.url = client, f"/lessons/{slug}/"
        self.html = client.get(self.url, {"question": question}).text

    @property
    def options(self):
        pattern = r'(?s)name="answer" value="(\w+)".*?class="option-text"[^>]*>(\w+)'
        return {text: token for token, text in re.findall(pattern, self.html)}

    def form(self, *answers):
        hidden = dict(re.findall(r'type="hidden" name="(\w+)"[^>]* value="([^"]*)"', self.html))
        values = [self.options.get(answer, answer) for answer in answers]
        return hidden | {"answer": values}

    def send(self, *answers, **fields):
        form = self.form(*answers) | fields
        return self.client.post(f"{self.url}quiz/", form, follow=True).text


def solve_all(client):
    return [Tab(client, question).send(*answers) for question, answers in RIGHT.items()][-1]


def learner_id(client):
    return digest(client.cookies[COOKIE].value)


def ticks(html):
    return html.count('aria-label="Learned:"')


def test_reading_creates_no_rows(client):
    for question in RIGHT:
        assert "Question" in Tab(client, question).html
    assert Learner.objects.count() == Progress.objects.count() == 0


def test_only_one_question_is_in_the_page_and_no_key_or_explanation(client):
    assert "Which are red" not in Tab(client).html
    for question in RIGHT:
        assert not re.search("why-[a-z]+<|32601", Tab(client, question).html)


@pytest.mark.parametrize("question", ["yellow", "red"])
def test_right_and_wrong_options_have_the_same_markup(client, question):
    tab = Tab(client, question)
    html = tab.html
    for text, token in tab.options.items():
        html = html.replace(text, "").replace(token, "x" * len(token))
    options = re.findall(r'(?s)<div class="option[" ].*?</label>', html)
    assert len(options) == 3
    assert len(set(options)) == 1


def test_tokens_and_versions_cannot_be_worked_out_without_the_secret_key(client, settings):
    def sealed():
        tab = Tab(client)
        return {*tab.options.values(), re.search(r'name="version" value="(\w+)"', tab.html)[1]}

    before = sealed()
    settings.SECRET_KEY = "another"
    assert not before & sealed()


def test_the_shuffle_is_stable_for_a_learner_and_differs_between_learners(client):
    assert list(Tab(client).options.items()) == list(Tab(client).options.items())
    question = library.current().by_slug["fruit"].questions[0]
    orders = {tuple(o.html for o in Paper(question, str(n)).options) for n in range(200)}
    assert len(orders) == 6


def test_an_ordering_question_starts_in_every_order_but_the_right_one():
    question = library.current().by_slug["fruit"].questions[2]
    orders = {tuple(o.html for o in Paper(question, str(n)).options) for n in range(200)}
    assert len(orders) == 5
    assert tuple(RIGHT["growth"]) not in orders


def test_pinned_options_stay_as_written(client, file):
    save(file, QUIZ.replace("{#yellow}", "{#yellow pinned}"))
    assert all(list(Tab(Client()).options) == ["Banana", "Cherry", "Damson"] for _ in range(8))


def test_a_miss_explains_only_the_option_chosen_and_allows_another_try(client):
    html = Tab(client).send("Cherry")
    assert "Not quite" in html
    assert re.findall("why-[a-z]+(?=<)", html) == ["why-cherry"]
    assert "Correct" in Tab(client).send("Banana")
    tries = Attempt.objects.order_by("id").values_list("lesson_id", "question_id", "correct")
    assert list(tries) == [("fruit", "yellow", False), ("fruit", "yellow", True)]


@pytest.mark.parametrize(
    ("question", "answers", "said"),
    [
        ("red", ["Strawberry"], "there is more"),
        ("red", ["Strawberry", "Redcurrant", "Lime"], "Not quite"),
        ("growth", ["Seed", "Fruit", "Flower"], "1 of the 3 is in the right place"),
        ("code", ["32601"], "Not quite"),
    ],
)
def test_a_near_miss_is_a_miss(client, question, answers, said):
    assert said in Tab(client, question).send(*answers)
    assert not Attempt.objects.get().correct


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("yellow", []),
        ("yellow", ["Banana", "Cherry"]),
        ("yellow", ["nonsense"]),
        ("red", ["Lime", "Lime"]),
        ("growth", ["Seed", "Flower"]),
        ("code", ["  "]),
        ("code", ["9" * 501]),
    ],
)
def test_what_is_not_an_answer_is_not_graded(client, question, answers):
    assert "Give an answer first" in Tab(client, question).send(*answers)
    assert not Attempt.objects.exists()


@pytest.mark.parametrize(
    ("key", "typed", "right"),
    [
        ("-32601", "−32601", True),
        ("-32601", " `- 32601` ", True),
        ("-32601", "－３２６０１", True),
        ("tools/list", "“Tools/List”.", True),
        ("Mcp-Name", "'mcp–name'", True),
        ("-32601", "-32602", False),
        ("tools/list", "tools", False),
        ("1.5", "15", False),
    ],
)
def test_typed_answers_forgive_form_but_not_substance(key, typed, right):
    question = Question(id="q", kind="short", prompt_html="", answers=(key,))
    assert is_right(question, [typed]) is right


def test_readers_who_share_a_card_each_get_their_own_order_and_token():
    readers = [Client(enforce_csrf_checks=True) for _ in range(12)]
    tabs = [Tab(reader) for reader in readers]
    assert len({tuple(tab.options) for tab in tabs}) > 1
    for reader, tab in zip(readers, tabs, strict=True):
        paper = Paper(library.current().by_slug["fruit"].questions[0], f"{learner_id(reader)} 1")
        assert list(tab.options) == [option.html for option in paper.options]
        assert "Correct" in tab.send("Banana")
    tabs[0].client = Client(enforce_csrf_checks=True)
    Tab(tabs[0].client)
    assert "Correct" not in tabs[0].send("Banana")
    assert Attempt.objects.count() == len(readers)


def test_htmx_gets_the_verdict_and_the_new_tick_without_a_redirect(client):
    for question, answers in RIGHT.items():
        tab = Tab(client, question)
        form = tab.form(*answers)
        response = client.post(f"{tab.url}quiz/", form, headers={"HX-Request": "true"})
        assert "Correct" in response.text
    assert ticks(response.text) == 1


def test_a_typed_answer_stays_text(client):
    assert "<b>" not in Tab(client, "code").send('"><b>bold')


def test_the_key_to_a_typed_answer_follows_the_third_miss(client):
    shown = ["-32601" in Tab(client, "code").send(guess) for guess in "abc"]
    assert shown == [False, False, True]


def test_steps_can_be_moved_without_a_script_and_without_being_graded(client):
    tab = Tab(client, "growth")
    first, second, third = tab.options
    tab.html = tab.send(first, second, third, down=tab.options[first])
    assert list(tab.options) == [second, first, third]
    assert not Attempt.objects.exists()


def test_the_lesson_is_learned_with_its_last_right_answer(client):
    assert ticks(Tab(client).send(do="finish")) == 0
    assert ticks(solve_all(client)) == 1
    assert "4 of 4 right at the first try" in Tab(client).html
    assert ticks(Tab(Client()).html) == 0


def test_a_lesson_without_a_quiz_is_marked_by_hand(client):
    tab = Tab(client, slug="plain")
    assert "Mark as learned" in tab.html
    assert ticks(tab.send(do="finish")) == ticks(tab.send(do="finish")) == 1


def test_a_repeated_request_counts_once(client):
    tab = Tab(client)
    for answer in ("Cherry", "Cherry", "Banana", "Banana", "Cherry", "Damson"):
        html = tab.send(answer)
    assert "Correct" in html
    assert Attempt.objects.count() == 2


def test_going_again_keeps_the_tick_and_ignores_the_earlier_round(client):
    stale = Tab(client)
    solve_all(client)
    finished = Tab(client)
    html = finished.send(do="again")
    assert "Question 1 of 4" in html
    assert ticks(html) == 1
    assert "started again in another tab" in stale.send("Banana")
    Tab(client).send("Banana")
    assert "Question 2 of 4" in finished.send(do="again")
    assert Attempt.objects.count() == 5


@pytest.mark.parametrize(
    ("edited", "said"),
    [
        (QUIZ.replace("[x] Banana", "[ ] Banana").replace("[ ] Cherry", "[x] Cherry"), "edited"),
        (QUIZ.replace("is yellow", "is purple"), "edited"),
        (QUIZ.replace("{#yellow}", "{#other}"), "removed"),
    ],
)
def test_an_answer_to_a_question_that_has_changed_is_not_graded(client, file, edited, said):
    tab = Tab(client)
    save(file, edited)
    assert f"question was {said} while you had it open" in tab.send("Banana")
    assert not Attempt.objects.exists()


def test_other_edits_leave_an_open_question_valid(client, file):
    tab = Tab(client)
    save(file, QUIZ.replace("Some prose.", "More\n\nprose.").replace("why-banana", "new-reason"))
    assert "new-reason" in tab.send("Banana")


def test_progress_outlasts_rewording_renumbering_and_moving(client, file):
    solve_all(client)
    moved = file.parent.parent / "2-later/7-fruit.md"
    moved.parent.mkdir()
    save(file.rename(moved), QUIZ.replace("Seed", "Pip").replace("Banana", "Lemon"))
    assert ticks(Tab(client).html) == 1
    assert all("Correct" in Tab(client, question).html for question in RIGHT)


def test_removing_the_last_open_question_lets_the_lesson_be_finished(client, file):
    Tab(client).send("Banana")
    save(file, QUIZ.partition("### Which are red")[0])
    assert ticks(Tab(client).send(do="finish")) == 1


def test_a_prediction_names_a_carried_value_in_words():
    question = next(
        question
        for lesson in load(ROOT / "lessons/content/02-what-servers-offer").lessons
        for question in lesson.questions
        if question.exchange and "${" in repr(question.exchange.steps)
    )
    shown = " ".join(body for _, body in Paper(question, "seed").requests)
    assert "from above›" in shown
    assert "${" not in shown
