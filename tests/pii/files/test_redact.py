"""`crowdveil redact`."""

import json
import re
from pathlib import Path

import pytest

from tests.pii.kit import rows


def test_columns_are_redacted_and_empty_rows_stay(redact):
    content = "ID;Subject;Body\n007;🌧 Ana Lopez;mail a@example.org\n008;;\n"
    options = ["-o", "out.jsonl", "--text", "subject", "--text", "body", "--spans"]
    status, said = redact(content, *options)
    first, second = rows("out.jsonl")
    assert status == 0
    assert (first["ID"], first["Subject"], first["Body"]) == ("007", "🌧 <NAME>", "mail <EMAIL>")
    assert [(s["column"], s["start"], s["end"]) for s in first["spans"]] == [
        ("Subject", 2, 11),
        ("Body", 5, 18),
    ]
    assert second == {"ID": "008", "Subject": "", "Body": "", "spans": []}
    assert "first at row 3" in said


def test_spans_have_the_documented_keys_in_a_csv_too(redact):
    redact("text\nmail a@example.org\n", "-o", "out.csv", "--spans")
    [span] = json.loads(rows("out.csv")[0]["spans"])
    assert span == {"start": 5, "end": 18, "type": "EMAIL", "score": 1.0, "source": "rule:email"}


PEOPLE = """id,name,Customer ID,created_by,homePhone,plan,amount,Quillane,text
1,Long Sky,77,sunny,5550142,gold,12.50,write to zq@example.org,Sky is out until the plan ends
"""


def test_every_column_is_cleaned_and_a_telling_header_masks_its_whole_cell(redact):
    assert redact(PEOPLE, "-o", "out.csv", "--spans")[0] == 0
    *cells, spans = rows("out.csv")[0].values()
    assert cells == [
        *("1", "<NAME>", "<ID>", "<USERNAME>", "<PHONE>", "gold", "12.50", "write to <EMAIL>"),
        "<NAME> is out until the plan ends",
    ]
    assert [(span["start"], span["end"]) for span in json.loads(spans)] == [(0, 3)]


def test_columns_are_kept_by_name_and_types_limit_the_headers_too(redact):
    redact(PEOPLE, "-o", "out.csv", "--keep", "customer_id", "--keep", "quillane")
    [row] = rows("out.csv")
    assert (row["Customer ID"], row["name"]) == ("77", "<NAME>")
    assert row["Quillane"] == "write to zq@example.org"
    redact(PEOPLE, "-o", "out.csv", "--types", "PHONE")
    assert [rows("out.csv")[0][name] for name in ("name", "homePhone")] == ["Long Sky", "<PHONE>"]


def test_a_column_that_is_named_for_a_person_may_hold_their_words(redact):
    redact("customer,agent\nwhere is my parcel,Joy\n", "-o", "out.csv")
    assert rows("out.csv") == [{"customer": "where is my parcel", "agent": "<NAME>"}]
    options = ["--text", "customer", "--text", "surname", "--spans"]
    redact(
        "customer,surname,customer_id\nrefund please,Long,abc\nlate,,\n", "-o", "out.csv", *options
    )
    assert [*rows("out.csv")[0].values()][:3] == ["refund please", "<NAME>", "<ID>"]


@pytest.mark.parametrize(
    ("header", "value", "options", "written"),
    [
        ("id", "4242424242424242", "", None),
        ("id", "3f2b8c1e-9d4a-4e6f-8a7b-1c2d3e4f5a6b", "", None),
        ("Ticket No", "SUP-2025550143", "", None),
        ("id", "zq@example.org", "", "<EMAIL>"),
        ("id", "+1 202 555 0143", "", "<PHONE>"),
        ("id", "cv_Marta_Lindqvist.txt", "", "<NAME>"),
        ("phone", "2025550143", "--id phone", "<PHONE>"),
    ],
)
def test_the_id_stays_unless_it_is_a_personal_detail(redact, header, value, options, written):
    redact(f"{header},text\n{value},late\n", "-o", "out.csv", *options.split())
    assert rows("out.csv")[0][header] == (written or value)


def test_repeated_options_add_up(redact):
    for name, phrase in zip(
        "abcd", ["kettle", "lamp", "a@example.org", "b@example.org"], strict=True
    ):
        Path(name).write_text(phrase)
    options = "--deny a --deny b --allow c --allow d --types EMAIL --types PHONE -o out.csv"
    redact(
        "text\nkettle lamp a@example.org b@example.org c@example.org 202-555-0143", *options.split()
    )
    [row] = rows("out.csv")
    assert row["text"] == "<CUSTOM> <CUSTOM> a@example.org b@example.org <EMAIL> <PHONE>"


def test_the_options_reach_the_redactor(redact):
    Path("allow.txt").write_text("help@example.org\n", encoding="utf-16")
    Path("deny.txt").write_text("\r\nblue bird\r\n")
    Path("key").write_text("k" * 32)
    content = "text\nhelp@example.org a@example.org Blue Bird w=7 202-555-0143\n"
    options = "-o out.csv --types email --allow allow.txt --deny deny.txt --pattern WARD=w=[0-9]"
    redact(content, *options.split(), "--replacement", "pseudonym", "--key", "key")
    text = re.sub("_[0-9a-f]{16}", "_", rows("out.csv")[0]["text"])
    assert text == "help@example.org <EMAIL_> <CUSTOM_> <WARD_> 202-555-0143"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", "", "is empty"),
        ("text\n", "", "no rows"),
        ("Zorvex owes 4471\nso does he\n", "", "no column 'text'"),
        ("text,Zorvex@example.org\na,b\n", "", "name of column 2"),
        ("text\na\n", "--text text --keep text", "both name"),
        ("text\na\n", "--model a --model b", "given several"),
        ("text\na\n", "--language en --language de", "given several"),
        ("text\na\n", "--replace DATE=year --replace date=shift", "several replacements"),
        ("text,spans\na,b\n", "--spans", "already"),
        ("text\na\n", "-o in.csv", "named twice"),
        ("text\na\n", "-o out.doc --html page.html", "extension"),
        ("text\na\n", "--html page.csv", "ends in .html"),
        ("text\na\n", "--pattern Zorvex", "TYPE=REGEX"),
        ("text\na\n", "--deny absent.txt", "absent.txt"),
        ("text\na\n", "--preset off", "removes nothing"),
        ("text\na\n", "--replace DATE", "TYPE=HOW"),
        ("text\na\n", "--replace NAME=year", "replacement for NAME"),
        ("text\na\n", "--replace DATES=year", "Did you mean DATE"),
        ("text,who\na,b\n", "--person who", "DATE=shift"),
        ("text\na\n", "--language german", "two letters"),
        ("text\na\n", "--vault out.csv", "named twice"),
        ("id,text\nZorvex,a\nZorvex,b\n", "--vault v", "row 3 has the id of row 2"),
        ("text\na\n", "--replacement pseudonym", "token_hex"),
        ("text\na\n", "--replacement pseudonym --key absent", "absent cannot be read"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(redact, content, options, message):
    status, said = redact(content, "-o", "out.csv", *options.split())
    assert status == 2
    assert message in said
    assert "Zorvex" not in said
    assert [path.name for path in Path().iterdir()] == ["in.csv"]
    assert Path("in.csv").read_text() == content
