"""What the small model is given to read."""

import re

import pytest

from pii import Redactor
from pii.languages.language import english
from pii.ner.tokens_to_read import tokens_to_read
from tests.pii.kit import check_masks

PLAIN = "the machine stopped working again after they replaced the pump and they would not fix it "


def read_of(text, values=b"", settled=b""):
    tokens = list(re.finditer(r"\w+|\S", text))
    spans = [token.span() for token in tokens]
    picked = tokens_to_read(text, spans, english().lexicon, values, settled)
    return [tokens[index][0] for index in picked]


@pytest.mark.parametrize("text", ["", "12 - 34", PLAIN, PLAIN.capitalize()])
def test_plain_words_are_not_read(text):
    assert read_of(text) == []


@pytest.mark.parametrize("word", ["Pump", "okoro", "hunter", "zorvex", "Will", "trump"])
def test_a_possible_name_is_read_with_five_tokens_on_each_side(word):
    assert read_of(f"{PLAIN}{word} {PLAIN}") == [*PLAIN.split()[-5:], word, *PLAIN.split()[:5]]


def test_only_the_ends_of_a_run_of_digits_and_marks_are_read():
    assert read_of("Okoro 1-2-3-4-5 called") == ["Okoro", "1", "-", "5", "called"]


def test_a_value_that_is_masked_anyway_is_not_read():
    assert read_of("on 3 March", bytes(3) + b"\1" * 7) == []


def test_a_name_that_is_masked_anyway_is_read_only_beside_another():
    assert read_of("in Boston", settled=bytes(3) + b"\1" * 6) == []
    assert read_of("in Boston Zorvex", settled=bytes(3) + b"\1" * 6 + bytes(7))[1] == "Boston"


def test_a_name_is_read_inside_a_value_whose_type_is_not_wanted(masked):
    redactor = Redactor("fast", types=["NAME"])
    assert "Zorvex" not in masked("my username is Zorvex Quillane", redactor)


@pytest.mark.parametrize(("word", "times"), [("Zorvex", 3), ("Will", 5)])
def test_only_a_listed_name_is_read_at_every_mention(word, times):
    assert read_of(f"{PLAIN}{word} " * 5).count(word) == times


def test_names_keep_their_places_among_what_was_skipped(fast):
    check_masks(
        fast, f"{PLAIN * 9}so your agent ⟦Destiny⟧ hung up {'=' * 70} {PLAIN * 9}in ⟦Narberth⟧"
    )
