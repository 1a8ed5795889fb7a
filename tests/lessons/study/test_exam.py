import re
from collections import Counter

import pytest
from django.apps import apps
from django.test import Client

from lessons.check import links
from lessons.course import library
from lessons.exam.models import Exam, Item
from tests.lessons.samples import write
from tests.lessons.study.studying import EVERY_KIND, RIGHT, Sitting, Tab, bank, rewrite

YELLOW = "Which is yellow?"


def drawn(sitting):
    return list(Item.objects.filter(exam__key=sitting.url.split("/")[2]))


@pytest.mark.parametrize(
    ("form", "minutes", "shares"),
    [("full", 90, [10, 8, 16, 14, 12]), ("short", 23, [2, 2, 4, 4, 3])],
)
def test_questions_are_drawn_by_domain_weight(client, bank_file, form, minutes, shares):
    rewrite(bank_file, bank(20))
    items = drawn(Sitting(client, form))
    domains = ["fundamentals", "architecture", "interactions", "security", "ecosystem"]
    assert Counter(item.domain for item in items) == dict(zip(domains, shares, strict=True))
    assert len({item.key for item in items}) == sum(shares)
    assert round(Exam.objects.get().seconds_left / 60) == minutes


def test_unseen_questions_come_first_then_those_seen_longest_ago(client, bank_file):
    rewrite(bank_file, bank(8))
    sittings = []
    for _ in range(3):
        sitting = Sitting(client, "short")
        sittings.append({item.key for item in drawn(sitting)})
        sitting.finish()
    first, second, third = sittings
    assert not first & second and not second & third and first & third


def test_a_small_course_offers_what_it_has(client, bank_file):
    assert "4 questions in 6 minutes" in Tab(client, "/exam/").text
    rewrite(bank_file, bank(5) + "### Untagged\n\nAnswer: yes\n")
    sitting = Sitting(client)
    assert len(drawn(sitting)) == 26
    assert "Other questions" in sitting.finish().text
    bank_file.unlink()
    library.reload()
    lobby = Tab(client, "/exam/")
    assert "no exam questions yet" in lobby.text
    assert "No exam was started" in lobby.send(form="full", sat=1).text


def test_it_says_what_it_is_not(client):
    for tab in (Tab(client, "/exam/"), Sitting(client).finish()):
        for words in ("unaffiliated", "study guides", "no real exam questions", "no pass mark"):
            assert words in tab.text


def test_every_kind_is_kept_and_then_graded(client):
    sitting = Sitting(client)
    for prompt, answers in RIGHT.items():
        sitting.asking(prompt).send(*answers)
    assert sitting.asking("Which are red?").html.count(" checked") == 2
    assert list(sitting.asking("Put them in order").options) == RIGHT["Put them in order"]
    assert 'value="-32601"' in sitting.asking("Which code?").html
    assert "4 of 4 right" in sitting.finish().text
    assert "4 of 4" in Tab(client, "/exam/").text.partition("Past sittings")[2]


def test_steps_left_as_dealt_are_no_answer_and_move_without_a_script(client):
    tab = Sitting(client).asking("Put them in order")
    first, second, third = tab.options
    assert "0 of 4 answered" in tab.send(*tab.options).text
    moved = tab.send(*tab.options, down=tab.options[first])
    assert list(moved.options) == [second, first, third] and "1 of 4 answered" in moved.text


def test_a_question_can_be_flagged_revisited_and_changed(client):
    sitting = Sitting(client)
    tab = sitting.asking(YELLOW)
    ending = tab.send("Cherry", flagged="on", go="finish")
    assert f'href="{tab.url}">Go to the first flag' in ending.html
    sitting.asking(YELLOW).send("Banana")
    assert "flagged 1" not in sitting.page("finish").text
    assert "1 of 4 right" in sitting.finish().text


def test_a_right_answer_and_a_wrong_one_look_alike_until_the_end(client):
    sitting = Sitting(client)

    def everything(answer):
        sitting.asking(YELLOW).send(answer)
        urls = ["/", "/review/", "/exam/", "/record/", sitting.url, sitting.asking(YELLOW).url]
        pages = "".join(Tab(client, url).html for url in urls)
        assert "why-" not in pages and "-32601" not in pages
        assert not Item.objects.exclude(correct=None).exists()
        return re.sub(r' checked|value="(\d+|\w{64})"|data-seconds="[^"]*"|at \d+:\d+', "", pages)

    assert everything("Banana") == everything("Cherry")


def test_what_was_explained_before_is_hidden_while_it_is_asked_again(client):
    earlier = Sitting(client)
    earlier.finish()
    asked = Tab(client, "/review/")
    explained = asked.send(*RIGHT[asked.prompt])
    waiting = Tab(client, "/review/")
    again = Sitting(client)
    after = waiting.send(*RIGHT[waiting.prompt])
    for tab in (Tab(client, earlier.url), Tab(client, explained.url), after):
        assert "why-" not in tab.html
    assert "4 questions are set aside" in after.text
    again.finish()
    assert "why-banana" in Tab(client, earlier.url).html


