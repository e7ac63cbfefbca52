"""The owner labels a random sample, which measures the labels."""

import random

import numpy as np
import pytest

import crowdveil
from crowdveil.stages.owner_answers.check_sample_and_scores import draw_sample
from crowdveil.store.database import Store
from crowdveil.store.row_types import StoredRecord
from tests.bank import TOPICS, answers, fill, finish, tickets, truth
from tests.workspace import read_csv

pytestmark = pytest.mark.slow


def test_check_gives_each_class_and_learns_without_flattering(blind_spot, done):
    job = crowdveil.Project.open(done.file)
    check = job.check(60, ask=truth, accuracy=0.8)
    assert check.estimates["before"]["f1"] < 0.9 < check.estimates["after"]["f1"]
    assert list(check.classes.index) == list(TOPICS)
    assert check.classes["share"].sum() == pytest.approx(1)
    assert "macro-F1: " in repr(check) and "reach an accuracy of 0.8" in repr(check)
    cut = check.estimates["threshold"]
    assert (
        0
        < cut["covered"]
        <= sum(float(r["confidence"]) >= cut["confidence"] for r in done.labels())
    )


def test_answers_that_cannot_be_predicted_score_as_chance_however_they_were_given(done):
    job, rng = crowdveil.Project.open(done.file), random.Random(0)
    noise = {text: rng.choice(list(TOPICS)) for _, text, _ in done.records}
    job.review(120, ask=noise.get)
    found = job.check(90, ask=noise.get).estimates
    assert found["size"] == 90
    assert found["new_texts"]["accuracy"]["value"] < 0.55
    assert found["accuracy"] == {"value": 1, "low": 1, "high": 1}  # the owner gave every label


def test_the_sample_follows_the_records_that_came_later(done):
    job = crowdveil.Project.open(done.file)
    job.check(40, ask=truth)
    new = [(f"n{i}", f"{text} now", label) for i, (text, label) in enumerate(tickets(360, 5))]
    done.write_records([*done.records, *new])
    check = job.check(40)
    assert 15 <= check.left <= 40  # three quarters of the records are new
    rows = read_csv(check.sheet)
    assert len(rows) == 40
    assert sum(row["text"].endswith(" now") for row in rows[:10]) > 0
    assert sum(row["source"] == "owner" for row in done.labels()) == 40


def with_strangers(bank):
    """A fifth of the records fit no label. Returns the owner, who says so."""
    strangers = [(f"s{i}", f"the branch on street {i} is shut", "") for i in range(30)]
    bank.write_records([*bank.records, *strangers])
    finish(bank)
    return lambda text: "?" if "branch" in text else truth(text)


def test_records_that_the_owner_can_give_no_label_count_as_wrong(bank):
    owner = with_strangers(bank)
    check = crowdveil.Project.open(bank.file).check(120, ask=owner)
    found = check.estimates
    assert (check.left, found["size"], bank.accuracy() <= 0.8) == (0, 120, True)
    assert found["accuracy"]["value"] == pytest.approx(bank.accuracy(), abs=0.08)
    assert found["accuracy"]["high"] < 0.9 and "count as wrong" in repr(check)


def test_rows_that_were_passed_over_count_as_wrong_and_leave_the_check_unfinished(bank):
    owner, job = with_strangers(bank), crowdveil.Project.open(bank.file)
    fill(job.check(150).sheet, lambda text: owner(text).strip("?"))
    check = job.check()
    assert (check.left, check.estimates["accuracy"]["value"] < 0.85) == (30, True)
    assert repr(check).startswith("Not finished") and "not finished; 30" in bank("status").out


def test_a_class_that_the_sample_missed_is_unknown(done):
    check = crowdveil.Project.open(done.file).check(10, ask=lambda text: "cards")
    assert check.classes.loc[["loans", "fraud"], ["recall", "f1"]].isna().all(axis=None)
    assert "unknown" in next(line for line in repr(check).splitlines() if line.startswith("loans"))


def test_a_check_that_is_too_large_is_cut_to_its_first_records_and_loses_no_answer(done):
    job = crowdveil.Project.open(done.file)
    sheet = job.check(100).sheet
    fill(sheet, rows=slice(20))
    rows = fill(sheet, rows=slice(60, 65))
    check = job.check(20)
    assert (check.left, check.estimates["size"], read_csv(sheet)) == (0, 20, rows[:20])
    assert (job.check().left, len(answers(done))) == (0, 25)
    assert read_csv(job.check(100).sheet) == rows


def test_any_start_of_the_order_is_fair_after_records_have_come_twice(tmp_path):
    rng, ages = random.Random(0), []
    records = [StoredRecord(f"h{n}", f"d{n}", n, str(n), "text", None, None) for n in range(30)]
    with Store(tmp_path / "store.sqlite") as store, store.transaction():
        for _ in range(300):
            store.records.replace([])
            store.checks.redraw([], 6)
            for count, size in ((10, 6), (20, 6), (30, 2)):
                store.records.replace(records[:count])
                draw_sample(store, size, rng)
            ages += [int(record.id) // 10 for record in store.checks.sample()]
    assert np.bincount(ages) / 600 == pytest.approx([1 / 3] * 3, abs=0.05)
