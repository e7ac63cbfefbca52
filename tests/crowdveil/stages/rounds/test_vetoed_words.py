import pytest

from crowdveil.stages.rounds.vetoed_words import word_finder


@pytest.mark.parametrize(
    ("word", "text", "is_found"),
    [
        ("hernia", "Two hernias", True),
        ("hernias", "A hernia", True),
        ("refund", "I was refunded", True),
        ("o'brien", "Ask O’Brien", True),
        ("jose", "José's bill", True),
        ("john smith", "Keywords: john, smith", True),
        ("how", "how…", True),
        ("art", "A party for an artist", False),
        ("is", "I do", False),
    ],
)
def test_a_vetoed_word_is_found_in_its_other_forms(word, text, is_found):
    assert word_finder([word])(text) == is_found
