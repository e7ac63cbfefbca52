"""Files as people save them."""

import datetime
import json
import random
import tracemalloc

import openpyxl
import pyarrow.parquet
import pytest

from corpus import read_records
from corpus.columns.guess_text_and_id import guess_columns
from corpus.errors import InputError
from corpus.tables.cells import match_label
from corpus.tables.encodings import decode_text
from corpus.tables.table import open_table

ROWS = [
    ("007", "Refund please, it broke"),
    ("NA", 'Zoë said “no” and "left";\nthen €5 went'),
    ("1.0", "None"),
    ("12345678901234567890", "Where is it?"),
]
# "¦" stands for the delimiter, and "¶" for the end of a row.
BODY = (
    '007¦"Refund please, it broke"¶NA¦"Zoë said “no” and ""left"";\nthen €5 went"¶'
    "1.0¦None¶12345678901234567890¦Where is it?¶"
)
SHAPES = {
    "plain": "id¦text¶" + BODY,
    "title": "Tickets for March¶id¦text¶" + BODY,
    "padded titles": "Tickets¦¶Exported¦2024-03-01¶¦¶id¦text¶" + BODY,
    "code fence": "```csv¶id¦text¶" + BODY + "```¶",
    "header case and spaces": " ID ¦Text ¶" + BODY,
    "empty rows": "¶id¦text¶¶" + BODY.replace("¶", "¶¦¶  ¶"),
    "padded columns": ("id¦text¶" + BODY).replace("¶", "¦¦¶"),
    "no last line end": "id¦text¶" + BODY[:-1],
    "excel's hint": "sep=¦¶id¦text¶" + BODY,
    "spaces after delimiters": ("id¦text¶" + BODY).replace("¦", "¦ "),
    "joined files": "id¦text¶" + BODY.replace("¶1.0", "¶id¦text¶1.0"),
}


def pairs(path, **options):
    return [(record.id, record.text) for record in read_records(path, **options)]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("shape", SHAPES)
