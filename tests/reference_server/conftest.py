import httpx
import pytest

from reference_server import loopback
from tests.reference_server.wire import Caller


@pytest.fixture(scope="module")
async def base_url(anyio_backend):
    async with loopback.running() as url:
        yield url


@pytest.fixture(scope="module")
async def http(base_url):
    async with httpx.AsyncClient(base_url=base_url, trust_env=False, timeout=30) as client:
        yield client


@pytest.fixture
def connect(http):
    """Gives a new user of the named server."""
    return lambda server, token=None: Caller(http, server, token)
