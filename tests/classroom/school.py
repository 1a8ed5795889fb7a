"""What people do with classes, through the site's own forms."""

import secrets

from classroom.models import Class
from tests.learners.people import Browser


def create(teacher, lessons=("fruit", "errand"), key=None):
    key = key or secrets.token_hex(8)
    teacher.post("/classes/new/", {"key": key, "name": "Spring", "lesson_ids": lessons})
    return Class.objects.get(key=key)


def join(group, name, browser=None):
    browser = browser or Browser()
    browser.answer = browser.post(f"/classes/join/{group.shown_code}", {"name": name})
    return browser


def invite(owner):
    token = secrets.token_hex(16)
    owner.post("/classes/instructors/", {"token": token, "name": "Priya"})
    return f"/classes/invitation/{token}"


def appointed(owner):
    instructor = Browser()
    instructor.post(invite(owner))
    return instructor
