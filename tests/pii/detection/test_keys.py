"""Keys with no known prefix. They are drawn at run time, so that no scanner finds one here."""

import random
from string import ascii_letters, ascii_lowercase, digits

import pytest

from tests.pii.kit import check_masks


def drawn(length, alphabet=ascii_letters):
    return "".join(random.Random(length).choices(alphabet, k=length))


CASES = {
    "short": f"It fails with ⟦{drawn(16)}⟧ again.",
    "few_digits": f"It fails with ⟦{drawn(7, ascii_lowercase)}4{drawn(4)}7{drawn(3)}⟧ again.",
    "prefixed": f"It fails with ⟦api_org_{drawn(34)}⟧ again.",
    "marks": f"It fails with ⟦{drawn(3)}8Q~{drawn(9)}.{drawn(12)}~{drawn(11)}⟧ again.",
    "padded": f"data:\n  db: ⟦{drawn(10)}==⟧",
    "called_a_key": f"My storage key is ⟦{drawn(15, ascii_lowercase)}⟧ and it fails.",
    "header": f"Authorization: ⟦{drawn(11, ascii_lowercase)}{drawn(1, digits)}⟧",
    "identifiers": "It calls getUserByIdApi, useEffectOnceAsync and toBeInTheDocument.",
    "other_keys": "The primary key is customer_order_id, and we sort by key=str.casefold(x).",
}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_gibberish_goes_and_names_made_of_words_stay(fast, case):
    check_masks(fast, case)
