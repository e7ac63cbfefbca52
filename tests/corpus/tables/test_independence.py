"""One record never changes another, as the proofs assume. It may only get the file refused."""

import csv
import gzip
import io
import json
import random

import openpyxl
import pandas as pd
import pytest

from corpus import read_records, write_rows
from corpus.errors import InputError
from corpus.records import read_frame
from corpus.tables.table import open_table

PIECES = [
    *('"', '"', '""', '31"', '"Great"', ",", ", ", ";", "\t", "|", " ", "\n", "\r\n", "'=", "\\"),
    *("\nid;text;name\n", "\nid\ttext\n", "\nid,text,name\n"),
    *("text", "id", "Total", "sep=;", "7", "\ufeff", "\0a" * 40, "μg", "café", "É”", "it broke"),
]
STRAY = "\udce9"  # becomes a Windows-1252 byte


def encoded(text):
    return text.encode("utf-8", "surrogateescape")


def without(characters, text):
    return text.translate(dict.fromkeys(map(ord, characters)))


def by_csv_module(delimiter, header=("key", "text")):
    def write(path, rows):
        content = io.StringIO()
        cells = [row[-len(header) :] for row in rows]
        csv.writer(content, delimiter=delimiter).writerows([header, *cells])
        path.write_bytes(encoded(content.getvalue()))

    return write


def unquoted(delimiter, header):
    """As a script writes it: no quoting, and no delimiter or line break inside a text."""

    def write(path, rows):
        cells = [[without(delimiter + "\r\n", c) for c in row[-len(header) :]] for row in rows]
        path.write_bytes(encoded("".join(delimiter.join(row) + "\n" for row in [header, *cells])))

    return write


def as_lines(path, rows):
    path.write_bytes(encoded("".join(without("\r\n", text) + "\n" for _, text in rows)))


def as_json(path, rows):
    objects = [json.dumps({"key": key, "text": text}, ensure_ascii=False) for key, text in rows]
    content = encoded(f"[{','.join(objects)}]" if path.suffix == ".json" else "\n".join(objects))
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)


def by_ourselves(path, rows):
    write_rows(path, ["key", "text"], [{"key": key, "text": text} for key, text in rows])


def as_files(suffix, head):
    def write(path, rows):
        path.mkdir(exist_ok=True)
        for old in path.iterdir():
            old.unlink()
        for key, text in rows:
            (path / f"{key}{suffix}").write_bytes(encoded(head + text))

    return write


WRITERS = {
    "comma.csv": by_csv_module(","),
    "semicolon.csv": by_csv_module(";", ("nummer", "text")),
    "column.csv": by_csv_module(",", ("text",)),
    "quoted.tsv": by_csv_module("\t"),
    "table.txt": by_csv_module("\t"),
    "unquoted.tsv": unquoted("\t", ("key", "text")),
    "unquoted-column.tsv": unquoted("\t", ("text",)),
    "unquoted.csv": unquoted(",", ("key", "text")),
    "lines.txt": as_lines,
    "a.json": as_json,
    "a.jsonl": as_json,
    "a.jsonl.gz": as_json,
    "a.parquet": by_ourselves,
    "a.xlsx": by_ourselves,
    "texts": as_files(".txt", ""),
    "emails": as_files(".eml", "Subject: hi\n\n"),
    "frame": None,
}


def read(path, rows):
    try:
        if (write := WRITERS[path.name]) is None:
            return [r.text for r in read_frame(pd.DataFrame(rows, columns=["key", "text"]))]
        write(path, rows)
        return [record.text for record in read_records(path, encoding="cp1252")]  # as a job does
    except InputError:
        return None


@pytest.mark.slow
@pytest.mark.parametrize("name", WRITERS)
def test_adding_a_record_changes_no_other(tmp_path, name):
    draw, compared = random.Random(name), 0
    trials = 15 if name.endswith(("xlsx", "parquet")) else 150

    def text():
        stray = STRAY * (draw.random() < 0.05 and name != "frame")
        return "".join(draw.choices(PIECES, k=draw.randint(1, 3))) + stray

    for _ in range(trials):
        rows = [(f"r{number}", text()) for number in range(draw.randint(2, 5))]
        place = draw.randrange(len(rows))
        before = read(tmp_path / name, rows[:place] + rows[place + 1 :])
        after = read(tmp_path / name, rows)
        if before is not None and after is not None:
            compared += 1
            one_fewer = [after[:index] + after[index + 1 :] for index in range(len(after))]
            assert before in [after, *one_fewer], rows
    assert compared > trials / 3


