"""JSON in a text, or in place of one, stays JSON."""

import json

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


def test_a_nested_column_keeps_its_structure_and_comes_back_from_the_vault(redact, command):
    line = json.dumps({"id": 1, "messages": CHAT})
    options = ["--text", "messages", "--replacement", "placeholder", "--vault", "vault"]
    assert redact(line, "-o", "out.jsonl", *options, name="in.jsonl")[0] == 0
    assert rows("out.jsonl") == [{"id": 1, "messages": REDACTED}]
    command("restore", "out.jsonl", "--vault", "vault", "-o", "back.jsonl")
    assert rows("back.jsonl") == [{"id": 1, "messages": CHAT}]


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


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(values, max_size=3), st.booleans())
def test_any_json_stays_valid_and_loses_its_values(value, escaped):
    [result] = rules_only.redact([json.dumps(value, ensure_ascii=escaped)])
    assert len(json.loads(result.text)) == len(value)
    assert '"a@example.org"' not in result.text
    assert " 4242424242424242," not in result.text
