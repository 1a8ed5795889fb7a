"""A course of files as people really save them, served and held to its `expected.json`."""

import json
import re

import httpx
import pytest

from tests.lessons.course.writing import CASES
from tests.site import Site

EXPECTED = json.loads((CASES / "course/expected.json").read_bytes())


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        Site(tmp_path_factory.mktemp("cases") / "data", "--course", CASES / "course") as site,
        httpx.Client(base_url=site.url, trust_env=False, timeout=30) as client,
    ):
        yield client


@pytest.mark.parametrize("path", EXPECTED)
def test_the_page_is_as_expected_and_its_images_load(client, path):
    main = re.search(r"(?s)<main.*</main>", client.get(path).raise_for_status().text)[0]
    assert [wanted for wanted in EXPECTED[path]["matches"] if not re.search(wanted, main)] == []
    assert [unwanted for unwanted in EXPECTED[path]["never"] if re.search(unwanted, main)] == []
    for source in re.findall(r'<img[^>]* src="([^"]*)"', main):
        assert client.get(source).headers["Content-Type"].startswith("image/")
