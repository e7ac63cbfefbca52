import pytest

from crowdveil import Project
from tests.workspace import WordEncoder


@pytest.fixture
def ahead(project, monkeypatch):
    """For each call: the texts, their scope, and whether the crowd had its batch by then."""
    calls = []

    def encode_ahead(self, texts, *, scope, seconds):
        calls.append((list(texts), scope, bool(project.outbox())))
        return len(calls) > 1

    monkeypatch.setattr(WordEncoder, "encode_ahead", encode_ahead)
    monkeypatch.setattr("crowdveil.pipeline.WORTH_ENCODING_AHEAD", 0)
    return calls


def test_records_are_encoded_once_the_batch_is_out_and_between_looks(project, ahead, monkeypatch):
    project.set(labels={"transfer": True})
    monkeypatch.setattr("crowdveil.wait_for_votes.time.sleep", lambda _: project.vote())
    assert Project.open(project.file).run(wait=True).done
    assert ahead == [([text for _, text, _ in project.records], "private", True)] * 2


def test_a_job_without_a_classifier_encodes_nothing(project, ahead):
    assert (project("run").status, ahead) == (3, [])
