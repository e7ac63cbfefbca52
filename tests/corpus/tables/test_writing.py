import csv
import datetime
import json
import stat
import tempfile

import numpy as np
import openpyxl
import pyarrow.parquet
import pytest

from corpus import write_rows
from corpus.errors import InputError
from corpus.tables.table import open_table

TABLES = ["csv", "tsv", "jsonl", "json", "parquet", "xlsx"]
FORMULAS = ["=1+1", "+cmd|' /C calc'!A0", "-2+3", "@SUM(A1)", "\t=1", " =1", "\n=1", "＝1"]
NUMBERS = ["-5", "+4420", "-1.5e-3", "-1,5", "-12%", "-"]


def test_csv_holds_no_formula_and_no_damaged_number(tmp_path):
    path = tmp_path / "a.csv"
    write_rows(path, ["=x"], ({"=x": value} for value in [*FORMULAS, *NUMBERS, -0.5, "'tis"]))
    with path.open(newline="", encoding="utf-8") as file:
        cells = [cell for (cell,) in csv.reader(file)]
    assert cells == ["'=x", *("'" + text for text in FORMULAS), *NUMBERS, "-0.5", "'tis"]


def test_xlsx_holds_no_formula_and_rounds_no_id(tmp_path):
    path = tmp_path / "a.xlsx"
    write_rows(path, ["=x"], ({"=x": value} for value in [*FORMULAS, "#N/A", 10**18 + 1, -0.5]))
    cells = [cell for (cell,) in openpyxl.load_workbook(path).active]
    assert [cell.value for cell in cells] == ["=x", *FORMULAS, "#N/A", str(10**18 + 1), -0.5]
    assert {cell.data_type for cell in cells[:-1]} == {"s"}


@pytest.mark.parametrize("extension", TABLES)
def test_values_of_every_kind(tmp_path, extension):
    path = tmp_path / "new" / f"a.{extension}"
    row = {
        "numpy": np.float32(0.5),
        "flag": np.True_,
        "none": None,
        "nan": float("nan"),
        "day": datetime.date(2024, 3, 1),
        "spans": [{"start": 1}],
        "broken": "a\0\ud800",
    }
    write_rows(path, [*row, "absent"], [row | {"unlisted": "x"}])
    table = open_table(path)
    (read,) = table
    texts = ["0.5", "true", "", "", "2024-03-01", '[{"start": 1}]', "a \ufffd"]
    assert [read.text(column) for column in row] == texts
    assert "unlisted" not in table.columns
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_json_passes_through_as_it_was(save, tmp_path):
    content = (
        '{"id": 7, "n": 1.10, "ok": false, "none": null, "deep": {"a": [1e5, "é\\ud800\\u2028"]}}\n'
        '{"id": "7", "late": 123456789012345678901234567890}\n'
    )
    table = open_table(save("a.jsonl", content))
    write_rows(tmp_path / "b.jsonl", table.columns, (row.cells for row in table))
    assert (tmp_path / "b.jsonl").read_text(encoding="utf-8") == content


def test_parquet_types_are_settled_over_all_rows(tmp_path):
    early = {"late": None, "spans": [], "mixed": 1, "real": 1, "huge": 2**60 + 1}
    last = {"late": 3, "spans": [{"start": 1}], "mixed": "x", "real": 0.5, "huge": 0.5}
    write_rows(tmp_path / "a.parquet", list(early), [early] * 4096 + [last])
    rows = pyarrow.parquet.read_table(tmp_path / "a.parquet").to_pylist()
    assert rows[0] == early | {"mixed": "1", "huge": str(2**60 + 1)}
    assert rows[-1] == last | {"huge": "0.5"}


@pytest.mark.parametrize("extension", [*TABLES, "txt"])
def test_no_rows(tmp_path, extension):
    path = tmp_path / f"a.{extension}"
    write_rows(path, ["text"], [])
    assert list(open_table(path)) == []
    assert extension != "json" or json.loads(path.read_text()) == []


@pytest.mark.parametrize("extension", [*TABLES, "txt"])
def test_a_failure_leaves_the_old_file_and_nothing_else(save, tmp_path, monkeypatch, extension):
    def rows():
        yield {"text": "new"}
        raise RuntimeError

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    path = save(f"a.{extension}", "old")
    with pytest.raises(RuntimeError):
        write_rows(path, ["text"], rows())
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("name", "row", "message"),
    [
        ("a.xlsx", {"text": "x" * 32_768}, "row 2: Excel holds 32,767"),
        ("a.txt", {"text": "a\nb"}, "line break"),
        ("a.txt", {"text": "a", "id": "1"}, "one column"),
        ("a.xml", {"text": "a"}, "Use .csv"),
        ("file/a.csv", {"text": "a"}, "cannot be written"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(save, tmp_path, name, row, message):
    save("file", "")
    with pytest.raises(InputError, match=message):
        write_rows(tmp_path / name, list(row), [row])
