"""A whole job in which a record has any number of labels."""

import io
import tomllib

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, roc_auc_score

import crowdveil
from corpus.label_syntax import Choices
from crowdveil.stages.rounds.extra_votes_on_close_texts import is_close
from tests.workspace import WordEncoder, make_messages, read_csv, write_csv

LABELS = ["refund", "broke", "lamp"]
CHOICES = Choices(LABELS, multiple=True)
TASK = {"question": "Which apply?", "labels": LABELS, "multiple": True}


def answer_for(text):
    return CHOICES.join(label for label in LABELS if label in text)


def as_typed(text, worker=0):
    return "; ".join(label.upper() for label in LABELS if label in text) or "None"


def never_ticks_lamp(text, worker):
    return answer_for(text.replace("lamp", ""))


def finish(project, answer=as_typed):
    while (result := project("run")).status == 3:
        project.vote(answer)
    assert result.status == 0, result.err
    return result


def fill(sheet, answer=as_typed):
    rows = [(row["key"], row["text"], answer(row["text"])) for row in read_csv(sheet)]
    write_csv(sheet, ["key", "text", "label"], rows)


@pytest.fixture
def tagged(project):
    texts = [text for text, _ in make_messages(60)]
    project.write_records((f"r{i}", text, as_typed(text)) for i, text in enumerate(texts))
    return project.set(task=TASK | {"target": None})


@pytest.fixture
def pooled(tagged):
    return tagged.set(
        data={"public": "public.csv"}, privacy={"rewriter": "proxy"}, crowd={"max_texts": 70}
    )


def found_and_true(project):
    found = [row["label"] for row in project.labels()]
    return CHOICES.ticks(found), CHOICES.ticks(answer_for(text) for _, text, _ in project.records)


def test_the_crowds_ticks_become_each_records_labels(tagged):
    assert "F1:        1.000" in finish(tagged).out
    expected = [answer_for(text) for _, text, _ in tagged.records]
    assert [row["label"] for row in tagged.labels()] == expected
    assert {"none", "broke;refund"} <= set(expected)


@pytest.mark.slow
def test_labels_transfer_from_a_pool(pooled):
    finish(pooled.set(labels={"probabilities": True}))
    found, true = found_and_true(pooled)
    assert f1_score(true, found, average="macro") > 0.95
    chances = pd.read_csv(pooled.run_dir / "probabilities.csv").iloc[:, 1:].to_numpy()
    assert chances[found].min() > 1 / 3
    assert chances[~found].max() < 0.5
    page = (pooled.run_dir / "report.html").read_text(encoding="utf-8")
    assert "None applies" in page
    assert "No label<" not in page
    assert "No record was given" not in page


def test_check_and_gold_measure_each_label(tagged):
    finish(tagged, never_ticks_lamp)
    _, true = found_and_true(tagged)
    lamps = true[:, 2].sum()
    with tagged.store() as store:
        assert store.results["scores"]["f1"] == pytest.approx(2 / 3)
    assert "“lamp” missed" in (tagged.run_dir / "report.html").read_text(encoding="utf-8")

    check = crowdveil.Project.open(tagged.file).check(
        60, ask=lambda text: [label for label in LABELS if label in text]
    )
    unaided = check.estimates["new_texts"]
    assert unaided["after"]["f1"] == pytest.approx(2 / 3)
    assert unaided["accuracy"]["value"] == pytest.approx(1 - lamps / 60)
    assert [row["sampled"] for row in unaided["classes"]] == list(true.sum(axis=0))
    assert f"Commonest mistakes: lamp missed ({lamps})." in repr(check)
    assert np.array_equal(*found_and_true(tagged))


@pytest.mark.slow
def test_a_review_teaches_a_label_that_the_crowd_missed(pooled):
    assert "lamp is" in finish(pooled, never_ticks_lamp).out
    assert pooled("review", "--size", 30, "--label", "lamp", "--sheet").status == 3
    fill(pooled.run_dir / "review.csv", lambda text: "refund;fees")
    refused = pooled("review", "--sheet")
    assert refused.status == 2
    assert 'any of refund, broke, lamp, joined by ";", or else "none"' in refused.err
    fill(pooled.run_dir / "review.csv")
    assert "Learnt:    30 answers" in pooled("review", "--sheet").out
    assert pooled("check", "--size", 15, "--sheet").status == 3
    fill(pooled.run_dir / "check.csv")
    assert "for a record's whole set of labels" in pooled("check", "--sheet").out

    later = [text for text, _ in make_messages(160)[60:]]
    added = [(f"n{i}", text, "") for i, text in enumerate(later)]
    pooled.write_records(pooled.records + added)
    finish(pooled.set(labels={"probabilities": True}))
    chances = pd.read_csv(pooled.run_dir / "probabilities.csv")["p_lamp"][60:]
    assert roc_auc_score(["lamp" in text for text in later], chances) > 0.8


def test_the_prompt_takes_numbers_names_and_none(tagged, monkeypatch):
    finish(tagged)
    typed = ["1 3", "lamp, 2", "9", "none 1", "none", "?", "q"]
    monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(typed) + "\n"))
    assert tagged("review", "--ask").status == 0
    with tagged.store() as store:
        given = [record.label for record in store.reviews.all()]
    assert given == ["lamp;refund", "broke;lamp", "none", "?"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"labels": {"method": "t1"}, "task": {"target": "lamp"}}, "t1"),
        ({"task": {"labels": ["refund", "None"]}}, 'remove the label "None"'),
        ({"task": {"examples": {"Hello": ["refund", "fees"]}}}, "examples names a label"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_sent(tagged, change, message):
    result = tagged.set(**change)("run")
    assert result.status == 2
    assert message in result.err
    assert not tagged.run_dir.exists()


def test_a_sweep_is_refused(tagged):
    result = tagged("sweep")
    assert result.status == 2
    assert "task.multiple" in result.err


def test_init_writes_a_task_with_several_labels(tagged, cli):
    options = ["init", tagged.folder / "private.csv", "-o", tagged.folder / "new.toml"]
    assert cli(*options, "--multiple").status == 2
    assert cli(*options, "--multiple", "--labels", "a,b", "--question", "Which?").status == 0
    task = tomllib.loads((tagged.folder / "new.toml").read_text(encoding="utf-8"))["task"]
    assert task == {
        "question": "Which?",
        "labels": ["a", "b"],
        "multiple": True,
        "descriptions": {},
    }


def test_a_text_is_close_if_some_one_label_is():
    assert is_close(["lamp", "lamp;refund", "lamp"], CHOICES)
    assert not is_close(["lamp;broke", "lamp;refund", "lamp", "none"], CHOICES)
    assert not is_close(["lamp"], CHOICES)


@pytest.mark.slow
def test_exported_models_give_several_labels(pooled, tmp_path, monkeypatch):
    monkeypatch.setattr("crowdveil.exported_model.predict_files_and_frames.Encoder", WordEncoder)
    finish(pooled)
    job, texts = crowdveil.Project.open(pooled.file), [text for _, text, _ in pooled.records]
    own, shareable = (
        list(crowdveil.load_model(folder).predict(texts)["label"])
        for folder in (job.export(tmp_path / "own"), job.export(tmp_path / "open", shareable=True))
    )
    assert own == [row["label"] for row in pooled.labels()]
    assert f1_score(found_and_true(pooled)[1], CHOICES.ticks(shareable), average="macro") > 0.8
