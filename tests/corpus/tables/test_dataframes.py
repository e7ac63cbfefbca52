import pandas as pd
import pytest

from corpus import read_records
from corpus.errors import InputError
from corpus.records import read_frame

CSV = """Ticket_ID,Subject,Body,Stars,User
7,Hello,"two\r\nlines",5,1
,,,,
8,,'=1+1,,2
9,Größe,,3,2
"""
COLUMNS = {"text": ["subject", "body"], "id": "ticket id", "gold": "stars", "person": "user"}


@pytest.mark.parametrize(
    "change",
    [lambda f: f, lambda f: f.convert_dtypes(), lambda f: f.set_index("Ticket_ID")],
)
def test_a_frame_gives_the_records_of_its_file(tmp_path, change):
    path = tmp_path / "data.csv"
    path.write_bytes(CSV.encode())
    records = read_frame(change(pd.read_csv(path)), **COLUMNS)
    assert list(records) == list(read_records(path, **COLUMNS))
    assert [record.id for record in records] == ["7", "8", "9"]
    assert (records.id_column, records.where(1)) == ("Ticket_ID", "The DataFrame, row 3")


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame({"txt": ["a"]}), "no column 'text'. Did you mean 'txt'"),
        (pd.DataFrame({"id": [1, 1], "text": ["a", "b"]}), "row 2: the id is repeated"),
        (pd.DataFrame({"id": [1, None], "text": ["a", "b"]}), "row 2: the id is empty"),
        (pd.DataFrame([["a", "b"]], columns=["text", "text"]), "several columns"),
        (pd.DataFrame({"text": []}), "no rows"),
        (pd.Series(["a"]), "not a Series"),
    ],
)
def test_a_bad_frame_gets_a_files_errors(frame, message):
    with pytest.raises(InputError, match=message):
        read_frame(frame)


def test_a_text_that_lost_an_apostrophe_is_also_kept_as_written():
    records = read_frame(pd.DataFrame({"text": ["'tis", "'-5 degrees", "-5 degrees"]}))
    assert [record.text for record in records] == ["'tis", "-5 degrees", "-5 degrees"]
    assert records.as_written == {"2": "'-5 degrees"}