def test_layouts_read_alike(save, shape, delimiter):
    path = save("a.csv", SHAPES[shape].replace("¦", delimiter).replace("¶", "\n"))
    assert pairs(path) == ROWS
    assert [name.lower() for name in open_table(path).columns] == ["id", "text"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings_and_line_ends_read_alike(save, encoding, line_end):
    table = SHAPES["plain"].replace("¦", ",").replace("¶", "\n")
    lines = "".join(json.dumps({"id": i, "text": t}, ensure_ascii=False) + "\n" for i, t in ROWS)
    for name, content in {"a.csv": table, "a.jsonl": lines}.items():
        path = save(name, content.replace("\n", line_end), encoding)
        assert pairs(path) == ROWS
        assert decode_text(path) == content


def test_in_one_column_a_code_fence_is_a_text_unless_one_was_opened(save):
    assert pairs(save("a.csv", "```csv\ntext\nHello\n```\n")) == [("1", "Hello")]
    assert pairs(save("a.csv", "text\nHello\n```\n")) == [("1", "Hello"), ("2", "```")]


def test_a_late_windows_byte_decides_the_encoding(save):
    path = save("a.txt", ("x" * 999 + "\n") * 1200 + "« café\xa0» CAFÉ”\n", "cp1252")
    assert read_records(path)[-1].text == "« café\xa0» CAFÉ”"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"text\nsecret caf\xc3\xa9\nsecret caf\xe9\n", "line 3.*mixes encodings"),
        ("a.csv", "text\nsecret\n".encode("utf-16")[:-1], "cut short"),
        ("a.csv", b"PK\x03\x04\x14\0\0\0secret", "not text, but application/zip"),
        ("a.txt", b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\nsecret", "not text, but application/pdf"),
        ("a.csv", "Text\nid,text\n1,secret\n", "rows 1 and 2 could each be the header"),
        ("a.csv", "Text\nid;text\n1;secret\n", "rows 1 and 2 could each be the header"),
        ("a.csv", 'id,text\n1,"secret\n2,b\n', "row 2: a double quote"),
        ("a.csv", "id,text\n1,a\n\n2,secret, b\n", "row 4: 3 cells, but the header has 2"),
        ("a.csv", "text,text\nsecret,b\n", "several columns called 'text'"),
        ("a.csv", "Text,TEXT\nsecret,b\n", "several columns called 'text'"),
        ("a.jsonl", '{"text": "a"}\n\n{"text": secret}\n', "line 3: not valid JSON"),
        ("a.jsonl", '{"text": "secret", "text": "b"}', "same key twice"),
        ("a.jsonl", '{"text": "a"}\n["secret"]', "row 2: expected an object"),
        ("a.json", '[{"text": "a"},\n{"text": "secret"', "line 2: not valid JSON"),
        ("a.json", '[{"text": "secret"}', "not valid JSON"),
        ("a.json", '[{"text": "a"}] [{"text": "secret"}]', "more follows its list"),
        ("a.json", '{"id": {"0": 1}, "text": {"0": "secret"}}', 'orient="records"'),
        ("a.xlsx", "text\nsecret\n", "not an xlsx workbook"),
        ("a.parquet", "text\nsecret\n", "not a whole Parquet file"),
        ("a.docx", "text\nsecret\n", "Use .csv"),
    ],
)
def test_a_refusal_names_the_cause_and_quotes_nothing(save, name, content, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read_records(save(name, content))
    assert name in str(refusal.value)
    assert "secret" not in str(refusal.value).rpartition(name)[2]
    assert refusal.value.__context__ is None or refusal.value.__suppress_context__


def test_a_missing_column_never_quotes_a_first_row_of_data(save):
    path = save("a.csv", "Okonkwo,owes 4471,text 99\nAbara,paid,x\n")
    with pytest.raises(InputError, match=r"no column 'text'.*3 columns.*header row") as refusal:
        read_records(path)
    assert not any(word in str(refusal.value) for word in ("Okonkwo", "owes", "text 99"))


def test_a_missing_column_gets_a_hint(save):
    with pytest.raises(InputError, match="Did you mean 'Grievance'"):
        read_records(save("a.csv", "id,Grievance\n1,a\n"), text=["greivance"])
    with pytest.raises(InputError, match="2 columns: 'Ticket ID', 'body'"):
        read_records(save("a.csv", "Ticket ID,body\n1,a\n"))


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("header", ["ticket,channel,body", "nummer,kanal,inhalt"])
def test_a_cell_that_says_text_is_not_the_header(save, header, gap):
    rows = [header, "1,mail,hello there", "2,text,call Ana", "3,mail,bye"]
    table = open_table(save("a.csv", gap.join(rows)), expect=["text"])
    assert table.columns == header.split(",")


def test_rows_above_the_header_are_reported(save, caplog):
    assert pairs(save("a.csv", "Export for Okonkwo\n\nid,text\n1,a\n")) == [("1", "a")]
    assert "header is in row 3" in caplog.text
    assert "Okonkwo" not in caplog.text


def test_one_column_keeps_its_commas_and_quoted_empty_texts(save):
    path = save("a.csv", 'text\nwell, no; thanks\n \n""\n"a, ""b"""\n')
    assert [record.text for record in read_records(path)] == ["well, no; thanks", "", 'a, "b"']


def test_tabs_without_quoting(save):
    path = save("a.tsv", 'id\ttext\n1\t"Great" hotel\n2\t5" screen\n')
    assert pairs(path) == [("1", '"Great" hotel'), ("2", '5" screen')]


def test_no_unnamed_or_repeated_column_is_lost(save):
    (row,) = open_table(save("a.csv", ",text,note,note,\n0,a,b,c,d\n"), expect=["text"])
    assert row.cells == {"column 1": "0", "text": "a", "note": "b", "note 4": "c", "column 5": "d"}


def test_plain_text_has_no_header_unless_it_is_a_table(save):
    lines = ["text, call me", '"open quote', "id, please"]
    assert [r.text for r in read_records(save("a.txt", "\r\n\r\n".join(lines)))] == lines
    assert pairs(save("b.txt", "id\ttext\r\n7\thi\r\n", "utf-16")) == [("7", "hi")]


@pytest.mark.parametrize("frame", ["[{}]", '{{"count": 3, "data": [{}]}}'])
def test_json_numbers_stay_as_they_are_spelt(save, frame):
    ids = ["1.0", "1.10", "1e5", "123456789012345678901234567890"]
    rows = ",".join(f'{{"id": {number}, "text": "a"}}' for number in ids)
    assert [record.id for record in read_records(save("a.json", frame.format(rows)))] == ids


@pytest.mark.parametrize("frame", ["{}", '{{"links": [1], "data": {}, "count": 3}}'])
def test_a_long_json_list_is_read_whole(save, frame):
    rows = [{"text": f"é😀 {i}" * (i % 50 + 1), "n": -i / 7, "ok": True} for i in range(1500)]
    path = save("a.json", frame.format(json.dumps(rows, indent=1)))
    assert [row.cells for row in open_table(path)] == rows


@pytest.mark.parametrize("frame", ["[{}]", '{{"data": [{}]}}'])
def test_a_json_list_is_never_in_memory_whole(save, frame):
    path = save("a.json", frame.format(",\n".join([json.dumps({"text": "x" * 20_000})] * 400)))
    tracemalloc.start()
    count = sum(1 for _ in open_table(path))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 400 and peak < path.stat().st_size / 2


def test_a_fault_far_into_a_json_list_has_its_line(save):
    rows = [json.dumps({"text": "x" * 500})] * 2000
    rows[1500] = '{"text": "a" "b"}'
    with pytest.raises(InputError, match="line 1501: not valid JSON"):
        read_records(save("a.json", "[" + ",\n".join(rows) + "]"))


def test_json_keys_are_gathered_from_every_row_in_any_case(save):
    table = open_table(save("a.jsonl", '{"text": "a"}\n{"Text": "b", "late": 1}\n"c"\n'))
    assert table.columns == ["text", "late"]
    assert [(r.text("text"), r.cells["late"]) for r in table] == [
        ("a", None),
        ("b", 1),
        ("c", None),
    ]


def test_nuls_and_lone_surrogates_are_replaced_in_place(save):
    path = save("a.jsonl", r'{"id": "x\ud800", "text": "a\u0000b\udc00c"}')
    assert pairs(path) == [("x\ufffd", "a b\ufffdc")]


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
def test_parquet_from_other_writers(tmp_path, encoding):
    path = tmp_path / "a.parquet"
    table = pyarrow.table({"ID": [2**62 + 1, 7], "Text": ["ab", None]})
    options = {"use_dictionary": False, "column_encoding": {"Text": encoding}}
    pyarrow.parquet.write_table(table, path, row_group_size=1, **options)
    assert pairs(path) == [(str(2**62 + 1), "ab"), ("7", "")]


def test_a_workbook_as_people_make_them(tmp_path, caplog):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet()
    day = datetime.date(2024, 3, 1)
    for row in [["Tickets"], [], ["ID", "Text"], [7, "a_x000D_\nb"], [], [1.5e17, day]]:
        sheet.append(row)
    sheet["A4"].number_format = "000"
    workbook.save(tmp_path / "a.xlsx")
    assert pairs(tmp_path / "a.xlsx") == [("007", "a\nb"), ("150000000000000000", "2024-03-01")]
    assert [row.number for row in open_table(tmp_path / "a.xlsx")] == [4, 6]
    assert "only sheet 2" in caplog.text


def test_the_records_of_a_second_sheet_are_not_dropped(tmp_path):
    workbook = openpyxl.Workbook()
    for sheet in (workbook.active, workbook.create_sheet()):
        sheet.append(["text"])
        sheet.append([sheet.title])
    workbook.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="sheets 1 and 2 both have the column 'text'"):
        read_records(tmp_path / "a.xlsx")
    sheet.sheet_state = "hidden"
    workbook.save(tmp_path / "a.xlsx")
    assert pairs(tmp_path / "a.xlsx") == [("1", "Sheet")]


