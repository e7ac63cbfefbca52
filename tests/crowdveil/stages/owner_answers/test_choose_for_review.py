"""The owner answers the records that the model learns most from."""

import shutil

import pytest

import crowdveil
from tests.bank import TOPICS, fill, finish, tickets, truth
from tests.workspace import read_csv

pytestmark = pytest.mark.slow


def test_a_review_in_a_sheet_mends_a_class_and_publishes_nothing(done):
    published, before = done.outbox(), [row["label"] for row in done.labels()]
    sheet = done.run_dir / "review.csv"
    assert done("review", "--sheet", "--size", 30).status == 3
    first = read_csv(sheet)
    assert (list(first[0]), {row["label"] for row in first}) == (["key", "text", "label"], {""})
    assert (done("review", "--sheet").status, read_csv(sheet)) == (3, first)
    fill(sheet)
    result = done("review", "--sheet")
    changed = sum(old != row["label"] for old, row in zip(before, done.labels(), strict=True))
    assert (result.status, f"Changed:   {changed} of" in result.out) == (0, True)
    assert done.accuracy() > 0.95
    assert sum(row["source"] == "owner" for row in done.labels()) == 30
    assert done("review", "--sheet").status == 3
    second = read_csv(sheet)
    assert len(second) == 50
    assert not {row["key"] for row in first} & {row["key"] for row in second}
    assert (done("run").status, done.outbox()) == (0, published)


def test_answers_do_not_steer_the_next_round(bank, tmp_path_factory):
    bank.set(crowd={"max_texts": 50})
    bank("run")
    bank.vote(lambda text, worker: truth(text))
    bank("run", "--finish")
    twin = tmp_path_factory.mktemp("twin") / "copy"
    shutil.copytree(bank.folder, twin)
    crowdveil.Project.open(bank.file).review(40, ask=lambda text: "fraud")
    batches = []
    for folder in (bank.folder, twin):
        assert not crowdveil.Project.open(folder / "project.toml").run(resume=True).done
        batches.append(read_csv(max(folder.glob("run/outbox/*.csv"))))
    assert batches[0] == batches[1]


def test_a_label_aims_the_review(blind_spot, bank):
    """The crowd saw neither class. A review that ignored its aim could not be mostly of both."""
    fees = ["why this monthly fee", "waive that overdraft fee", "your fee is too high"]
    teams = dict(tickets(240, 1, TOPICS | {"fees": fees}))
    bank.write_records((f"r{i}", *pair) for i, pair in enumerate(teams.items()))
    descriptions = {"fraud": "A thief stole, or scammed", "fees": "A fee"}
    finish(bank.set(task={"labels": [*TOPICS, "fees"], "descriptions": descriptions}))
    for label in descriptions:
        bank("review", "--sheet", "--size", 8, "--label", label.upper())
        asked = [teams[row["text"]] for row in read_csv(bank.run_dir / "review.csv")]
        assert asked.count(label) > len(asked) / 2
    refused = bank("review", "--label", "theft")
    assert (refused.status, "cards, loans, fraud" in refused.err) == (2, True)


def test_the_prompt_keeps_each_answer_and_never_repeats_a_skipped_record(done, monkeypatch):
    answers = iter(["3", "?", "nonsense", "Loans", "q"])
    monkeypatch.setattr("click.prompt", lambda text: next(answers))
    result = done("review", "--ask")
    assert (result.status, "Learnt:    2 answers" in result.out) == (0, True)
    with done.store() as store:
        assert [record.label for record in store.reviews.all()] == ["fraud", "?", "loans"]
    done("review", "--sheet", "--size", 500)
    assert len(read_csv(done.run_dir / "review.csv")) == 117
