"""The seeding of the tests reaches all that a job draws, and can be left out."""

import os
import random

import pytest

from dprewrite import noise
from tests.chance import add_seeded_noise, seeded
from tests.workspace import Workspace


@pytest.mark.slow
def test_a_seed_fixes_a_jobs_ids_texts_order_and_labels(project, monkeypatch):
    def run(folder, seed):
        monkeypatch.setenv("XDG_DATA_HOME", str(project.folder / folder / "user"))
        job = Workspace(project.folder / folder, project.cli).nearest(100)
        with seeded(seed):
            job.complete()
        return job.outbox(), job.labels()

    assert run("first", 1) == run("again", 1) != run("other", 2)


@pytest.mark.real_randomness
def test_a_marked_test_has_the_real_sources():
    assert random._urandom is os.urandom and noise._add_exactly is not add_seeded_noise
