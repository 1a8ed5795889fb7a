"""Every route, for every role."""

import pytest
from django.urls import resolve

from classroom.models import Appointment, Class, Member
from classroom.urls import urlpatterns
from lessons.course import library
from lessons.missions.models import trace_key
from tests.classroom.school import appointed, create, invite, join
from tests.learners.people import TOKEN, Browser, secret_trace

ROLES = ("stranger", "member", "classmate", "colleague", "owner", "instructor")
TEACHERS = ("colleague", "owner", "instructor")

#: Who is let in. Everyone else gets a 403 or a 404.
PAGES = {
    "": ROLES,
    "join/": ROLES,
    "join/{code}": ROLES,
    "invitation/{token}": ROLES,
    "new/": TEACHERS,
    "instructors/": ["owner"],
    "{key}/": ["instructor"],
    "{key}/progress.csv": ["instructor"],
    "{key}/questions/": ["instructor"],
    "{key}/questions.csv": ["instructor"],
    "{key}/settings/": ["instructor"],
    "{key}/learners/{id}/": ["instructor"],
    "{key}/learners/{id}/greet/": ["instructor"],
    "{key}/learners/{id}/greet/trace.har": ["instructor"],
    "{key}/mine/": ["member", "classmate"],
}
#: Whose request changes anything.
ACTIONS = {
    "new/": TEACHERS,
    "instructors/": ["owner"],
    "instructors/{appointment}/withdraw": ["owner"],
    "{key}/settings/": ["instructor"],
    "{key}/code": ["instructor"],
    "{key}/delete": ["instructor"],
    "{key}/learners/{id}/remove": ["instructor"],
    "{key}/leave": ["member", "classmate"],
}


@pytest.fixture
def school():
    owner = Browser().own_site()
    instructor, colleague = appointed(owner), appointed(owner)
    group = create(instructor)
    member, classmate = join(group, "Zoë"), join(group, "Yusuf")
    key = trace_key(library.current().missions["greet"][1], 1)
    secret_trace(member.learner, key)
    member.learner.missions.create(mission_id="greet", unmet="Call greet", trace_key=key)
    places = {
        "key": group.key,
        "code": group.code,
        "id": group.members.get(name="Zoë").id,
        "token": invite(owner).rpartition("/")[2],
        "appointment": instructor.learner.appointment.id,
    }
    people = (Browser(), member, classmate, colleague, owner, instructor)
    return dict(zip(ROLES, people, strict=True)), places


def address(path, places):
    return "/classes/" + path.format(**places)


def test_every_route_is_listed_here(school):
    routes = {resolve(address(path, school[1])).route for path in PAGES | ACTIONS}
    assert routes == {f"classes/{each.pattern}" for each in urlpatterns}


def test_each_page_opens_for_its_roles_and_shows_no_secret(school):
    people, places = school
    secrets = TOKEN, people["member"].learner.id, people["member"].learner.return_code
    for path, allowed in PAGES.items():
        for role, browser in people.items():
            answer = browser.get(address(path, places), follow=True)
            assert answer.status_code in ((200,) if role in allowed else (403, 404)), (path, role)
            assert role == "member" or not any(each in answer.text for each in secrets)
            assert role in ("member", "instructor") or "Zoë" not in answer.text, (path, role)


def state():
    return [list(model.objects.values()) for model in (Appointment, Class, Member)]


@pytest.mark.parametrize("path", ACTIONS)
def test_each_action_works_for_its_roles_and_only_once(school, path):
    people, places = school
    for number, (role, browser) in enumerate(people.items()):
        form = {"key": f"{number}" * 16, "token": f"{number}" * 32, "name": "Autumn"}
        form |= {"lesson_ids": "plain", "code": places["code"]}
        before = state()
        browser.get(address(path, places), form)
        assert state() == before
        browser.post(address(path, places), form)
        after = state()
        assert (after != before) == (role in ACTIONS[path]), role
        browser.post(address(path, places), form)
        assert state() == after


def test_an_instructor_cannot_reach_past_their_class_or_its_lessons(school):
    people, places = school
    own = create(people["colleague"])
    for path in ("", "greet/", "greet/trace.har"):
        answer = people["colleague"].get(f"{own.url}learners/{places['id']}/{path}")
        assert answer.status_code == 404
    people["colleague"].post(f"{own.url}learners/{places['id']}/remove")
    assert Member.objects.count() == 2
    Class.objects.update(lesson_ids=["fruit"])
    trace = address("{key}/learners/{id}/greet/", places)
    assert people["instructor"].get(trace).status_code == 404


def test_an_invitation_works_once_and_can_be_withdrawn(teacher):
    link, first, second = invite(teacher), Browser(), Browser()
    second.get(link)
    teacher.post(link)
    assert [each.post(link).status_code for each in (first, first, second)] == [302, 302, 404]
    group = create(first)
    teacher.post(f"/classes/instructors/{first.learner.appointment.id}/withdraw")
    assert first.get(group.url).status_code == 404
    assert join(group, "Zoë").answer.status_code == 400


def test_classes_follow_their_instructor_s_account(teacher, group):
    teacher.sign_up()
    laptop = Browser()
    laptop.sign_in()
    assert laptop.get(group.url).status_code == 200
    assert laptop.get("/classes/instructors/").status_code == 403
