from datetime import timedelta

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.utils import timezone

from learners import expiry, limits
from learners.identity import COOKIE
from learners.models import KEPT_FOR, Device, Learner
from lessons.models import Progress
from tests.learners.people import PASSWORD, Browser


def worked(browser, lesson="fruit"):
    Progress.objects.create(learner=browser.learner, lesson_id=lesson, learned=timezone.now())
    return browser


def lessons(browser):
    return {row["lesson_id"] for row in browser.get("/account/export.json").json()["lessons begun"]}


def test_reading_creates_no_rows():
    reader = Browser()
    pages = ["", "sign-in/", "new/", "return/", "delete/", "export.json"]
    for path in ["/classes/", *(f"/account/{page}" for page in pages)]:
        assert reader.get(path).status_code == 200
    expiry.sweep()
    ours = [
        each for each in apps.get_models() if each.__name__ not in ("Permission", "ContentType")
    ]
    assert not any(model.objects.exists() for model in ours)


def test_an_account_carries_work_between_browsers_and_the_old_cookie_keeps_none():
    laptop, phone = worked(Browser()), worked(Browser(), "plain")
    before = laptop.copy()
    laptop.sign_up()
    phone.sign_in("Ada")
    assert lessons(laptop) == lessons(phone) == {"fruit", "plain"}
    assert lessons(before) == set()
    assert phone.get("/lessons/plain/").text.count('aria-label="Learned:"') >= 2


def test_a_signed_in_reader_costs_one_more_query_and_shares_no_name(django_assert_num_queries):
    ada = Browser()
    ada.sign_up("lovelace")
    with django_assert_num_queries(2):
        page = ada.get("/lessons/fruit/")
    assert "lovelace" not in page.text
    assert "no-store" in page["Cache-Control"]


def test_a_repeated_sign_up_or_sign_in_counts_once():
    first = worked(Browser())
    second, third = first.copy(), first.copy()
    answers = first.sign_up(), second.sign_up(), third.sign_in()
    assert [answer.status_code for answer in answers] == [302] * 3
    assert User.objects.count() == Learner.objects.count() == Progress.objects.count() == 1
    assert lessons(second) == lessons(third) == {"fruit"}


@pytest.mark.parametrize(
    ("username", "password", "why"),
    [
        ("ADA", "another-good-one", "is taken"),
        ("bob", "short", "too short"),
        ("bob", "password123", "too common"),
        ("bob", "83749201756", "entirely numeric"),
        ("robertson", "robertson1", "too similar"),
        ("b o b", PASSWORD, "valid username"),
        ("bob\0", PASSWORD, "Null characters"),
    ],
)
def test_a_bad_name_or_password_is_refused(username, password, why):
    Browser().sign_up()
    answer = Browser().sign_up(username, password)
    assert (answer.status_code, User.objects.count()) == (400, 1)
    assert why in answer.text


def test_guessing_is_stopped_on_every_form_but_classmates_still_get_in(monkeypatch):
    monkeypatch.setattr(limits, "PASSWORDS_AN_ADDRESS", 15)
    for name in ("ada", "bob"):
        Browser().sign_up(name)
    guesses = [Browser().sign_in("ada", f"guess-{n}").status_code for n in range(20)]
    assert guesses == [400] * 10 + [429] * 10
    assert Browser().sign_in("ADA").status_code == 429
    assert Browser().sign_up("ada").status_code == 400
    assert [Browser().sign_in("bob").status_code for _ in range(20)] == [302] * 20
    assert [Browser().sign_in("eve", "guess").status_code for _ in range(2)] == [400, 429]


def test_signing_out_voids_a_copied_cookie_and_spares_other_browsers():
    shared, home = worked(Browser()), Browser()
    shared.sign_up()
    home.sign_in()
    copied = shared.copy()
    shared.post("/account/sign-out")
    assert shared.cookies[COOKIE].value != copied.cookies[COOKIE].value
    assert lessons(shared) == lessons(copied) == set()
    assert lessons(home) == {"fruit"}


def test_signing_out_never_strands_work_that_has_no_way_back():
    ada = worked(Browser())
    ada.post("/account/sign-out")
    assert lessons(ada) == {"fruit"}


def test_changing_the_password_signs_out_everyone_else():
    ada, other = worked(Browser()), Browser()
    ada.sign_up()
    other.sign_in()
    copied, new = ada.copy(), {"new_password1": "a-fresh-one!", "new_password2": "a-fresh-one!"}
    assert ada.post("/account/password/", new | {"old_password": "wrong"}).status_code == 400
    assert ada.post("/account/password/", new | {"old_password": PASSWORD}).status_code == 302
    assert [lessons(each) for each in (ada, other, copied)] == [{"fruit"}, set(), set()]
    assert Browser().sign_in().status_code == 400
    assert Browser().sign_in(password="a-fresh-one!").status_code == 302


def test_an_operator_s_reset_signs_out_every_browser():
    ada = Browser()
    ada.sign_up()
    user = User.objects.get()
    user.set_password("set-by-the-operator")
    user.save()
    assert not ada.visitor.sign_in


def is_owner(browser):
    on_pages = Progress.objects.standing(browser.visitor).owner
    assert on_pages == Learner.objects.is_owner(browser.visitor)
    return on_pages


def test_a_superuser_is_the_owner_only_while_signed_in():
    User.objects.create_superuser("root", password=PASSWORD)
    root = Browser()
    root.sign_in("root")
    assert is_owner(root)
    root.post("/account/sign-out")
    assert not is_owner(root)


@pytest.mark.parametrize("link_first", [True, False])
def test_the_owner_link_stays_with_its_browser_and_not_the_account(link_first):
    here, elsewhere = Browser(), Browser()
    for step in (here.own_site, here.sign_up)[:: 1 if link_first else -1]:
        step()
    elsewhere.sign_in()
    assert (is_owner(here), is_owner(elsewhere)) == (True, False)


def test_a_return_code_does_not_carry_ownership():
    owner, other = worked(Browser().own_site()), Browser()
    owner.learner.ensure_return_code()
    other.post("/account/return/", {"code": owner.learner.return_code})
    assert (lessons(other), is_owner(other), is_owner(owner)) == ({"fruit"}, False, True)


def test_deleting_an_account_needs_its_password():
    ada = worked(Browser())
    ada.sign_up()
    assert ada.post("/account/delete/", {"password": "wrong"}).status_code == 400
    assert lessons(ada) == {"fruit"}
    ada.post("/account/delete/", {"password": PASSWORD})
    assert not any(model.objects.exists() for model in (User, Learner, Device, Progress))


def test_only_abandoned_anonymous_work_expires():
    gone, recent, reader, member, owner = (worked(Browser()) for _ in range(5))
    member.sign_up()
    owner.own_site()
    expiry.record_visits()
    for model in (Learner, Device):
        model.objects.update(seen=timezone.now() - KEPT_FOR - timedelta(hours=1))
    Learner.objects.filter(id=recent.visitor.id).update(seen=timezone.now() - timedelta(days=179))
    reader.get("/lessons/plain/")
    expiry.sweep()
    assert [bool(lessons(each)) for each in (gone, recent, reader, owner)] == [False] + [True] * 3
    assert not member.visitor.sign_in
    member.sign_in()
    assert lessons(member) == {"fruit"}