def test_a_quote_does_not_swallow_the_rows_below_it(save):
    rows = [f"{number}\tfine" for number in range(1000)]
    rows[50] = '50\t"Great, they said'
    assert len(read_records(save("a.tsv", "\n".join(["id\ttext", *rows])))) == 1000
    rows[950] = '950\ta screen of 31"'
    with pytest.raises(InputError, match=r"row 52.*901 lines"):
        read_records(save("a.tsv", "\n".join(["id\ttext", *rows])))


@pytest.mark.parametrize("opening", ['"hello there', '"hello, there', '"a, b, c'])
@pytest.mark.parametrize(
    ("header", "row", "count"),
    [
        ("id,text", "{0},{1}", 999),
        ("id,text", "{0}, {1}", 999),
        ("id,text,name", "{0},{1},{2}", 3),
        ("name,text,id", "{2},{1},{0}", 3),
    ],
)
def test_nor_does_it_in_a_csv_file_that_was_written_without_quoting(
    save, opening, header, row, count
):
    texts, names = ["my order is late"] * (count - 1) + ['a 31"'], ["Bob Smith", "", "Carl Jones"]
    rows = [row.format(n + 2, text, names[n % 3]) for n, text in enumerate(texts)]
    assert len(read_records(save("a.csv", "\n".join([header, *rows])))) == count
    first = row.replace(" ", "").format(1, opening, "Ann")
    with pytest.raises(InputError, match="row 2"):
        read_records(save("a.csv", "\n".join([header, first, *rows])))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_record_in_another_script_does_not_garble_unmarked_utf16(tmp_path, encoding):
    texts, path = ["привет это сообщение " * 90, *["Ann Lee lost a card"] * 200], tmp_path / "a.txt"
    path.write_bytes("\n".join(texts).encode(encoding))
    assert read_records(path)[-1].text == texts[-1]
    assert read_records(path, encoding=encoding)[-1].text == texts[-1]


def test_a_record_does_not_become_the_header_of_one_column(save):
    texts = [f"hello {number}, my card is lost" for number in range(200)]
    texts[10] = "id,text"
    with pytest.raises(InputError, match="rows 1 and 12 could each be the header"):
        read_records(save("a.csv", "\n".join(["text", *texts])))


def test_quoted_line_breaks_are_still_read(save):
    for name, delimiter in (("a.tsv", "\t"), ("a.csv", ",")):
        path = save(name, f'id{delimiter}text\n1{delimiter}"Hi Bo,\nwell, no\nThanks,"\n')
        assert [record.text for record in read_records(path)] == ["Hi Bo,\nwell, no\nThanks,"]


def test_one_rows_two_spellings_of_a_key_do_not_blank_the_others(save):
    with pytest.raises(InputError, match="several columns"):
        read_records(save("a.jsonl", '{"Text": "a"}\n{"Text": "b", "text": "c"}\n'))


@pytest.mark.parametrize("last", [6, 900])
@pytest.mark.parametrize("shape", ["{n:x}f3,{text}", "Ana B{letter},{text}", "{text},user{n}"])
def test_a_stray_quote_in_an_unquoted_csv_is_refused_whatever_the_ids(save, shape, last):
    texts = {5: '"never again', last: 'the screen is 31"'}
    rows = [
        shape.format(n=n, letter="aeiou"[n % 5], text=texts.get(n, "it broke")) for n in range(1000)
    ]
    header = "text,who" if shape.startswith("{text") else "who,text"
    with pytest.raises(InputError, match="row 7: a double quote opens"):
        read_records(save("a.csv", "\n".join([header, *rows])))


@pytest.mark.parametrize(
    "text", ["Hello\nwell,it broke", "Hi\n" + "yes, it broke\n" * 9 + "Thanks,\nAna", "a\nRegards,"]
)
def test_prose_with_commas_and_line_breaks_is_one_text(save, text):
    (record,) = read_records(save("a.csv", f'id,text\n1,"{text}"\n'))
    assert record.text == text


@pytest.mark.parametrize("text", ["Hi,\nit broke", "Hi,\n\nit broke", "Yes, it broke\nagain"])
def test_two_lines_of_prose_in_the_first_column_are_one_text(save, caplog, text):
    records = read_records(save("a.csv", f'text,label\n"{text}",a\nfine,b\n'))
    assert [record.text for record in records] == [text, "fine"]
    assert not caplog.text


@pytest.mark.parametrize("other", ["fine", '"well, fine"', '"two\nlines"'])
@pytest.mark.parametrize("opening", ['"never again', '"Hi, there', '"Hi,'])
@pytest.mark.parametrize("closing", ['it is 31"', 'yes, it is 31"', '31"'])
@pytest.mark.parametrize("row", ["{n},{text}", "T-{n},{text},", "{text},{n}", "Bo,{n},{text},bug"])
def test_stray_quotes_in_neighbouring_rows_join_none(save, row, opening, closing, other):
    texts = enumerate([other, opening, closing, "bye"], 8)
    header = row.format(n="id", text="text").replace(",bug", ",kind").rstrip(",")
    header += ",label" * row.endswith(",")
    with pytest.raises(InputError, match="row 3: a double quote opens"):
        read_records(
            save("a.csv", "\n".join([header, *(row.format(n=n, text=t) for n, t in texts)]))
        )


