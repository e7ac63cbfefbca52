"""Classes that few votes stand behind."""

import numpy as np
import pytest

from tests.bank import TOPICS, finish


def test_weak_classes_are_named_with_the_command_that_mends_them(bank):
    out = finish(bank).out
    assert "fraud is thin. Workers gave it to none" in out or "fraud is empty" in out
    assert f"crowdveil review {bank.file} --label fraud" in out
    assert "cards is" not in out
    assert "--label fraud" in (bank.run_dir / "report.html").read_text()


def test_a_class_with_only_its_name_gets_the_records_that_group_apart(done):
    assert [row["label"] for row in done.labels()] == [team for _, _, team in done.records]


def test_a_class_that_workers_split_over_is_disputed(bank):
    split = ["loans", "loans", "cards", "fraud"]
    result = finish(bank, lambda text, worker: split[worker] if "loan" in text else "cards", 4)
    assert "loans is disputed. Only 50% of the votes" in result.out


def test_the_question_finds_a_yes_that_no_published_text_has(bank):
    bank.set(task={"question": "Do they say that someone stole my money?", "labels": ["yes", "no"]})
    out = finish(bank, lambda text, worker: "no").out
    pairs = zip(bank.labels(), bank.records, strict=True)
    found = {text: team for row, (_, text, team) in pairs if row["label"] == "yes"}
    assert set(found.values()) == {"fraud"}
    assert {text for _, text, _ in bank.records if "stole" in text} <= set(found)
    assert "yes is thin. Workers gave it to none" in out


@pytest.mark.slow
def test_a_description_finds_a_class_that_no_published_text_has(blind_spot, done):
    def found():
        pairs = zip(done.labels(), done.records, strict=True)
        return np.mean([row["label"] == "fraud" for row, r in pairs if r[2] == "fraud"])

    before = found()
    done.set(task={"descriptions": {"fraud": "; ".join(TOPICS["fraud"])}})
    assert "Changed:" in done("run").out
    assert before < 0.4 < 0.6 < found()  # the name alone finds a few
