import io
import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from django.core.management import CommandError, call_command

from sandbox.wire.lint.samples.kit import request

CASES = Path(__file__).parents[2] / "cases" / "wire"


def run(*arguments):
    output, status = io.StringIO(), 0
    try:
        call_command(*map(str, arguments), stdout=output)
    except SystemExit as stop:
        status = stop.code
    except CommandError as error:
        return error.returncode, str(error)
    return status, output.getvalue()


def test_a_must_is_reported_with_its_line_and_exits_1():
    status, text = run("lint", CASES / "no-result-type.jsonl")
    assert status == 1
    assert text.startswith(f"{CASES / 'no-result-type.jsonl'}:2: must (server): ")
    assert text.endswith("Checked 2 messages: 1 must.\n")


def test_a_drawn_log_has_its_tokens_masked(tmp_path):
    log = tmp_path / "log.jsonl"
    log.write_text(request("resources/read", uri="a:?token=s3cr3t").text)
    _, svg = run("diagram", log)
    assert "token=masked-" in svg
    assert "s3cr3t" not in svg


def test_json_output_and_a_should_exits_0():
    status, text = run("lint", CASES / "space-in-tool-name.jsonl", "--format", "json")
    [finding] = json.loads(text)
    assert (status, finding["level"], finding["rule"]) == (0, "should", "tool-name")
    assert finding["spec"].endswith("/specification/2026-07-28/server/tools#tool-names")


def test_standard_input_is_read_and_cannot_drive_the_terminal(monkeypatch):
    log = "\x1b[2J\x9b\u202e\n".encode() + (CASES / "ok-id-zero.jsonl").read_bytes()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(log)))
    _, text = run("lint", "-")
    assert text.startswith("stdin:1: must")
    assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize("command", ["lint", "diagram"])
def test_an_unreadable_file_exits_2_with_the_cause(command, tmp_path):
    log = tmp_path / "log"
    assert run(command, log) == (2, f"{log}: No such file or directory.")
    log.touch()
    assert run(command, log) == (2, f"{log}: The log is empty.")


def arrows(svg):
    return sum("data-arrow" in node.attrib for node in ElementTree.fromstring(svg).iter())


def test_a_log_is_drawn():
    assert arrows(run("diagram", CASES / "ok-list-and-call.jsonl")[1]) == 4


def test_mermaid_is_drawn_or_its_mistake_located(tmp_path):
    source = tmp_path / "a.mmd"
    source.write_text("sequenceDiagram\n  A->>B: crème\n", encoding="utf-8-sig")
    svg = run("diagram", source)[1]
    assert arrows(svg) == 1
    assert "crème" in "".join(ElementTree.fromstring(svg).itertext())
    source.write_text("sequenceDiagram\n  nonsense\n")
    status, text = run("diagram", source)
    assert status == 2
    assert text.startswith(f"{source}:2: ")


def test_importing_the_linter_loads_nothing_slow():
    code = "import sys, sandbox.wire.lint; print({'pydantic', 'jsonschema'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