def test_a_row_of_units_is_no_record(save, caplog):
    assert pairs(save("a.csv", "id,text,paid\n,,EUR\n7,hi,4\n")) == [("7", "hi")]
    assert "row 2 has no id or text" in caplog.text
    with pytest.raises(InputError, match="row 2: the id is empty"):
        read_records(save("a.csv", "id,text,paid\n,hello,EUR\n7,hi,4\n"))


@pytest.mark.parametrize(
    ("value", "labels", "expected"),
    [
        (" YES ", ["yes", "no"], "yes"),
        ("maybe", ["yes", "no"], None),
        ("1.0", ["1", "0"], None),
        ("us", ["US", "us"], "us"),
        ("Us", ["US", "us"], None),
    ],
)
def test_match_label(value, labels, expected):
    assert match_label(value, labels) == expected


@pytest.mark.parametrize(
    ("content", "text", "key"),
    [
        (
            "Export\ncustomer_id;Ticket No;Subject;Description\n"
            "c1;T1;Late parcel;It has not come yet\nc2;T2;Broken lid;The lid came in two parts\n",
            ("Subject", "Description"),
            "Ticket No",
        ),
        ("nr,wer,inhalt\n1,Ana Li,wo ist mein Paket\n1,Bo,es ist kaputt\n", ("inhalt",), None),
        ("id,text,agent reply\n1,hi,we are so very sorry\n", ("text",), "id"),
        ("姓名,内容\nAna Li,我的包裹还没有到\n", ("内容",), None),
    ],
)
def test_guess_columns(save, content, text, key):
    guess = guess_columns(open_table(save("a.csv", content)))
    assert (guess.text, guess.id) == (text, key)


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize(
    "content",
    [
        '```json\n[{"text": "a"}, {"text": "//b"}]\n```\n',
        '// exported\n{"text": "a"}\n\n{"text": "//b"}\n',
        '[{"text": "a", "tags": [1, 2,],}, // the first\n{"text": "//b"},]',
        '{"text": "a",},\n{"text": "//b"},\n',
        '{"text": "a"}\n\ufeff{"text": "//b"}',
    ],
)
def test_json_as_it_is_pasted_or_joined(save, name, content):
    assert pairs(save(name, content)) == [("1", "a"), ("2", "//b")]


