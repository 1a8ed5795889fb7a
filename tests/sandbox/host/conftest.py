import secrets

import pytest

from reference_server import loopback
from sandbox.host.host import Host
from sandbox.host.servers import bundled, typed
from sandbox.wire.trace import Trace
from tests.sandbox.host.support import Person, fake_http


@pytest.fixture(scope="module")
async def base_url():
    async with loopback.running() as url:
        yield url


@pytest.fixture
async def host():
    host = Host(Trace(), Person())
    yield host
    await host.aclose()


@pytest.fixture
def make(base_url):
    """Makes a bundled server, for a user that no other test shares."""
    suffix = secrets.token_hex(4)

    def make(name, transport="http", fault=None, user="alice"):
        user = f"{user}.{suffix}"
        return bundled(name, base_url=base_url, user=user, transport=transport, fault=fault)

    return make


@pytest.fixture(params=["http", "stdio"])
def transport(request):
    return request.param


@pytest.fixture
async def fake(host):
    """An HTTP server that the test scripts, known to the host as `fake`."""
    async with fake_http() as server:
        host.add(typed("fake", server.url))
        yield server