@pytest.mark.parametrize(
    "content",
    [
        'name,text\nAna,"Hi, there\nBo,it is 31"\nCy,"well, fine"\n',
        'text,label\n"never again,\nit is 31",a\nfine,\n',
        'text,label\n"never again, a\nit is 31",b\nfine, a\n',
    ],
)
def test_nor_do_they_where_the_rows_have_no_ids(save, content):
    with pytest.raises(InputError, match="row 2: a double quote opens"):
        read_records(save("a.csv", content))


@pytest.mark.parametrize("row", ["{n},{text}", "{text},bug", "Bo,{text}"])
def test_nor_do_they_in_a_file_that_is_otherwise_well_quoted(save, row):
    texts = [*['"it broke,\nagain"'] * 30, '"never again', 'it is 31"']
    rows = [row.format(n=n, text=text) for n, text in enumerate(texts)]
    header = "text,kind" if row.startswith("{text") else "who,text"
    with pytest.raises(InputError, match="row 32: a double quote opens"):
        read_records(save("a.csv", "\n".join([header, *rows])))


@pytest.mark.parametrize("columns", ["id text", "text id", "label text", "text label"])
def test_a_programs_file_keeps_the_lines_of_prose_that_look_like_rows(tmp_path, columns):
    texts = ["Hi,\nThanks,\nAna", "I paid\n1,200 in all", "Sent in\n2023, in May", "Hi\nwell,no"]
    texts += ["I paid 1,200\nin all", *["it broke\nagain"] * 20]
    frame = pd.DataFrame({"id": range(1000, 1025), "text": texts, "label": ["a", *[""] * 24]})
    frame[columns.split()].to_csv(tmp_path / "a.csv", index=False, lineterminator="\n")
    assert [record.text for record in read_records(tmp_path / "a.csv")] == texts


def test_mixed_line_ends_do_not_hide_stray_quotes(save):
    with pytest.raises(InputError, match="row 2: a double quote opens"):
        read_records(save("a.csv", 'id,text\n1,"never\n2,fine\r\n3,ok\n4,it is 31"\n'))


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "lines",
    [
        ['"never again', "fine", 'it is 31"', "ok"],
        ['"never again', 'it is 31"'],
        ['"never again', 'it is 31"', "well, no", '"yes, it is"'],
        ['"a', 'b"', '"c', 'd"', '"e', 'f"', 'a 5" lid'],
    ],
)
def test_stray_quotes_in_one_column_join_no_rows(save, lines, end):
    with pytest.raises(InputError, match=r"row 2: a double quote opens.*name the file \.txt"):
        read_records(save("a.csv", end.join(["text", *lines])))


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
@pytest.mark.parametrize("columns", [["text"], ["id", "text"]])
@pytest.mark.parametrize(
    ("end", "texts"),
    [
        ("\r\n", ["a\nb\tc\nd", "fine"]),
        ("\n", ["a\nb\tc\nd", "fine", 'the "best"']),
        ("\n", ["a\nb\tc\nd", "fine", "e\nf", "g\nh"]),
        ("\r\n", ["a\nb\tc\nd"]),
    ],
)
def test_a_file_that_a_program_quoted_keeps_its_line_breaks(tmp_path, name, columns, end, texts):
    frame = pd.DataFrame({"id": range(len(texts)), "text": texts})[columns]
    separator = "\t" if name == "a.tsv" else ","
    frame.to_csv(tmp_path / name, sep=separator, index=False, lineterminator=end)
    assert [record.text for record in read_records(tmp_path / name)] == texts


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
@pytest.mark.parametrize("columns", [["text"], ["id", "text"]])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_our_own_file_is_read_though_a_text_holds_a_table(tmp_path, name, columns, end):
    texts = [end.join(["a", "2,b", "3,c", "4,d"]), end.join(["a", "2\tb", "3\tc"]), "fine"]
    write_rows(tmp_path / name, columns, ({"id": n, "text": t} for n, t in enumerate(texts)))
    table = open_table(tmp_path / name, expect=["text"])
    assert [row.text("text") for row in table] == texts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("who,text\nana,hello\n{'ImportId':1,{'ImportId':2\nbo,bye\n", "no column such as"),
        ("Q1,text\nana,hello\n{'ImportId':1,{'ImportId':2\nbo,bye\n", "no column such as"),
    ],
)
def test_a_record_that_looks_like_a_header_removes_no_other(save, content, message):
    with pytest.raises(InputError, match=message):
        read_records(save("a.csv", content))


