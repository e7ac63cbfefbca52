"""Labels that stay put, and their probabilities."""

import pandas as pd
import pytest

import crowdveil
from corpus import write_rows
from tests.bank import fill, finish, tickets, truth

pytestmark = pytest.mark.slow


def stored_model(project):
    with project.store() as store:
        return store.model.arrays()


def test_new_records_change_no_old_label(done):
    before, model = done.labels(), stored_model(done)
    new = [(f"n{i}", f"{text} now", label) for i, (text, label) in enumerate(tickets(200, 5))]
    done.write_records([*done.records, *new])
    assert "Changed:   0 of" in done("run").out
    assert (done.labels()[:120], stored_model(done)) == (before, model)
    assert {row["source"] for row in done.labels()} == {"transfer"}


def test_forget_takes_a_record_out_of_the_model_and_keeps_the_other_labels(bank, tmp_path):
    marked = [(f"m{i}", f"zorblax my card is blocked {i}", "cards") for i in range(2)]
    bank.write_records([*marked, *bank.records])
    finish(bank)
    job = crowdveil.Project.open(bank.file)
    job.check(122, ask=truth)
    job.review(5)
    assert b"zorblax" in (job.export(tmp_path / "a") / "classifier.safetensors").read_bytes()
    before = bank.labels()
    job.forget(["m0", "m1"])
    job.export(tmp_path / "a")
    files = [path for top in (bank.run_dir, tmp_path / "a") for path in top.rglob("*.*")]
    assert not [path for path in files if b"zorblax" in path.read_bytes()]
    assert bank.labels() == before[2:]
    assert job.check(1).estimates["size"] == 120


def test_forget_changes_no_other_label_and_loses_no_answer(done):
    job = crowdveil.Project.open(done.file)
    job.review(20, ask=truth)
    before = done.labels()
    gone = next(row["id"] for row in before if row["source"] == "owner")
    job.forget(gone)
    done("run")
    assert done.labels() == [row for row in before if row["id"] != gone]
    sheet = job.review(4).sheet
    rows = fill(sheet)
    job.forget(next(id for id, text, _ in done.records if text == rows[0]["text"]))
    write_rows(sheet, list(rows[0]), rows)  # as a spreadsheet that was still open would
    result = done("review", "--sheet")
    assert (result.status, "row 2: no record has this key" in result.err) == (0, True)
    assert sum(row["source"] == "owner" for row in done.labels()) == 22


def test_probabilities_agree_with_the_labels(done):
    done.set(labels={"probabilities": True})("run")
    job = crowdveil.Project.open(done.file)
    job.review(10, ask=truth)
    table, labels = job.probabilities().set_index("id"), job.status().labels
    assert table.equals(pd.read_csv(done.run_dir / "probabilities.csv").set_index("id"))
    assert list(table.idxmax(axis=1)) == [f"p_{label}" for label in labels["label"]]
    assert list(table.max(axis=1)) == pytest.approx(list(labels["confidence"]), abs=2e-4)
    assert list(done.labels()[0]) == ["id", "label", "confidence", "source"]
