"""Seeded properties. CROWDVEIL_FUZZ=N runs N fresh random examples of each instead."""

import csv
import io
import json
import os
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from corpus import read_records, write_rows
from corpus.columns.guess_text_and_id import guess_columns
from corpus.errors import InputError
from corpus.records import read_texts
from corpus.tables.cells import as_json, clean
from corpus.tables.formula_guard import guard_formula, unguard_formula
from corpus.tables.table import open_table

FUZZ = int(os.environ.get("CROWDVEIL_FUZZ", 0))
pytestmark = pytest.mark.slow
seeded = settings(
    max_examples=FUZZ or 25,
    derandomize=not FUZZ,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
PIECES = [
    *",;\t|\"'\n\r\0 =+-@{}[]:\\1aé\ufeff\u2028\x0b",
    *("text", "id", "sep=", "\r\n", "_x000D_", "_x005F_", '"text"', "NaN", "\\ud800"),
]
awkward = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
texts = awkward | st.text(max_size=20)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)


@seeded
@given(texts)
def test_the_formula_guard_has_an_exact_inverse(text):
    assert unguard_formula(guard_formula(text)) == text
    assert not guard_formula(text).lstrip().startswith("=") or text.strip() == "="


@seeded
@given(json_values)
def test_our_json_is_json(value):
    assert json.loads(as_json(value).encode()) == value


@pytest.mark.parametrize("extension", ["csv", "tsv", "jsonl", "json", "parquet", "xlsx"])
@seeded
@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=5))
def test_what_is_written_is_read(tmp_path, extension, pairs):
    path = tmp_path / f"a.{extension}"
    rows = [{"id": str(i), "text": text, "note": note} for i, (text, note) in enumerate(pairs)]
    write_rows(path, ["id", "text", "note"], rows)
    table = open_table(path, expect=["text"])
    read = [{column: row.text(column) for column in table.columns} for row in table]
    assert read == [{column: clean(cell) for column, cell in row.items()} for row in rows]


@seeded
@given(st.lists(texts, min_size=1, max_size=5))
def test_a_single_column_is_read_as_it_was_written(tmp_path, written):
    write_rows(tmp_path / "a.csv", ["text"], ({"text": text} for text in written))
    table = open_table(tmp_path / "a.csv", expect=["text"])
    assert [row.text("text") for row in table] == list(map(clean, written))


@seeded
@given(
    st.lists(texts, min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["", "March\r\n", "Sent, at last; by us\r\n\r\n"]),
)
def test_another_writers_csv_is_read(save, written, delimiter, encoding, title):
    written = [unguard_formula(clean(text).lstrip("'")) for text in written]
    content = io.StringIO()
    csv.writer(content, delimiter=delimiter).writerows([("ID", "Text"), *enumerate(written)])
    table = open_table(save("a.csv", title + content.getvalue(), encoding), expect=["text"])
    assert [row.text("Text") for row in table] == written


@seeded
@given(st.lists(json_values, min_size=1, max_size=4), st.sampled_from(["parquet", "xlsx", "csv"]))
def test_any_json_value_can_pass_into_any_table(tmp_path, values, extension):
    path = tmp_path / f"a.{extension}"
    write_rows(path, ["text", "b"], ({"text": "a", "b": value} for value in values))
    assert len(read_records(path)) == len(values)


def read_every_way(path):
    for read in (read_records, read_texts, lambda path: guess_columns(open_table(path))):
        with suppress(InputError):
            read(path)


@pytest.mark.parametrize("extension", ["csv", "tsv", "jsonl", "json", "txt"])
@seeded
@given(st.lists(awkward, max_size=6).map(lambda parts: "\n".join(parts).encode()) | st.binary())
def test_noise_is_read_or_refused(save, extension, content):
    read_every_way(save(f"a.{extension}", content))


@pytest.mark.parametrize("extension", ["csv", "json", "parquet", "xlsx"])
@seeded
@given(st.lists(st.tuples(st.floats(0, 1), st.binary(max_size=2)), min_size=1, max_size=3))
def test_a_damaged_file_is_read_or_refused(tmp_path, extension, edits):
    path = tmp_path / f"a.{extension}"
    write_rows(path, ["id", "text"], [{"id": 1, "text": 'a, "é"'}, {"id": 2, "text": "b\nc"}])
    content = bytearray(path.read_bytes())
    for share, replacement in edits:
        start = int(share * len(content))
        content[start : start + 1] = replacement
    path.write_bytes(content)
    read_every_way(path)
