"""Wirelab used from some other folder. scripts/test-install points this at installed copies."""

import os
import re
import subprocess
import sys

import httpx

from tests.site import Site

installed = os.environ.get("WIRELAB_COMMAND")
COMMAND = [installed] if installed else [sys.executable, "-m", "wirelab"]


def run(folder, *arguments):
    return subprocess.run([*COMMAND, *arguments], cwd=folder, capture_output=True, text=True)


def test_it_serves_pages_with_all_that_they_refer_to(tmp_path):
    with Site(tmp_path / "data", command=COMMAND, cwd=tmp_path) as site:
        pages = ["/", "/lessons/why-mcp/", "/sandbox/", "/sandbox/rules/", "/sandbox/servers/demo/"]
        for path in pages:
            page = httpx.get(site.url + path, timeout=30).raise_for_status().text
            assets = re.findall(r'(?:src|href)="(/(?:static|course-files)/[^"]+)"', page)
            assert assets
            for asset in assets:
                assert httpx.get(site.url + asset).status_code == 200, asset
        ran = httpx.get(f"{site.url}/first-exchange/", timeout=30)
        assert "temperature_c" in ran.text


def test_an_instructor_s_first_lesson_passes_its_check(tmp_path):
    assert run(tmp_path, "newlesson", "My lesson", "--course", "mine").returncode == 0
    checked = run(tmp_path, "checkcourse", "mine", "--strict")
    assert checked.returncode == 0, checked.stdout


def test_a_stdio_server_is_probed_and_its_trace_linted_and_drawn(tmp_path):
    probed = run(tmp_path, "probe", "--save", "t.har", "--", *COMMAND, "refserver", "--stdio")
    assert probed.returncode == 0, probed.stdout + probed.stderr
    assert "(client)" in run(tmp_path, "lint", "t.har").stdout
    assert "data-arrow" in run(tmp_path, "diagram", "t.har").stdout
