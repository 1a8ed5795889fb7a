import pytest

from tests.classroom.school import create
from tests.learners.people import Browser, small_site  # noqa: F401


@pytest.fixture
def teacher():
    return Browser().own_site()


@pytest.fixture
def group(teacher):
    return create(teacher)
