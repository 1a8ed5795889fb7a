import pytest

from classroom import models
from learners import limits
from learners.models import Learner
from tests.classroom.school import create, join
from tests.learners.people import PASSWORD, Browser


def inside(browser, group):
    answer = browser.get(f"{group.url}mine/")
    return answer.context["member"].name if answer.status_code == 200 else None


def test_a_code_is_read_however_it_is_typed_and_looking_stores_nothing(group):
    link, learners = group.join_url, Learner.objects.count()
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
    [
        ("ZOË", "has that name"),
        ("Z\u200doë\ufe0f", "has that name"),
        ("\u3164\u2800 \ufe0f", "Type a name"),
        ("\u200b ", "Type a name"),
        ("x" * 61, "at most 60"),
        ("B", "full"),
    ],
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
    guesses = [Browser().get("/classes/join/X").status_code for _ in range(3)]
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
    assert inside(come_back(code, ada, adopt="on"), group) == "Ada"
    assert ada.visitor.username == "ada"


def test_leaving_hides_work_from_the_instructor_and_keeps_it(teacher, group):
    zoe = join(group, "Zoë")
    zoe.learner.progress.create(lesson_id="fruit")
    zoe.post(f"{group.url}leave")
    assert "Zoë" not in teacher.get(group.url).text
    assert zoe.learner.progress.exists()


def test_a_flood_of_wrong_codes_stops_neither_the_link_nor_a_return_code(group, monkeypatch):
    code = join(group, "Zoë").learner.return_code
    monkeypatch.setattr(limits, "CODES_AN_ADDRESS", 0)
    assert "link still works" in join(group, "Yusuf").answer.text
    assert Browser().get(f"/classes/join/{group.code}22222222").status_code == 429
    yusuf = Browser()
    yusuf.post(group.join_url, {"name": "Yusuf"})
    assert (inside(yusuf, group), inside(come_back(code), group)) == ("Yusuf", "Zoë")


def test_replacing_the_code_stops_the_link(teacher, group):
    teacher.post(f"{group.url}code", {"code": group.code})
    assert "No class has that code" in Browser().get(group.join_url).text


def test_a_return_code_is_not_swallowed_by_an_account_that_was_left_signed_in(group):
    code, shared, home = join(group, "Zoë").learner.return_code, Browser(), Browser()
    shared.sign_up()
    home.sign_in()
    assert (inside(come_back(code, shared), group), shared.visitor.username) == ("Zoë", "")
    assert (inside(home, group), inside(come_back(code), group)) == (None, "Zoë")


@pytest.mark.parametrize("way", ["return code", "password"])
def test_borrowing_the_instructor_s_browser_does_not_hand_over_the_class(teacher, group, way):
    zoe = join(group, "Zoë")
    if way == "password":
        zoe.sign_up()
        refusal = teacher.sign_in()
    else:
        refusal = teacher.post("/account/return/", {"code": zoe.learner.return_code})
    assert "belongs to an instructor" in refusal.text and 'name="teaching"' in refusal.text
    assert [each.get(group.url).status_code for each in (teacher, zoe)] == [200, 404]


def test_an_instructor_can_take_their_classes_to_an_account_that_they_have(teacher, group):
    laptop = Browser()
    laptop.sign_up()
    teacher.sign_in(teaching="on")
    assert laptop.get(group.url).status_code == 200


def test_signing_in_leads_back_to_the_class_and_never_to_another_site(group):
    Browser().sign_up()

    def lands(asked):
        form = {"username": "ada", "password": PASSWORD}
        return Browser().post("/account/sign-in/", form, query_params={"next": asked}).url

    assert f"/account/sign-in/?next={group.join_url}" in Browser().get(group.join_url).text
    assert lands(group.join_url) == group.join_url
    elsewhere = ("//example.com", "https://example.com", "/\\example.com", "///example.com", "x")
    assert set(map(lands, elsewhere)) == {"/account/?done=in"}


def test_a_class_that_is_out_of_reach_says_how_to_get_in(group):
    for path in (group.url, f"{group.url}mine/", "/classes/unknown/"):
        answer = Browser().get(path)
        assert answer.status_code == 404
        assert "use your return code" in answer.text and group.name not in answer.text


def test_a_form_that_back_brings_up_again_can_make_a_second_class_or_invitation(teacher):
    names = ["Group A", "Group A", "Group B"]
    for name in names:
        assert create(teacher, key="a" * 16, name=name).name == name
        teacher.post("/classes/instructors/", {"token": "a" * 32, "name": name})
    assert models.Class.objects.count() == 2
    assert models.Appointment.objects.filter(learner=None).count() == 2


def test_a_lesson_that_has_left_the_course_is_not_counted(teacher, group):
    zoe = join(group, "Zoë")
    zoe.learner.progress.create(lesson_id="gone")
    models.Class.objects.update(lesson_ids=["gone"])
    assert "0 lessons" in teacher.get("/classes/").text
    assert "in the course now" in zoe.get(f"{group.url}mine/").text
    for page in ("", "questions/", "settings/", "progress.csv"):
        assert teacher.get(group.url + page).status_code == 200


def test_an_instructor_who_shows_how_to_join_has_no_return_code_to_give_away(teacher, group):
    assert inside(join(group, "Demo", teacher), group) == "Demo"
    assert teacher.learner.return_code == ""


def test_signing_in_names_whose_work_it_would_take(group):
    assert "as <strong><bdi>Zoë</bdi>" in join(group, "Zoë").get("/account/sign-in/").text
