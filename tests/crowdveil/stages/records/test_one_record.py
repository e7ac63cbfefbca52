"""One record never changes what becomes of another."""

import random
from collections import Counter
from contextlib import ExitStack
from uuid import uuid4

import pytest

from corpus.records import Record
from crowdveil.stages.forget.skip_in_later_runs import erasures, names_that_stay, screen
from crowdveil.store.ledger.database import Ledger
from crowdveil.store.ledger.match_corpus import Corpus
from crowdveil.store.row_types import StoredRecord

LONG = "please close the account that I opened in May"
TEXTS = ["thanks", "hello", LONG, LONG + " too"]


@pytest.fixture
def forgetting(tmp_path):
    with ExitStack() as stack:

        def forget(*arguments):
            ledger = stack.enter_context(Ledger(tmp_path / uuid4().hex))
            return forget_in(ledger, *arguments)

        yield forget


def forget_in(ledger, rows, gone, id_column):
    """Forget the rows at `gone`. A row is (id, text, person)."""
    stored = [StoredRecord("", "", n + 1, *row[:2], None, row[2]) for n, row in enumerate(rows)]
    staying = Corpus([r for n, r in enumerate(stored) if n not in gone], ["data"], id_column)
    ids = [rows[n][0] for n in gone if id_column]
    notes = erasures(staying, [stored[n] for n in gone], ids, [])
    ledger.forget(staying, notes, names_that_stay(staying))
    return ledger


def stored_ids(project):
    with project.store() as store:
        return [record.id for record in store.records.all()]


def kept(rows, id_column, ledger):
    records = [Record(id, text, person=person) for id, text, person in rows]
    forgotten = screen(ledger, Corpus(records, ["data"], id_column)).forgotten
    return [row for n, row in enumerate(rows) if n not in forgotten]


@pytest.mark.parametrize("columns", [("id", "id"), (None, None), (None, "id"), ("id", None)])
@pytest.mark.parametrize("has_persons", [False, True])
@pytest.mark.slow
def test_a_newcomer_changes_nobody_else_after_a_forget(forgetting, columns, has_persons):
    (before, after), draw = columns, random.Random(0)

    def row(id, persons="abc"):
        return id, draw.choice(TEXTS), draw.choice(persons) if has_persons else None

    def seen(rows):
        return Counter(row[1:] for row in kept(rows, after, ledger))

    for _ in range(100):
        rows = [row(str(n)) for n in range(8)]
        gone = draw.sample(range(8), 2)
        ledger = forgetting(rows, gone, before)
        rows = [one for n, one in enumerate(rows) if n not in gone or draw.random() < 0.5]
        new, more = [row(f"new{n}", "z") for n in range(3 if has_persons else 1)], list(rows)
        for one in new:
            more.insert(draw.randint(0, len(more)), one)
        assert not seen(rows) - seen(more)
        assert not seen(more) - seen(rows) - Counter(row[1:] for row in new)


def test_a_forgotten_text_is_known_under_a_new_id_however_short_or_tidied(forgetting):
    rows = [("1", LONG, None), ("2", "thanks", None), ("3", LONG, None), ("4", TEXTS[3], None)]
    later = [("11", LONG, None), ("12", "thanks", None), rows[2], ("14", TEXTS[3].upper(), None)]
    assert kept(later, "id", forgetting(rows, [0, 1, 3], "id")) == [rows[2]]


def test_without_ids_a_row_is_forgotten_among_its_own_persons_rows(forgetting):
    rows = [("1", "thanks", "ana"), ("2", "thanks", "bo"), ("3", "thanks", "bo")]
    assert kept(rows, None, forgetting(rows, [1], None)) == [rows[0], rows[2]]


def test_a_new_person_with_a_forgotten_persons_texts_drops_nobody(project):
    header = ("id", "text", "label", "who")
    rows = [(f"r{n}", text, "no", f"p{n // 2}") for n, text in enumerate(["thanks", "hello"] * 4)]
    project.write_records(rows, header)
    project.set(data={"public": "public.csv", "person": "who"}, privacy={"rewriter": "proxy"})
    project("preview")
    assert project("forget", "--person", "p0").status == 0
    rows = [*rows[2:], ("n1", "thanks", "no", "new"), ("n2", "hello", "no", "new")]
    project.write_records(rows, header)
    project("preview")
    assert stored_ids(project) == [row[0] for row in rows]


def test_a_person_is_forgotten_whether_or_not_their_number_is_saved_as_a_float(project):
    header = ("id", "text", "label", "who")
    rows = [("r1", "thanks", "no", "17.0"), ("r2", "hello", "no", "18.0")]
    project.write_records(rows, header)
    project.set(data={"public": "public.csv", "person": "who"}, privacy={"rewriter": "proxy"})
    project("preview")
    assert project("forget", "--person", "17").status == 0
    assert stored_ids(project) == ["r2"]
    project.write_records([*rows, ("r3", "a", "no", "17"), ("r4", "b", "no", "17.0")], header)
    project("preview")
    assert stored_ids(project) == ["r2"]


def test_a_record_that_equals_the_only_example_brings_a_warning(project):
    project.set(data={"public": "public.csv"}, privacy={"rewriter": "proxy"})
    result = project.set(task={"examples": {project.records[0][1]: "yes"}})("run")
    assert result.status == 3
    assert "task.examples is published as it is" in result.err


def test_examples_that_are_added_after_a_batch_are_checked_too(project):
    project.nearest()("run")
    copied = {text: label for _, text, label in project.records[:10]}
    result = project.set(task={"examples": copied})("run")
    assert (result.status, "task.examples" in result.err) == (2, True)


@pytest.mark.parametrize(("before", "after"), [("", ".0"), (".0", ""), (".00", ""), ("", ".00")])
def test_the_same_records_stay_forgotten_when_their_persons_are_respelt(forgetting, before, after):
    def rows(ending):
        written = [(LONG, "17"), (LONG, "18"), ("thanks", "17"), ("hello", "17")]
        return [(str(n), text, person + ending) for n, (text, person) in enumerate(written)]

    assert kept(rows(after), None, forgetting(rows(before), [0, 2], None)) == rows(after)[1::2]


@pytest.mark.parametrize("gone", [[0], [1], [0, 1]])
def test_a_record_stays_forgotten_beside_its_twin_under_another_spelling(forgetting, gone):
    rows = [("1", LONG, "17"), ("2", LONG, "17.0"), ("3", "hello", "18")]
    left = [row for n, row in enumerate(rows) if n not in gone]
    assert kept(rows, None, forgetting(rows, gone, None)) == left
