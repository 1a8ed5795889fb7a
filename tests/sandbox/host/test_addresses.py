import pytest

from sandbox.addresses import own_url


@pytest.mark.parametrize(
    ("host", "url"),
    [
        ("127.0.0.1", "http://127.0.0.1:80"),
        ("::1", "http://[::1]:80"),
        ("::ffff:127.0.0.1", "http://127.0.0.1:80"),
    ],
)
def test_only_an_ipv6_address_goes_in_brackets(host, url):
    assert own_url({"server": (host, 80)}) == url
