"""Run folders as released versions left them. Never rewrite these fixtures: migrate instead."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.workspace import write_csv

FIXTURES = sorted(Path(__file__).parent.glob("formats/*"))


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)
def test_a_stored_run_opens_whole(project, fixture):
    """Eight records rewritten by `nearest` and voted on, one of which was then forgotten."""
    shutil.copytree(fixture, project.folder, dirs_exist_ok=True)
    assert "24 votes from 3 workers" in project("status").out
    result = project("run")
    assert (result.status, "local ε = 30" in result.out) == (0, True)
    assert (project.outbox(), project.charges()) == ([], 1)
    labels = " ".join(f"{row['id']}={row['label']}" for row in project.labels())
    assert labels == "r1=yes r2=no r3=yes r4=no r5=yes r6=no r7=yes"
    project.file.write_text(f'run_dir = "second"\n{project.file.read_text()}')
    assert "7 of 7 records would reach ε = 60" in project("run").err


def test_the_answers_of_a_format_1_run_are_kept_and_its_sheet_is_read(project):
    shutil.copytree(FIXTURES[0], project.folder, dirs_exist_ok=True)
    with closing(sqlite3.connect(project.run_dir / "store.sqlite")) as db, db:
        assert db.execute("PRAGMA user_version").fetchone() == (1,)
        rows = db.execute("SELECT handle, digest, text FROM records ORDER BY position").fetchall()
        db.execute("INSERT INTO checks VALUES (?, ?, 'no')", rows[0][:2])
        db.execute("INSERT INTO checks VALUES (?, ?, NULL)", rows[1][:2])
    sheet = [(f"k{rows[1][0][:12]}", rows[1][2], "yes")]
    write_csv(project.run_dir / "check.csv", ["key", "text", "label"], sheet)
    result = project("check", "--size", 2)
    assert (result.status, "on 2 records" in result.out) == (0, True)
    assert [(r["label"], r["source"]) for r in project.labels()[:2]] == [
        ("no", "owner"),
        ("yes", "owner"),
    ]
