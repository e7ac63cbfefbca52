"""Kill a run, or fill its disk, and run again: no vote is lost and no noise is drawn twice."""

import errno
import os
import random
import resource
import shutil
import signal
import sys

import pytest

from crowdveil import pipeline
from crowdveil.settings.load import load_settings
from crowdveil.stage_context import open_job
from crowdveil.store.ledger.database import Ledger

pytestmark = [
    pytest.mark.slow,
    # A fork of a seeded process would draw what its parent draws next, and so hide a second draw.
    pytest.mark.real_randomness,
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]


def in_child(project, prepare):
    """Advance in a forked process. `prepare` sets its fault up, and may return a `step`."""
    settings = load_settings(project.file)
    if (pid := os.fork()) == 0:
        status = 1
        signal.alarm(120)  # a lock that another thread held at the fork must not hang the tests
        try:
            step = prepare() or pipeline.call
            with open_job(settings) as job:
                pipeline.advance(job, step)
            status = 0
        finally:
            os._exit(status)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def after_stages(count):
    left = iter(range(count, -1, -1))

    def step(stage, job):
        result = stage(job)
        if next(left) == 0:
            die()
        return result

    return lambda: step


def after_calls(count):
    """Die on the way into the count-th call from our code into SQLite or the file system."""
    left = iter(range(count, -1, -1))
    writes = {"execute", "executemany", "__exit__", "fsync", "replace", "write"}

    def profile(frame, event, function):
        ours = frame.f_globals.get("__name__", "").startswith(("flows", "crowd", "corpus"))
        if event == "c_call" and ours and function.__name__ in writes and next(left) == 0:
            die()

    return lambda: sys.setprofile(profile)


def drawn(project):
    """The ids of the stored draws, paid for or not."""
    with project.store() as store:
        return [release.id for release in store.releases.all()]


def survives(project, fault):
    """Meet the fault while publishing and again while collecting; say whether it ever struck."""
    struck = in_child(project, fault) != 0
    stored, seen = drawn(project), project.outbox()
    assert stored or project.charges() == 0, "charged for a draw that was not kept"
    assert project.charges() == 1 or not seen, "shown before it was charged"
    assert project("run").status == 3
    assert stored in ([], drawn(project)) and seen in ([], project.outbox())
    project.vote()
    struck |= in_child(project, fault) != 0
    assert project("run").status == 0
    with project.store() as store:
        assert len(store.votes.all()) == 3 * len(project.records)
    assert (len(project.outbox()), len(project.labels())) == (len(project.records),) * 2
    assert project.charges() == 1
    shutil.rmtree(project.run_dir)
    (project.folder / "crowdveil-ledger.sqlite").unlink()
    return struck


@pytest.fixture
def small(project):
    project.write_records(project.records[:4])
    project.nearest().set(labels={"transfer": False, "method": "mv"})
    assert not survives(project, lambda: None)  # which also imports all that a child will need
    return project


def test_a_kill_at_every_stage_boundary(small):
    boundary = 0
    while survives(small, after_stages(boundary)):
        boundary += 1
    assert boundary >= 10


def test_a_kill_at_random_points(small):
    rng, point, kills = random.Random(0), 0, 0
    while survives(small, after_calls(point)):
        point, kills = point + rng.randint(1, 30), kills + 1
    assert kills >= 15


def test_a_kill_between_the_charge_and_its_receipt(small):
    charge = Ledger.charge

    def fault():
        Ledger.charge = lambda *args, **kwargs: (charge(*args, **kwargs), die())

    assert survives(small, fault)


@pytest.mark.parametrize("room", [0, 20_000, 70_000, 90_000, 100_000])
def test_files_that_cannot_grow(small, room):
    """A limit on file size fails a write part-way, as a full disk does."""

    def fill():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    assert survives(small, fill)


def test_a_full_disk_is_named_and_leaves_the_old_labels_whole(project, monkeypatch):
    project.complete()
    labels = project.labels()

    def full(descriptor):
        raise OSError(errno.ENOSPC, "full")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        project.write_records(project.records[:5])
        result = project("run")
    assert (result.status, "labels.csv cannot be written" in result.err) == (2, True)
    assert (project.labels(), list(project.run_dir.glob("*.part"))) == (labels, [])
    assert (project("run").status, len(project.labels())) == (0, 5)
