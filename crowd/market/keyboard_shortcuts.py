"""The key that chooses each label, such that no key can be mistaken for another label."""

import re
import string
from collections.abc import Sequence

from corpus.label_syntax import ABSTENTION, NONE

MOST_KEYS = 9
"""With more labels, the worker finds one by typing its name or its number."""
_LEADING_DIGIT = re.compile(r"(\d)(?!\d|[.,]\d)")


def shortcuts(labels: Sequence[str], *, multiple: bool = False) -> dict[str, str]:
    """For each label and for the abstention. A label that has no key gets an empty one.

    Labels are numbered from 1, unless one has a digit in it. Then a label such as "0" or "5 stars"
    is chosen by its own digit, and the others by letters. With `multiple`, "none" has a key too.
    """
    if multiple:
        keys = shortcuts(labels)
        return keys | {NONE: "" if "n" in keys.values() else "n"}
    if not any(re.search(r"\d", label) for label in labels):
        return {label: str(n) for n, label in enumerate(labels, start=1)} | {ABSTENTION: "0"}
    if len(labels) > MOST_KEYS:
        return dict.fromkeys(labels, "") | {ABSTENTION: ABSTENTION}
    keys = {}
    for label in sorted(labels, key=len):
        digit = _LEADING_DIGIT.match(label)
        own = str(int(digit[1])) if digit else label.lower()
        if own in set(string.digits + string.ascii_lowercase) - set(keys.values()):
            keys[label] = own
    free = (letter for letter in string.ascii_lowercase if letter not in keys.values())
    return {label: keys.get(label) or next(free) for label in labels} | {ABSTENTION: ABSTENTION}
