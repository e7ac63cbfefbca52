import subprocess
import sys

import pandas as pd
import pytest

from corpus import read_records
from corpus.errors import InputError
from corpus.records import Record, read_frame, read_texts, stream_records
from corpus.tables.table import open_table


def test_named_columns(save):
    path = save("a.csv", "Ticket No,Subject,Body,Gold,Who\n a1 ,Hi,There,YES, bo\na2,,Only,,bo\n")
    records = read_records(
        path, text=["subject", "body"], id="ticket_no", gold="gold", person="who"
    )
    assert list(records) == [
        Record("a1", "Hi\nThere", "YES", "bo"),
        Record("a2", "Only", None, "bo"),
    ]
    assert records.id_column == "Ticket No"
    assert records.where(1) == f"{path}, row 3"


def test_a_glob_is_read_in_order_and_numbered_across_files(save, tmp_path):
    save("[2024]/b.jsonl", '{"text": "two"}')
    save("[2024]/a.csv", "text\none\n")
    save("[2024]/~$a.xlsx", "a spreadsheet's lock file")
    save("[2024]/.a.csv.part", "half an output")
    records = read_records(tmp_path / "[2024]" / "*")
    assert list(records) == [Record("1", "one"), Record("2", "two")]
    assert records.id_column is None


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        (["id,text\nzq9,a\n\nzq9 ,b\n"], {}, r"row 4: the id is repeated from .*0.csv, row 2"),
        (["id,text\nzq9,a\n"] * 2, {}, r"1.csv, row 2: the id is repeated from .*0.csv, row 2"),
        (["id,text\nzq9,a\n ,b\n"], {}, "row 3: the id is empty"),
        (["id,text\nzq9,a\n", "text\nb\n"], {}, "1.csv has no column 'id'"),
        (["text\nzq9\n"], {"id": "key"}, "no column 'key'"),
        (["text\nzq9\n"], {"gold": "label"}, "no column 'label'"),
        (["text,who\na,zq9\nb,\n"], {"person": "who"}, "row 3: the person is empty"),
        (["text\nzq9\n"], {"person": ""}, "no column ''"),
        (["text\nzq9\n"], {"text": []}, "No text column"),
        (["id,text\n"], {}, "is empty"),
        ([""], {}, "is empty"),
        (["\n,,\n"], {}, "is empty"),
        ([], {}, "No file matches"),
    ],
)
def test_refusals(save, tmp_path, files, options, message):
    for number, content in enumerate(files):
        save(f"{number}.csv", content)
    with pytest.raises(InputError, match=message) as refusal:
        read_records(tmp_path / "*.csv", **options)
    assert "zq9" not in str(refusal.value).replace(str(tmp_path), "")


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        read_records(tmp_path / "a.csv")
    with pytest.raises(InputError, match="folder"):
        read_records(tmp_path)


def test_an_empty_text_is_reported_and_keeps_its_row(save, caplog):
    records = read_records(save("a.csv", "id,text\na,\nb,hi\nc,  \nd\n"))
    assert [record.text for record in records] == ["", "hi", "", ""]
    assert "3 rows have an empty text (row 2, 4, 5)" in caplog.text


def test_no_repr_shows_a_value(save):
    path = save("a.csv", "id,text\nzq9,zq9\n")
    records = read_records(path)
    assert "zq9" not in repr([records, list(records), list(open_table(path))])


@pytest.mark.parametrize(
    "content",
    [
        "id,body\n1,one fine day\n2,\n3,two\n",
        "id,Text\n1,one fine day\n2,two\n",
        "sentence\none fine day\ntwo\n",
        "one fine day\ntwo\n",
    ],
)
def test_public_texts(save, content):
    assert read_texts(save("a.csv", content), text=["body"]) == ["one fine day", "two"]


def test_public_texts_are_not_guessed_among_columns(save):
    with pytest.raises(InputError, match="no column 'text'"):
        read_texts(save("a.csv", "a,b\n1,2\n"))


def test_the_import_is_light():
    heavy = "{'numpy', 'torch', 'pyarrow', 'openpyxl', 'huggingface_hub'}"
    code = f"import sys, corpus; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("content", ["id\nt1\nt2\n", "my card was stolen\nwhere is it\n"])
def test_a_stream_takes_no_only_column_for_its_text(save, content):
    tables = [open_table(save("a.csv", content))]
    with pytest.raises(InputError, match="no column 'body'") as refusal:
        list(stream_records(tables, text=None, id=None, usual_text=["body"]))
    assert "stolen" not in str(refusal.value)


def test_a_stream_reads_every_line_of_a_text_file(save):
    tables = [open_table(save("a.txt", "my card was stolen\nwhere is it\n"))]
    found = stream_records(tables, text=None, id=None, usual_text=["body"])
    assert [r for _, r in found] == [Record("1", "my card was stolen"), Record("2", "where is it")]


def test_a_set_in_a_dataframe_is_read_as_a_list():
    frame = pd.DataFrame({"text": ["late"], "tags": [{"fees", "card"}]})
    assert [record.gold for record in read_frame(frame, gold="tags")] == ['["card", "fees"]']
