from datetime import timedelta

import pytest
from django.utils import timezone

from lessons.views.live import Live
from tests.lessons.study.studying import study_course


@pytest.fixture(autouse=True)
def course(tmp_path, settings, db):
    settings.DATA_DIR = tmp_path
    settings.COURSE_DIR = study_course(tmp_path)
    return settings.COURSE_DIR


@pytest.fixture(autouse=True)
def no_recordings(monkeypatch):
    """Django's test client has no socket at which to reach servers. The browser tests do."""
    monkeypatch.setattr(Live, "awaited", lambda live, request, patience: live)
    monkeypatch.setattr("lessons.views.quiz.base_url", lambda request: "")


@pytest.fixture
def bank_file(course):
    return course / "9-exam/bank.md"


@pytest.fixture
def wait(monkeypatch):
    """Moves the server's clock on."""

    def wait(**time):
        before = timezone.now
        monkeypatch.setattr(timezone, "now", lambda: before() + timedelta(**time))

    return wait