def test_the_end_explains_every_miss_and_links_where_it_is_taught(client):
    sitting = Sitting(client)
    sitting.asking(YELLOW).send("Cherry")
    sitting.asking("Which are red?").send("Strawberry", "Redcurrant")
    results = sitting.finish()
    assert "Interactions and execution 1 of 4" in results.text
    missed = results.html.partition("3 missed")[2].partition("<details")[0]
    assert all(why in missed for why in ("why-cherry", "why-banana", "why-order", "why-code"))
    assert missed.count('Read more in <a href="/lessons/fruit/') == 3


def test_a_question_links_the_best_section_of_the_lesson_that_it_names(client, course, bank_file):
    write(course, {"1-basics/3-hue.md": "# Hue\n\n## Sky\n\nBlue.\n\n## Peel\n\nA yellow banana."})
    rewrite(bank_file, EVERY_KIND.replace("#yellow", "#yellow lesson=hue"))
    assert 'href="/lessons/hue/#peel"' in Sitting(client).finish().html
    rewrite(bank_file, EVERY_KIND.replace("#yellow", "#yellow lesson=hues"))
    [problem] = links.check(library.current().banks[0], library.current())
    assert problem.message == "There is no lesson `hues`. Did you mean `hue`?"


def test_the_server_keeps_the_clock(client, wait):
    sitting = Sitting(client)
    red, yellow = sitting.asking("Which are red?"), sitting.asking(YELLOW)
    wait(minutes=5, seconds=30)
    assert "Under a minute left" in red.send("Strawberry", "Redcurrant").text
    wait(seconds=31)
    late = yellow.send("Banana").text
    assert "already ended" in late and "1 of 4 right" in late and "ran out after 6 minutes" in late


def test_an_abandoned_exam_ends_by_itself(client, wait):
    Sitting(client).asking(YELLOW).send("Banana")
    assert "Resume your exam" in Tab(client, "/").text
    wait(days=1)
    assert "1 of 4 last time" in Tab(client, "/").text


def test_starting_counts_once_however_often_it_is_sent(client):
    lobby, other = Tab(client, "/exam/"), Tab(client, "/exam/")
    first = lobby.send(form="full")
    assert lobby.send(form="full").url == other.send(form="full", sat=1).url == first.url
    ending = first.send(go="finish")
    ending.send()
    finished = Exam.objects.get().finished
    ending.send()
    assert "out of date" in lobby.send(form="full").text
    assert (Exam.objects.get().finished, Item.objects.count()) == (finished, 4)


def test_an_old_tab_or_a_replay_cannot_undo_a_newer_answer(client):
    sitting = Sitting(client)
    old = sitting.asking(YELLOW)
    old.send("Cherry")
    assert "another tab" not in old.send("Cherry").text
    sitting.asking(YELLOW).send("Banana")
    assert "changed in another tab" in old.send("Cherry").text
    assert old.send(go="finish").url.endswith("/finish/")
    newest = sitting.asking(YELLOW)
    sitting.finish()
    assert "1 of 4 right" in newest.send("Damson").text


def test_an_edited_or_removed_question_costs_nothing(client, bank_file):
    sitting = Sitting(client)
    yellow, red, code = map(sitting.asking, (YELLOW, "Which are red?", "Which code?"))
    yellow.send("Banana")
    red.send("Lime")
    edited = EVERY_KIND.replace("is yellow", "is long").replace("are red", "are small")
    rewrite(bank_file, edited[: edited.index("### Which code")])
    assert "was removed" in code.send("-32601").text
    again = yellow.send("Banana")
    assert "needs a new answer" in again.text and "0 of 4 answered" in again.text
    assert "needs a new answer" not in again.send("Banana").text
    results = sitting.finish().text
    assert "1 of 2 right" in results and "2 questions changed during the exam" in results
    rewrite(bank_file, bank(1))
    assert "1 of 2 right" in Tab(client, sitting.url).text


def test_bad_input_changes_nothing(client):
    sitting = Sitting(client)
    sitting.asking(YELLOW).send("Banana")
    tab = sitting.asking(YELLOW)
    assert "wasn’t saved" in tab.send("forged").text
    assert "wasn’t saved" in sitting.asking("Which code?").send("x" * 501).text
    for junk in ("", "-1", "²", "9" * 5000, "//elsewhere"):
        assert tab.send("Cherry", revision=junk).url == tab.send("Banana", go=junk).url == tab.url
    assert {client.get(f"{sitting.url}{n}/").status_code for n in (0, 5, 10**30)} == {404}
    assert "1 of 4 right" in sitting.finish().text


def test_a_sitting_is_only_its_learners(client):
    url, stranger = Sitting(client).url, Client()
    assert stranger.get(url).status_code == 404
    for page in (f"{url}1/", f"{url}finish/"):
        assert stranger.get(page).status_code == stranger.post(page).status_code == 404


def test_visitors_who_only_read_create_no_rows(client):
    for url in ("/", "/review/", "/exam/", "/record/", "/lessons/fruit/", "/missions/say-hello/"):
        Tab(client, url)
    Tab(client, "/record/").send(name="Ada")
    own = ("learners", "lessons", "missions", "review", "exam", "sandbox")
    models = [model for label in own for model in apps.get_app_config(label).get_models()]
    assert [model for model in models if model.objects.exists()] == []
