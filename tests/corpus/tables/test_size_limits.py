"""Past a limit, a file is refused before it fills memory."""

import json
import subprocess
import sys
import zipfile

import pyarrow as arrow
import pyarrow.parquet
import pytest

from corpus import read_records, write_rows
from corpus.errors import InputError
from corpus.tables.size_limits import MAX_DEPTH, MAX_ROW, MAX_TEXT

CAPPED = """
import resource, sys
from corpus import read_records
from corpus.errors import InputError
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
for path in sys.argv[1:]:
    try:
        read_records(path)
        print("read")
    except InputError as error:
        print(error)
"""


def workbook_with(path, blocks):
    """A valid workbook whose rows are this XML."""
    plain = path.with_name("plain.xlsx")
    write_rows(plain, ["text"], [{"text": "a"}])
    with (
        zipfile.ZipFile(plain) as source,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
    ):
        for name in source.namelist():
            start, mark, end = source.read(name).partition(b"</sheetData>")
            with target.open(name, "w") as part:
                part.writelines([start, *(blocks if mark else ()), mark, end])
    return path


@pytest.mark.parametrize("extension", ["csv", "jsonl", "json", "parquet", "txt"])
def test_the_longest_text_is_read_and_one_more_character_is_not(tmp_path, extension):
    path = tmp_path / f"a.{extension}"
    write_rows(path, ["text"], [{"text": "x" * MAX_TEXT}])
    assert len(read_records(path)[0].text) == MAX_TEXT
    write_rows(path, ["text"], [{"text": "x" * (MAX_TEXT + 1)}])
    with pytest.raises(InputError, match=r"row \d: longer than the limit of 1,000,000"):
        read_records(path)


def test_joined_columns_share_the_limit(save):
    path = save("a.jsonl", json.dumps({"a": "x" * 600_000, "b": "x" * 600_000}))
    with pytest.raises(InputError, match="longer than the limit"):
        read_records(path, text=["a", "b"])


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_nesting(save, name):
    def nested(depth):
        return save(name, '{"text": "a", "b": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}")

    assert len(read_records(nested(MAX_DEPTH))) == 1
    for depth in (MAX_DEPTH + 1, 500, 100_000):
        with pytest.raises(InputError, match="row 1: nested deeper"):
            read_records(nested(depth))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_oversized_files_are_refused_under_a_memory_cap(save, tmp_path):
    repeated = arrow.DictionaryArray.from_arrays([0] * 5000, ["x" * MAX_TEXT])
    listed = arrow.ListArray.from_arrays([0, 5000], repeated)
    for name, table in {"rows": {"text": repeated}, "list": {"text": ["a"], "b": listed}}.items():
        path = tmp_path / f"{name}.parquet"
        pyarrow.parquet.write_table(arrow.table(table), path, store_schema=False)
    refusals = {
        save("line.jsonl", '{"text": "' + "x" * MAX_ROW): "limit of 16,000,000",
        save("open.json", '[{"text": "' + "x" * 2 * MAX_ROW): "not valid JSON",
        save("quote.csv", 'id,text\n1,"' + ("x" * 99 + "\n") * 20_000): "row 2: longer",
        save("wide.csv", "id,text\n1" + "," * 100_000): "16,384 columns",
        save("keys.json", json.dumps([{str(i): 0} for i in range(17_000)])): "16,384 columns",
        tmp_path / "rows.parquet": "unpacks to more",
        tmp_path / "list.parquet": "unpacks to more",
        workbook_with(tmp_path / "packed.xlsx", [b" " * 2**20] * 140): "unpacks to more",
        workbook_with(tmp_path / "row.xlsx", [b"<row>", b"<c/>" * 2**22, b"</row>"]): "XML tags",
        workbook_with(tmp_path / "far.xlsx", [b'<row r="999999999999"/>']): "past Excel's last",
    }
    output = subprocess.check_output([sys.executable, "-c", CAPPED, *refusals], text=True)
    for line, cause in zip(output.splitlines(), refusals.values(), strict=True):
        assert cause in line
