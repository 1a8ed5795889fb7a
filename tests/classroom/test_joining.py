import pytest

from classroom import models
from learners import limits
from learners.models import Learner
from tests.classroom.school import join
from tests.learners.people import Browser


def inside(browser, group):
    answer = browser.get(f"{group.url}mine/")
    return answer.context["member"].name if answer.status_code == 200 else None


def test_a_code_is_read_however_it_is_typed_and_looking_stores_nothing(group):
    link, learners = f"/classes/join/{group.shown_code}", Learner.objects.count()
    spaced = f" {group.code[:4]} – {group.code[4:]} "
    for typed in (group.code, group.shown_code.lower(), spaced, f"http://lab.example{link}"):
        assert Browser().get("/classes/join/", {"code": typed}).url == link
    assert "What your instructor will see" in Browser().get(link).text
    assert Learner.objects.count() == learners


def test_joining_twice_counts_once(group):
    zoe = join(group, " Zoe\u0308 \u202e")
    join(group, "Another name", zoe)
    assert [member.name for member in group.members.all()] == ["Zoë"]


@pytest.mark.parametrize(
    ("name", "why"),
    [("ZOË", "has that name"), ("\u200b ", "Type a name"), ("x" * 61, "at most 60"), ("B", "full")],
)
def test_a_refused_name_says_why_and_takes_over_nobody(group, monkeypatch, name, why):
    monkeypatch.setattr(models, "MAX_MEMBERS", 1)
    join(group, "Zoë")
    other = join(group, name)
    assert why in other.answer.text
    assert not inside(other, group)


def test_a_replaced_code_is_dead_and_members_stay(teacher, group):
    zoe = join(group, "Zoë")
    teacher.post(f"{group.url}code", {"code": group.code})
    assert "No class has that code" in join(group, "Yusuf").answer.text
    group.refresh_from_db()
    assert (inside(zoe, group), inside(join(group, "Yusuf"), group)) == ("Zoë", "Yusuf")


def test_guessing_is_stopped_by_browser_and_by_address_but_right_codes_are_free(group, monkeypatch):
    monkeypatch.setattr(limits, "CODES_A_BROWSER", 3)
    monkeypatch.setattr(limits, "CODES_AN_ADDRESS", 5)
    guesser = Browser()
    assert [guesser.get("/classes/join/X").status_code for _ in range(9)] == [400] * 3 + [429] * 6
    assert join(group, "Eve", guesser).answer.status_code == 429
    assert all(inside(join(group, f"Pupil {number}"), group) for number in range(8))
    guesses = [Browser().post("/account/return/", {"code": "X"}).status_code for _ in range(3)]
    assert guesses == [400, 400, 429]


def come_back(code, browser=None, **more):
    browser = browser or Browser()
    browser.post("/account/return/", {"code": code} | more)
    return browser


def test_a_return_code_is_the_way_back_and_signing_out_leaves_nothing(group):
    zoe = join(group, "Zoë")
    code, copied = zoe.learner.return_code, zoe.copy()
    phone = come_back(code.lower().replace("-", " "))
    zoe.post("/account/sign-out")
    assert [inside(each, group) for each in (zoe, copied, phone)] == [None, None, "Zoë"]
    assert not inside(come_back(code[:10] + "2222-2222"), group)
    assert inside(come_back(code, zoe), group) == "Zoë"


@pytest.mark.parametrize("remedy", ["new code", "account"])
def test_whoever_saw_a_return_code_can_be_shut_out(group, remedy):
    zoe = join(group, "Zoë")
    code = zoe.learner.return_code
    snoop = come_back(code)
    if remedy == "account":
        zoe.sign_up()
    else:
        zoe.post("/account/return/replace")
        assert inside(come_back(zoe.learner.return_code), group) == "Zoë"
    assert [inside(each, group) for each in (zoe, snoop, come_back(code))] == ["Zoë", None, None]


def test_returning_at_a_classmate_s_computer_keeps_the_two_apart(group):
    zoe, yusuf = join(group, "Zoë"), join(group, "Yusuf")
    hers = zoe.learner.return_code
    assert 'name="apart" checked' in zoe.get("/account/return/").text
    assert inside(come_back(yusuf.learner.return_code, zoe, apart="on"), group) == "Yusuf"
    assert inside(come_back(hers), group) == "Zoë"


def test_a_return_code_adds_its_work_to_an_account(group):
    code, ada = join(group, "Ada").learner.return_code, Browser()
    ada.sign_up()
    assert inside(come_back(code, ada), group) == "Ada"
    assert ada.visitor.username == "ada"


def test_leaving_hides_work_from_the_instructor_and_keeps_it(teacher, group):
    zoe = join(group, "Zoë")
    zoe.learner.progress.create(lesson_id="fruit")
    zoe.post(f"{group.url}leave")
    assert "Zoë" not in teacher.get(group.url).text
    assert zoe.learner.progress.exists()