@pytest.fixture(params=["a.xlsx", "a.csv"])
def sheet(request, tmp_path):
    """Reads the texts of rows that may differ in length, as a spreadsheet saves them."""

    def texts(rows):
        path, width = tmp_path / request.param, max(map(len, rows))
        if path.suffix == ".xlsx":
            workbook = openpyxl.Workbook()
            for row in rows:
                workbook.active.append(row)
            workbook.save(path)
        else:
            with path.open("w", newline="") as file:
                csv.writer(file).writerows(row + [""] * (width - len(row)) for row in rows)
        return [record.text for record in read_records(path)]

    return texts


@pytest.mark.parametrize(
    "rows",
    [
        [["text", "Surname"], ["a", "Bo"], ["id", "text", "note"], ["b", "Cy"], ["c", "Di"]],
        [["Surname", "text"], ["Bo", "a"], ["Cy", "text", "1", "2"], *[["Di", "b", "1", "2"]] * 6],
    ],
)
def test_a_record_that_is_wider_than_the_header_does_not_replace_it(sheet, rows):
    with pytest.raises(InputError, match="could each be the header"):
        sheet(rows)


def test_a_stray_cell_does_not_turn_the_texts_of_one_column_into_totals(sheet):
    rows = [["text"], ["Total"], ["Sum 41"], ["my card is lost"], ["hello", "a note"]]
    assert sheet(rows) == ["Total", "Sum 41", "my card is lost", "hello"]


@pytest.mark.parametrize("name", ["id", "Surname"])
@pytest.mark.parametrize("line", ["id\ttext\tname", "id;text;name", "id|text|name"])
def test_a_table_inside_a_quoted_text_does_not_change_the_separator(save, name, line):
    rows = [f"r{number},card {number} lost" for number in range(200)]
    rows[20] = f'r20,"my table:\n{line}\nbye"'
    records = read_records(save("a.csv", "\n".join([f"{name},text", *rows])))
    assert (len(records), records[0].text, records.separator) == (200, "card 0 lost", ",")


def test_a_record_that_has_more_of_the_expected_names_is_still_a_record(save):
    path = save("a.csv", "Kurzfassung,text\na,b\ntext,id\nc,d\n")
    assert [record.text for record in read_records(path)] == ["b", "id", "d"]


def test_a_title_that_could_not_be_the_header_is_passed_over(sheet):
    rows = [[f"t{number}", "lost", "Bo", "open"] for number in range(9)]
    head = [["Export"], ["ID", "4471"], [], ["id", "text", "Surname", "status"]]
    assert sheet([*head, *rows]) == ["lost"] * 9


def test_a_title_with_gaps_is_not_taken_for_the_header(sheet):
    rows = [[f"t{number}", "lost", "Bo", "open"] for number in range(9)]
    with pytest.raises(InputError, match="rows 1 and 3 could each be the header"):
        sheet([["Text", "", "", "2026-01-01"], [], ["Nr", "text", "Surname", "status"], *rows])


@pytest.mark.parametrize("gap", [[], [[""]]])
@pytest.mark.parametrize("title", [["Text"], ["Source", "Text"], ["Text", "", "2026"]])
@pytest.mark.parametrize("header", [["Date", "Text", "Customer"], ["Date", "Customer", "Text"]])
def test_a_title_with_the_text_columns_name_does_not_pick_the_column(sheet, title, gap, header):
    with pytest.raises(InputError, match="could each be the header"):
        sheet([title, *gap, header, *[["a", "b", "c"]] * 3])


def test_an_unnamed_index_beside_a_cell_that_says_text_is_read(sheet):
    assert sheet([["", "channel", "text"], ["0", "text", "a"], ["1", "call", "b"]]) == ["a", "b"]


@pytest.mark.parametrize(
    ("rows", "texts"),
    [
        ([["text"], ["call"], ["text"], ["email"]], ["call", "text", "email"]),
        ([["text", "who"], ["a", "Bo"], ["text", "who"], ["b", "Cy"]], ["a", "b"]),
    ],
)
def test_a_stray_cell_does_not_change_which_rows_repeat_the_header(sheet, rows, texts):
    assert sheet(rows) == texts
    assert sheet([*rows, ["d", "Di", "a note"]]) == [*texts, "d"]


def test_lines_that_could_be_rows_are_never_joined_in_silence(save, caplog):
    proofs = [f'{n},"Hello\nthere"' for n in range(100, 130)]
    content = "\n".join(["id,text", '1,"never again', '2, it is 31"', *proofs])
    assert len(read_records(save("a.csv", content))) == 31
    assert "row 2: a double quote opens a text of 2 lines" in caplog.text