def test_a_named_separator_is_the_only_one_tried(save):
    path = save("a.csv", "id~text\n7~well, no; thanks\n")
    assert pairs(path, separator="~") == [("7", "well, no; thanks")]
    with pytest.raises(InputError, match=r"divided by ';', but data\.separator is ','"):
        read_records(save("b.csv", "id;text\n7;hi\n"), separator=",")


@pytest.mark.slow
def test_cells_in_bulk_are_those_of_the_rows(save):
    draw, in_bulk = random.Random(0), 0
    odd = ["", " ", "Total", "'=1", '"a,b"', "item", "label", "a\0", "a,b", "\n", "```", "é"]
    for _ in range(300):
        cells = [draw.choice(odd) if draw.random() < 0.08 else draw.choice("a7") for _ in range(16)]
        rows = ["item,label", *map(",".join, zip(cells[::2], cells[1::2], strict=True))]
        end = draw.choice(["\n", "\r\n", "\r"])
        try:
            table = open_table(save("a.csv", end.join(rows) + draw.choice(["", end])))
            expected = [(row.number, row.cells["label"], row.cells["item"]) for row in table]
        except InputError:
            continue
        numbers, columns = table.cells(["label", "item"])
        assert list(zip(numbers, *columns, strict=True)) == expected
        in_bulk += isinstance(numbers, range)
    assert 50 < in_bulk < 250
