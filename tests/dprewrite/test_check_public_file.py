import pytest

from corpus.errors import InputError
from dprewrite.check_public_file import check_public_texts

PRIVATE = [f"Zorvex owes {number}" for number in range(10)]
PUBLIC = [f"Hello {number}" for number in range(8)]
LONG = "My neighbour Quillane was admitted on Tuesday and nobody has told the family why"


def test_a_fifth_may_be_shared_and_no_more():
    assert check_public_texts([*PUBLIC, *PRIVATE[:2]], PRIVATE) == []
    with pytest.raises(InputError, match=r"public\.csv holds 3 of the 10") as caught:
        check_public_texts(PRIVATE[:3], PRIVATE, name="public.csv")
    assert "Zorvex" not in str(caught.value)


def test_a_few_texts_copied_from_many_private_ones_are_refused():
    with pytest.raises(InputError, match="2 of its 9 texts"):
        check_public_texts([*PUBLIC[:7], *PRIVATE[:2], "", ""], PRIVATE)


def test_case_spacing_and_punctuation_hide_nothing():
    with pytest.raises(InputError):
        check_public_texts([f" {text.upper().replace(' ', ',  ')}!" for text in PRIVATE], PRIVATE)


def test_empty_texts_are_not_shared_and_do_not_dilute():
    assert check_public_texts(["", "hello"], ["", "", "goodbye"]) == []
    with pytest.raises(InputError):
        check_public_texts(PRIVATE, PRIVATE + [""] * 100)


def test_a_long_text_in_both_is_reported_by_number(caplog):
    (warning,) = check_public_texts([*PUBLIC, LONG], [*PRIVATE, LONG])
    assert "text 9" in warning
    assert warning in caplog.text
    assert "Quillane" not in caplog.text


@pytest.mark.parametrize(
    ("text", "warned"),
    [
        ("write to ana@example.org", True),
        ("call (202) 555-0143", True),
        ("card 4111 1111 1111 1111", True),
        ("see https://example.org/u/ana", True),
        ("flight 1291 at 10:30 on 2024-03-09", False),
        ("meet me @ noon", False),
    ],
)
def test_contact_details(text, warned):
    assert bool(check_public_texts([text], PRIVATE)) == warned
