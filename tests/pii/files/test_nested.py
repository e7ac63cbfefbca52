"""JSON in a text, or in place of one, stays JSON."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pii import Redactor
from tests.pii.kit import rows

CHAT = [
    {"role": "user", "content": "Hi,\nDmitri Valcourt here.\nMy card:\n4242 4242 4242 4242"},
    {"role": "assistant", "content": "And your surname?", "tokens": 12, "final": True},
    {"role": "user", "content": "Long", "meta": {"phone": 2025550143, "tags": [], "x": None}},
]
REDACTED = [
    {"role": "user", "content": "Hi,\n<NAME> here.\nMy card:\n<CARD>"},
    CHAT[1],
    {"role": "user", "content": "<NAME>", "meta": {"phone": "<PHONE>", "tags": [], "x": None}},
]


@pytest.mark.slow
def test_a_nested_column_keeps_its_structure_and_comes_back_from_the_vault(redact, command):
    line = json.dumps({"id": 1, "messages": CHAT})
    assert redact(line, "-o", "out.jsonl", name="in.jsonl")[0] == 0
    assert rows("out.jsonl") == [{"id": 1, "messages": REDACTED}]
    assert redact(line, "-o", "out.jsonl", "--vault", "vault", name="in.jsonl")[0] == 0
    command("restore", "out.jsonl", "--vault", "vault", "-o", "back.jsonl")
    assert rows("back.jsonl") == [{"id": 1, "messages": CHAT}]


def test_a_key_or_a_header_tells_what_nested_values_are(redact):
    profile = {"display_name": "sunny", "title": "cook", "name": "general"}
    line = json.dumps({"text": "late", "profile": profile, "names": ["Long", "Sky"], "votes": 3})
    redact(line, "-o", "out.jsonl", name="in.jsonl")
    masked = {"profile": profile | {"display_name": "<NAME>"}, "names": ["<NAME>"] * 2}
    assert rows("out.jsonl") == [json.loads(line) | masked]


@pytest.mark.parametrize("layout", [{}, {"indent": 2}, {"separators": (",", ":")}])
def test_json_in_a_string_stays_json(masked, layout):
    assert json.loads(masked(json.dumps(CHAT, **layout))) == REDACTED


def test_keys_that_become_alike_stay_apart(redact):
    line = json.dumps({"text": {"a@example.org": 1, "b@example.org": 2}})
    redact(line, "-o", "out.jsonl", name="in.jsonl")
    assert rows("out.jsonl") == [{"text": {"<EMAIL>": 1, "<EMAIL> 2": 2}}]


pieces = ["a@example.org", "4242424242424242", "password: ", '"', "\\", "\n", " ", "é🌧", "<b>"]
strings = st.lists(st.sampled_from(pieces), max_size=5).map("".join)
values = st.recursive(
    strings | st.sampled_from([4242424242424242, -1.5e-7, None]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(strings, inner, max_size=3),
    max_leaves=6,
)
rules_only = Redactor(types=["EMAIL", "CARD", "PASSWORD", "ID"], replacement="surrogate")


@pytest.mark.slow
@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(values, max_size=3), st.booleans())
def test_any_json_stays_valid_and_loses_its_values(value, escaped):
    [result] = rules_only.redact([json.dumps(value, ensure_ascii=escaped)])
    assert len(json.loads(result.text)) == len(value)
    assert '"a@example.org"' not in result.text
    assert " 4242424242424242," not in result.text


def test_a_glob_of_slack_exports_is_cleaned_in_every_field(command):
    profile = {"real_name": "Sky Long", "display_name": "sunny", "name": "slong77"}
    first = {"type": "message", "user": "U01AB", "text": "Sky is away", "user_profile": profile}
    second = {"type": "message", "text": "ok", "files": [{"title": "mail zq@example.org"}]}
    for day, message in enumerate([first, second]):
        Path(f"2025-03-0{day}.json").write_text(json.dumps([message]))
    assert command("redact", "2025-*.json", "-o", "out.jsonl")[0] == 0
    masked = dict.fromkeys(profile, "<NAME>")
    assert rows("out.jsonl") == [
        first | {"user": "<USERNAME>", "text": "<NAME> is away", "user_profile": masked},
        second | {"files": [{"title": "mail <EMAIL>"}]},
    ]
    assert command("redact", "2025-*.json", "-o", "2025-03-01.json")[0] == 2


def test_label_studios_tasks_keep_their_shape(redact):
    def task(name, email):
        result = {"from_name": "label", "to_name": "text", "value": {"text": name}}
        annotation = {"completed_by": {"id": 3, "email": email}, "result": [result]}
        return {"id": 7, "data": {"text": f"{name} wants a refund"}, "annotations": [annotation]}

    redact(json.dumps([task("Ana Lopez", "zq@example.org")]), "-o", "out.json", name="in.json")
    assert json.loads(Path("out.json").read_text()) == [task("<NAME>", "<EMAIL>")]


def test_an_mbox_gives_a_row_for_each_message(redact):
    message = (
        "From zq@example.org Mon Mar  3 09:00:00 2025\nFrom: zq@example.org\nSubject: Late\n\n"
    )
    redact(f"{message}ask Ana Lopez\n\n{message}it is wet\n", "-o", "out.csv", name="in.mbox")
    assert rows("out.csv") == [{"text": "Late\nask <NAME>"}, {"text": "Late\nit is wet"}]
