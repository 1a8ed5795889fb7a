"""What people do with classes, through the site's own forms."""

import secrets

from classroom.models import Appointment, Class
from tests.learners.people import Browser


def create(teacher, lessons=("fruit", "errand"), key=None, name="Spring"):
    form = {"key": key or secrets.token_hex(8), "name": name, "lesson_ids": lessons}
    return Class.objects.get(key=teacher.post("/classes/new/", form).url.split("/")[2])


def join(group, name, browser=None):
    browser = browser or Browser()
    browser.answer = browser.post(f"/classes/join/{group.shown_code}", {"name": name})
    return browser


def invite(owner):
    owner.post("/classes/instructors/", {"token": secrets.token_hex(16), "name": "Priya"})
    return f"/classes/invitation/{Appointment.objects.latest('id').token}"


def appointed(owner):
    instructor = Browser()
    instructor.post(invite(owner))
    return instructor
