"""A running site is backed up with the commands in docs/deploy.md, and restored elsewhere."""

import os
import re
import subprocess
from pathlib import Path

from tests.lessons.missions import stored
from tests.lessons.samples import sample_course
from tests.services import PostgreSQL, program
from tests.site import ROOT, Site
from tests.wirelab.visiting import Visitor

SECTION = (ROOT / "docs/deploy.md").read_text(encoding="utf-8").partition("## Backup")[2]
SQLITE, DUMP, RESTORE = re.findall(r"(?s)```sh\n(.*?)```", SECTION)


def run(script, tool, site, backups):
    script = script.replace("/var/lib/wirelab", str(site.data_dir)).replace(
        "/backups", str(backups)
    )
    path = {"PATH": f"{Path(program(tool)).parent}:{os.environ['PATH']}"}
    backups.mkdir(exist_ok=True)
    subprocess.run(["sh", "-ec", script], env=os.environ | site.env | path, check=True)


def busy_learner(site):
    learner = Visitor(site)
    learner.answer()
    with learner.sandbox():
        learner.list_tools()
    stored.eventually(lambda: learner.sent("tools/list"))
    return learner


def test_sqlite(tmp_path):
    course, backups = ("--course", sample_course(tmp_path)), tmp_path / "restored"
    with Site(tmp_path / "data", *course) as site:
        learner = busy_learner(site)
        paper = learner.paper()
        run(SQLITE, "sqlite3", site, backups)
    with Site(backups, *course) as restored:
        assert learner.on(restored).has_answered
        assert learner.sent("tools/list")
        assert learner.paper() == paper  # It is sealed with the secret key.


def test_postgresql(tmp_path):
    course, backups = ("--course", sample_course(tmp_path)), tmp_path / "restored"
    with PostgreSQL() as postgresql:
        site, restored = (
            Site(folder, *course, env={"DATABASE_URL": postgresql.new_database()})
            for folder in (tmp_path / "data", backups)
        )
        with site:
            learner = busy_learner(site)
            paper = learner.paper()
            run(DUMP, "pg_dump", site, backups)
        run(RESTORE, "pg_restore", restored, backups)
        with restored:
            assert learner.on(restored).has_answered
            assert learner.sent("tools/list")
            assert learner.paper() == paper
