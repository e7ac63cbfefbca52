"""What the small model is given to read."""

import re

import pytest

from pii.languages.language import english
from pii.ner.skimming import skim
from tests.pii.kit import check_masks

PLAIN = "the machine stopped working again after they replaced the pump and they would not fix it "


def skimmed(text):
    tokens = list(re.finditer(r"\w+|\S", text))
    picked = skim(text, [token.span() for token in tokens], english().lexicon)
    return [tokens[index][0] for index in picked]


@pytest.mark.parametrize("text", ["", "12 - 34", PLAIN, PLAIN.capitalize()])
def test_plain_words_are_not_read(text):
    assert skimmed(text) == []


@pytest.mark.parametrize("word", ["Pump", "okoro", "hunter", "zorvex", "Will"])
def test_a_possible_name_is_read_with_eight_tokens_on_each_side(word):
    assert skimmed(f"{PLAIN}{word} {PLAIN}") == [*PLAIN.split()[-8:], word, *PLAIN.split()[:8]]


def test_only_the_ends_of_a_run_of_digits_and_marks_are_read():
    assert skimmed("Okoro 1-2-3-4-5 called") == ["Okoro", "1", "-", "5", "called"]


def test_names_keep_their_places_among_what_was_skipped(fast):
    check_masks(
        fast, f"{PLAIN * 9}so your agent ⟦Destiny⟧ hung up {'=' * 70} {PLAIN * 9}in ⟦Narberth⟧"
    )
