"""No change to the task or the data discards an answer of the owner's."""

import shutil

import pandas as pd
import pytest

import crowdveil
from tests.bank import TOPICS, answers, fill, finish, truth
from tests.workspace import read_csv

pytestmark = pytest.mark.slow


@pytest.fixture
def answered(bank):
    """A job that spent ε, with 10 answers in a check, 10 in a review and 5 in an unread sheet."""
    finish(bank.nearest().set(crowd={"max_texts": None}))
    job = crowdveil.Project.open(bank.file)
    job.check(10, ask=truth)
    job.review(10, ask=truth)
    fill(job.review(5).sheet)
    return bank


def owned(project):
    return sum(row["source"] == "owner" for row in project.labels())


@pytest.mark.parametrize(("labels", "count"), [([*TOPICS], 20), ([*TOPICS, "fees"], 25)])
def test_asking_again_keeps_the_answers_and_the_earlier_labels(answered, labels, count):
    before = answered.labels()
    answered("cancel")
    assert answered.set(task={"labels": labels})("run", "--ask-again").status == 3
    (archive,) = answered.run_dir.glob("earlier-*")
    assert read_csv(archive / "labels.csv") == before
    finish(answered)
    job = crowdveil.Project.open(answered.file)
    assert (owned(answered), job.check().left, job.review().answers) == (count, 0, 25)


@pytest.mark.parametrize(("choice", "kept"), [("keep", 25), ("set-aside", 0)])
def test_the_owner_says_whether_answers_hold_for_a_new_question(answered, choice, kept):
    answered("cancel")
    result = answered.set(task={"question": "Who should get it?"})("run", "--ask-again")
    assert (result.status, "--answers keep" in result.err, len(answers(answered))) == (2, True, 25)
    assert answered("run", "--answers", choice).status == 3
    finish(answered)
    assert owned(answered) == kept
    for saved in answered.run_dir.glob("old-sheets/*-set-aside.csv"):
        shutil.copy(saved, answered.run_dir / "review.csv")
    assert crowdveil.Project.open(answered.file).review().answers == 25


def test_a_new_label_reopens_only_the_answers_that_it_puts_in_doubt(bank):
    bank.set(task={"labels": ["cards", "loans", "other"]})
    finish(bank.nearest(), lambda text, worker: truth(text).replace("fraud", "other"))
    given = iter(["cards", "loans", "other", "?"])
    crowdveil.Project.open(bank.file).review(4, ask=lambda text: next(given))
    bank("cancel")
    assert bank.set(task={"labels": ["Cards", "fraud", "other"]})("run", "--ask-again").status == 2
    bank.set(task={"old_labels": {"loans": []}})("run", "--ask-again")
    (saved,) = bank.run_dir.glob("old-sheets/*")
    assert [row["label"] for row in read_csv(saved)] == ["loans", "other", "?"]
    assert list(answers(bank).values()) == ["Cards"]


@pytest.mark.parametrize(
    "spoil",
    [lambda rows: rows[:1], lambda rows: [(id, f"{text}!", gold) for id, text, gold in rows]],
    ids=["cut short", "edited"],
)
def test_answers_wait_for_their_texts_to_come_back(done, spoil):
    job, records = crowdveil.Project.open(done.file), done.records
    job.review(10, ask=truth)
    estimates, before = job.check(20, ask=truth).estimates, answers(done)
    done.write_records(spoil(records))
    assert "of your answers, until their texts" in finish(done).out
    done.write_records(records)
    finish(done)
    check = job.check()
    assert (answers(done), owned(done), check.left) == (before, len(before), 0)
    assert check.estimates["new_texts"] == estimates["new_texts"]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda rows: [(f"r{n}", *row[1:]) for n, row in enumerate(rows[3:])],
        lambda rows: [(id, f"{text}!", gold) for id, text, gold in rows],
    ],
    ids=["cut short and renumbered", "edited"],
)
def test_no_answer_takes_the_place_of_one_that_waits_for_its_text(project, spoil):
    job, records = crowdveil.Project.open(project.file), project.records[:6]
    project.write_records(records)
    project.complete()
    job.review(3, ask=lambda text: "yes")
    job.check(6, ask=lambda text: "yes")
    project.write_records(spoil(records))
    job.review(6, ask=lambda text: "no")
    job.check(6, ask=lambda text: "no")
    project.write_records(records)
    project.complete()
    assert answers(project) == {text: "yes" for _, text, _ in records}


def test_a_mistyped_label_takes_no_answer_with_it_even_before_there_are_votes(project):
    crowdveil.Project.open(project.file).add_labels(pd.DataFrame({"id": ["r0"], "label": ["no"]}))
    refused = project.set(data={"gold": None}, task={"labels": ["yes", "on"]})("run")
    assert (refused.status, "task.labels has lost no" in refused.err) == (2, True)
    project.set(task={"labels": ["yes", "no"]})("run")
    assert list(answers(project).values()) == ["no"]


def test_forget_erases_an_answer_that_waits_for_an_earlier_text(project):
    job = crowdveil.Project.open(project.file)
    project.write_records(project.records[:3])
    project.complete()
    job.review(3, ask=lambda text: "yes")
    project.write_records([("r0", "edited", "no"), *project.records[1:]])
    project.complete()
    job.forget(["r0"])
    with project.store() as store:
        assert {record.id for record in store.reviews.given()} == {"r1", "r2"}


def test_answers_follow_their_texts_when_ids_are_renumbered(done):
    job = crowdveil.Project.open(done.file)
    job.check(20, ask=truth)
    before = answers(done)
    waiting = fill(job.review(3).sheet)
    done.write_records((f"r{n}", *row[1:]) for n, row in enumerate(done.records, start=1))
    assert (job.check().left, job.review().left) == (0, 0)
    assert answers(done) == before | {row["text"]: row["label"] for row in waiting}


def test_an_answer_whose_record_is_away_is_saved_with_the_others(answered):
    answered.write_records(answered.records[:1])
    answered("run")
    answered("cancel")
    answered.set(task={"question": "Is it?"})("run", "--ask-again", "--answers", "set-aside")
    (saved,) = answered.run_dir.glob("old-sheets/*-set-aside.csv")
    assert len(read_csv(saved)) >= 20
