import pytest
from hypothesis import settings

from tests.site import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """One running site, with the bundled course, for tests that leave it running."""
    with Site(tmp_path_factory.mktemp("site") / "data") as running:
        yield running
