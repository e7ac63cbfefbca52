import threading

import pytest

from crowdveil import Project, pipeline
from crowdveil.stage_context import view_job
from tests.workspace import WordEncoder


@pytest.fixture
def ahead(project, monkeypatch):
    """For each call: the texts, their scope, and whether the crowd had its batch by then."""
    calls = []

    def encode_ahead(self, texts, *, scope, seconds, stop=None):
        calls.append((list(texts), scope, bool(project.outbox())))
        return len(calls) > 1

    monkeypatch.setattr(WordEncoder, "encode_ahead", encode_ahead)
    monkeypatch.setattr("crowdveil.pipeline.WORTH_ENCODING_AHEAD", 0)
    return calls


def test_records_are_encoded_once_the_batch_is_out(project, ahead):
    assert project.set(labels={"transfer": True})("run").status == 3
    assert ahead == [([text for _, text, _ in project.records], "private", True)]


def test_later_runs_go_on_encoding_and_run_no_other_stage(project, ahead, monkeypatch):
    project.set(labels={"transfer": True})("run")
    monkeypatch.delattr("crowdveil.pipeline.advance")
    assert ([project("run").status for _ in range(2)], len(ahead)) == ([3, 3], 3)


def test_a_wait_loads_the_encoder_once(project, monkeypatch):
    encoders = []

    def encode_ahead(self, texts, *, scope, seconds, stop=None):
        encoders.append(self)
        if len(encoders) == 3:
            project.vote()
        return False

    monkeypatch.setattr(WordEncoder, "encode_ahead", encode_ahead)
    assert Project.open(project.set(labels={"transfer": True}).file).run(wait=True, poll=0.01).done
    assert encoders[0] is encoders[1] is encoders[2]


def test_the_looks_for_votes_do_not_wait_for_the_encoder(project, monkeypatch):
    """The encoding lasts until the votes have been looked for, and found, behind its back."""
    is_encoding, has_looked, collect = threading.Event(), threading.Event(), pipeline.collect

    def encode_ahead(self, texts, *, scope, seconds, stop=None):
        assert (list(texts), scope) == ([text for _, text, _ in project.records], "private")
        is_encoding.set()
        assert has_looked.wait(60)
        return True

    def look(job):
        if is_encoding.is_set():
            project.vote()
            has_looked.set()
        collect(job)

    monkeypatch.setattr(WordEncoder, "encode_ahead", encode_ahead)
    monkeypatch.setattr("crowdveil.pipeline.collect", look)
    for worth in (0, 10**9):
        monkeypatch.setattr("crowdveil.pipeline.WORTH_ENCODING_AHEAD", worth)
        is_encoding.clear(), has_looked.clear()
        project.set(labels={"transfer": True}, run_dir=f"run-{worth}")
        assert Project.open(project.file).run(wait=True, poll=0.01).done


def test_the_looks_keep_to_the_clock_however_long_the_run_took(project, monkeypatch):
    now, looks = [1007.0], []

    def sleep(seconds):
        looks.append(now[0] + seconds)
        now[0] = looks[-1] + 4
        if len(looks) == 3:
            project.vote()

    clock = type("Clock", (), {"monotonic": lambda: now[0], "sleep": sleep})
    monkeypatch.setattr("crowdveil.api.wait_for_votes.time", clock)
    assert Project.open(project.file).run(wait=True).done
    assert looks == [1020, 1050, 1080]


def test_a_rare_poll_makes_neither_ctrl_c_nor_other_commands_wait_long(project, monkeypatch):
    calls = []

    def encode_ahead(self, texts, *, scope, seconds, stop):
        calls.append((seconds, stop.wait(60)))

    def interrupt(futures, seconds):
        raise KeyboardInterrupt

    clock = type("Clock", (), {"monotonic": lambda: 0, "sleep": lambda seconds: None})
    monkeypatch.setattr("crowdveil.api.wait_for_votes.time", clock)
    monkeypatch.setattr("crowdveil.api.wait_for_votes.wait", interrupt)
    monkeypatch.setattr(WordEncoder, "encode_ahead", encode_ahead)
    with pytest.raises(KeyboardInterrupt):
        Project.open(project.set(labels={"transfer": True}).file).run(wait=True, poll=3600)
    assert calls == [(60, True)]


def test_a_job_without_a_classifier_encodes_nothing(project, ahead):
    assert (project("run").status, ahead) == (3, [])


@pytest.mark.parametrize(("language", "is_multilingual"), [("auto", False), ("de", True)])
def test_the_language_that_is_set_for_pii_chooses_the_encoder(project, language, is_multilingual):
    project("run")
    project.set(privacy={"pii": "default"}, pii={"language": language})
    with view_job(Project.open(project.file).settings) as job:
        assert ("multilingual" in job.encoder.name) == is_multilingual
