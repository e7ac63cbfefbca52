"""Records that fit no label, and new records that are unlike the old."""

import pytest

import crowdveil
from tests.bank import OFF_TOPIC, finish, tickets, truth
from tests.workspace import read_csv, write_csv

pytestmark = pytest.mark.slow


def is_off_topic(text):
    return any(phrase in text for phrase in OFF_TOPIC["none"])


def truth_or_none(text, worker=None):
    return "?" if is_off_topic(text) else truth(text)


@pytest.fixture
def mixed(bank):
    """A third of the records and of the published texts are about none of the labels."""
    public = [*tickets(60, 1), *tickets(30, 2, OFF_TOPIC)]
    write_csv(bank.folder / "public.csv", ["text"], [[f"{text} thanks"] for text, _ in public])
    strays = ((f"s{i}", *pair) for i, pair in enumerate(tickets(60, 3, OFF_TOPIC)))
    bank.write_records([*bank.records, *strays])
    return bank.set(data={"gold": "label"}, crowd={"max_texts": 90})


def test_a_stray_gets_no_label_and_is_counted_asked_about_and_scored(mixed):
    said = finish(mixed, truth_or_none).out
    empty = [row for row in mixed.labels() if not row["label"]]
    assert {(row["confidence"], row["source"]) for row in empty} == {("", "no label fits")}
    strays = sum(row["id"].startswith("s") for row in empty)
    assert strays >= 57 and len(empty) - strays <= 3  # of 60, and of the other 120
    counted = f"{len(empty)} of the 180 records"
    assert counted in said and counted in (mixed.run_dir / "report.html").read_text()
    with mixed.store() as store:
        assert store.results["scores"]["accuracy"] > 0.9

    model, out = mixed.folder / "model", mixed.folder / "out.csv"
    assert mixed("export", "-o", model).status == 0
    said = mixed.cli("predict", model, mixed.folder / "private.csv", "-o", out).out
    assert read_csv(out) == mixed.labels() and f"{len(empty)} of them are empty" in said

    job, asked = crowdveil.Project.open(mixed.file), []
    job.review(10, ask=lambda text: asked.append(text) or truth_or_none(text))
    assert 2 <= sum(map(is_off_topic, asked)) <= 4
    found = job.check(60, ask=truth_or_none).estimates
    assert found["new_texts"]["accuracy"]["value"] > 0.85 and found["no_label"] < 8


def test_with_a_rest_label_every_record_gets_one(mixed):
    mixed.set(data={"gold": None}, task={"labels": ["cards", "loans", "fraud", "other"]})
    finish(mixed, truth_or_none)
    assert all(row["label"] for row in mixed.labels())


def test_naming_a_rest_label_afterwards_labels_the_strays(mixed):
    mixed.set(data={"gold": None}, task={"descriptions": {"loans": "About a loan"}})
    finish(mixed, truth_or_none)
    assert not all(row["label"] for row in mixed.labels())
    assert mixed.set(task={"rest": "loans"})("run").status == 0
    assert all(row["label"] for row in mixed.labels())


def test_a_run_tells_of_drift_until_the_model_has_learnt_from_it(done):
    def add(name, pairs):
        done.write_records([*done.records, *((f"{name}{i}", *p) for i, p in enumerate(pairs))])
        return done("run").out

    assert "Drift" not in add("same", tickets(100, 7))
    said = add("odd", tickets(20, 8, OFF_TOPIC))
    assert "of 20 new texts are unlike" in said and f"crowdveil review {done.file}" in said
    asked = []
    crowdveil.Project.open(done.file).review(5, ask=lambda t: asked.append(t) or truth_or_none(t))
    assert sum(map(is_off_topic, asked)) >= 4
    assert "Drift" not in done("status").out
