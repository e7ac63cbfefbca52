"""One record never changes what becomes of another."""

import random
from collections import Counter

import pytest

from corpus import Record
from crowdveil.stages.records.forgotten import make_marks, unmarked
from crowdveil.store import StoredRecord
from crowdveil.store.ledger import Mark

LONG = "please close the account that I opened in May"
TEXTS = ["thanks", "hello", LONG, LONG + " too"]


def forgetting(rows, gone, id_column):
    """What the ledger finds after the rows at `gone` are forgotten. A row is (id, text, person)."""
    stored = [StoredRecord("", "", n + 1, *row[:2], None, row[2]) for n, row in enumerate(rows)]
    marks = [Mark(("id", id_column, rows[n][0])) for n in gone if id_column]
    staying = [record for n, record in enumerate(stored) if n not in gone]
    marks += make_marks([stored[n] for n in gone], staying, id_column)
    return lambda *name: [mark for mark in marks if mark.name == name]


def kept(rows, id_column, find):
    records = [Record(id, text, person=person) for id, text, person in rows]
    flags = unmarked(records, id_column, find)
    return [row for row, flag in zip(rows, flags, strict=True) if flag]


@pytest.mark.parametrize("columns", [("id", "id"), (None, None), (None, "id"), ("id", None)])
@pytest.mark.parametrize("has_persons", [False, True])
def test_a_newcomer_changes_nobody_else_after_a_forget(columns, has_persons):
    (before, after), draw = columns, random.Random(0)

    def row(id, persons="abc"):
        return id, draw.choice(TEXTS), draw.choice(persons) if has_persons else None

    def seen(rows):
        return Counter((after and id, text, person) for id, text, person in kept(rows, after, find))

    for _ in range(200):
        rows = [row(str(n)) for n in range(8)]
        gone = draw.sample(range(8), 2)
        find = forgetting(rows, gone, before)
        rows = [one for n, one in enumerate(rows) if n not in gone or draw.random() < 0.5]
        new, more = [row(f"new{n}", "z") for n in range(3 if has_persons else 1)], list(rows)
        for one in new:
            more.insert(draw.randint(0, len(more)), one)
        assert not seen(rows) - seen(more)
        assert not seen(more) - seen(rows) - Counter((after and i, t, p) for i, t, p in new)


def test_a_long_text_is_known_under_a_new_id_and_a_short_one_is_not(caplog):
    rows = [("1", LONG, None), ("2", "thanks", None), ("3", LONG, None)]
    find = forgetting(rows, [0, 1], "id")
    later = [("11", LONG, None), ("12", "thanks", None), rows[2]]
    assert kept(later, "id", find) == later[1:]
    assert "1 records have the short text of a forgotten record" in caplog.text


def test_without_ids_a_row_is_forgotten_among_its_own_persons_rows():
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
    assert project.query("SELECT id FROM records ORDER BY position") == [row[:1] for row in rows]


def test_a_person_is_forgotten_whether_or_not_their_number_is_saved_as_a_float(project):
    header = ("id", "text", "label", "who")
    rows = [("r1", "thanks", "no", "17.0"), ("r2", "hello", "no", "18.0")]
    project.write_records(rows, header)
    project.set(data={"public": "public.csv", "person": "who"}, privacy={"rewriter": "proxy"})
    project("preview")
    assert project("forget", "--person", "17").status == 0
    assert project.query("SELECT id FROM records") == [("r2",)]
    project.write_records([*rows, ("r3", "a", "no", "17"), ("r4", "b", "no", "17.0")], header)
    project("preview")
    assert project.query("SELECT id FROM records") == [("r2",)]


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
def test_the_same_records_stay_forgotten_when_their_persons_are_respelt(before, after):
    def rows(ending):
        written = [(LONG, "17"), (LONG, "18"), ("thanks", "17"), ("hello", "17")]
        return [(str(n), text, person + ending) for n, (text, person) in enumerate(written)]

    assert kept(rows(after), None, forgetting(rows(before), [0, 2], None)) == rows(after)[1::2]


@pytest.mark.parametrize("gone", [[0], [1], [0, 1]])
def test_a_record_stays_forgotten_beside_its_twin_under_another_spelling(gone):
    rows = [("1", LONG, "17"), ("2", LONG, "17.0"), ("3", "hello", "18")]
    left = [row for n, row in enumerate(rows) if n not in gone]
    assert kept(rows, None, forgetting(rows, gone, None)) == left
