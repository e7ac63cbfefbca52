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
        ("noted", "Not yet", False),
        ("thing", "The end", False),
        ("james", "A jam", False),
    ],
)
def test_a_vetoed_word_is_found_in_its_other_forms(word, text, is_found):
    assert word_finder([word])(text) == is_found


@pytest.mark.parametrize(
    "forms",
    [
        "add adds added adding",
        "diagnose diagnoses diagnosed diagnosing",
        "use uses used using",
        "stab stabs stabbed stabbing",
        "visit visits visited visiting",
        "deny denies denied denying",
        "rash rashes",
    ],
)
def test_each_form_of_a_vetoed_word_finds_every_other_even_as_an_opening(forms):
    for vetoed in forms.split():
        assert all(map(word_finder([vetoed]), (f"{form}…" for form in forms.split()))), vetoed
