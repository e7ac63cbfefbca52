"""`crowdveil redact`, and the `[pii]` table."""

import json
import re
from pathlib import Path

import pytest
from pydantic import ValidationError

from corpus import InputError
from crowdveil.settings.pii import PiiSettings
from tests.pii.kit import rows


def test_columns_are_redacted_or_copied_and_empty_rows_stay(redact):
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
    assert "seems to hold" not in said


def test_spans_have_the_documented_keys_in_a_csv_too(redact):
    redact("text\nmail a@example.org\n", "-o", "out.csv", "--spans")
    [span] = json.loads(rows("out.csv")[0]["spans"])
    assert span == {"start": 5, "end": 18, "type": "EMAIL", "score": 1.0, "source": "rule:email"}


def test_pii_in_other_columns_earns_a_warning_that_does_not_quote_it(redact):
    lines = ["ok,Zorvex,open,2024-05-01,"] * 250 + ["ok,Zorvex,open,2024-05-01,zq@example.org"]
    content = "text,name,status,created,Quillane\n" + "\n".join(lines)
    status, said = redact(content, "-o", "out.csv", "--types", "EMAIL")
    assert status == 0
    assert set(re.findall(r"column (\S+) seems", said)) == {"'name'", "5"}
    assert not re.search("Zorvex|zq@|Quillane", said)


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


def table(folder, **values):
    return PiiSettings.model_validate(values, context={"folder": folder})


def test_the_table_builds_its_redactor(masked, tmp_path):
    (tmp_path / "deny.txt").write_text("wet\n")
    settings = table(
        tmp_path,
        types=["EMAIL"],
        deny={"TEAM": ["blue"]},
        deny_file="deny.txt",
        replacement="numbered",
    )
    text = masked("blue wet a@example.org 3 May", settings.redactor("default"))
    assert text == "<TEAM_1> <CUSTOM_1> <EMAIL_1> 3 May"
    assert not settings.crosses_records
    assert "blue" not in repr(settings)
    assert table(tmp_path, replacement="pseudonym").crosses_records
    with pytest.raises(InputError, match="key"):
        table(tmp_path, replacement="pseudonym").redactor("default")
    assert table(tmp_path, replacements={"NAME": "pseudonym"}).crosses_records
    with pytest.raises(InputError, match="only the pseudonym"):
        table(tmp_path, replacements={"DATE": "shift"}, key="deny.txt").redactor("default")
    with pytest.raises(ValidationError):
        table(tmp_path, denny=["a"])


def test_the_fingerprint_follows_every_key_and_the_files_that_they_name(tmp_path):
    (tmp_path / "folder").mkdir()
    values = {
        "types": ["NAME"],
        "patterns": {"X": "x"},
        "allow": ["a"],
        "deny": ["a"],
        "replacement": "numbered",
        "replacements": {"DATE": "year"},
        "language": "de",
    }
    named = {
        "allow_file": "folder/file",
        "deny_file": "folder/file",
        "key": "folder/file",
        "model": "folder",
        "taggers": ["folder"],
    }
    assert {*values, *named} == set(PiiSettings.model_fields)
    prints = [table(tmp_path, **{key: value}).fingerprint() for key, value in values.items()]
    for content in ("one", "two"):
        (tmp_path / "folder/file").write_text(content)
        prints += [table(tmp_path, **{key: value}).fingerprint() for key, value in named.items()]
    prints.append(PiiSettings().fingerprint())
    assert len(set(prints)) == len(prints)
    assert prints[-1] == table(tmp_path).fingerprint()
