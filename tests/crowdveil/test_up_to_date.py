"""A run with nothing due skips the stages, and any change makes it run them."""

import pytest

from crowdveil import pipeline


@pytest.fixture
def runs_stages(project, monkeypatch):
    """Runs the project, and says whether that went through the stages."""
    calls, advance = [], pipeline.advance
    monkeypatch.setattr(
        pipeline, "advance", lambda job, **options: calls.append(job) or advance(job, **options)
    )

    def run(status):
        calls.clear()
        assert project("run").status == status
        return bool(calls)

    return run


def test_an_idle_run_keeps_its_exit_status(project, runs_stages):
    assert (runs_stages(3), runs_stages(3)) == (True, False)
    project.vote()
    assert (runs_stages(0), runs_stages(0)) == (True, False)


def change_gold(project):
    project.write_records((id, text, "no") for id, text, _ in project.records)


def change_votes(project):
    (votes,) = project.run_dir.glob("inbox/*")
    votes.write_text(votes.read_text().replace(",yes", ",no", 1))


CHANGES = {
    "records": change_gold,
    "votes": change_votes,
    "settings": lambda project: project.set(labels={"method": "mv"}),
    "public texts": lambda project: (project.folder / "public.csv").write_text("text\nhello\n"),
    "labels": lambda project: (project.run_dir / "labels.csv").unlink(),
    "report": lambda project: (project.run_dir / "report.html").write_text(""),
    "forget": lambda project: project("forget", "r1"),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.slow
def test_a_change_is_noticed(project, runs_stages, change):
    project.set(data={"public": "public.csv"}).complete()
    CHANGES[change](project)
    assert (runs_stages(0), runs_stages(0)) == (True, False)
    assert project.labels() and (project.run_dir / "report.html").read_text()


def test_a_record_forgotten_in_another_run_is_noticed(project):
    project.complete()
    assert project.set(run_dir="other")("forget", "r1").status == 0
    assert project.set(run_dir="run")("run").status == 0
    assert "r1" not in [row["id"] for row in project.labels()]
