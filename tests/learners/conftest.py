from tests.learners.people import small_site  # noqa: F401
