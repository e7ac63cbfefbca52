"""Run folders as released versions left them. Never rewrite these fixtures: migrate instead."""

import shutil
from pathlib import Path

import pytest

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
