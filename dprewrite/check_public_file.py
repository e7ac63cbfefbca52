"""Checks that a file of public text is not, by mistake, private.

Public text is published as it is. It is never filtered against the private texts, because the
gaps would tell what they are; so these checks refuse or warn, and change nothing.
"""

import logging
import re
import unicodedata
from collections.abc import Sequence

from corpus.errors import InputError

LARGEST_OVERLAP = 0.2
LONG_TEXT = 60  # letters and digits: people rarely write this much alike by chance
SHOWN = 5

_CONTACT = re.compile(
    r"""\w@[\w-]+\.\w           # an email address
    |https?://|\bwww\.\w        # a link
    |(?:\d[ ().-]{0,2}){9}      # a phone, card or account number
    """,
    re.VERBOSE | re.IGNORECASE,
)


def check_public_texts(
    public_texts: Sequence[str],
    private_texts: Sequence[str],
    *,
    name: str = "The public file",
    by_chance: int = 1,
) -> list[str]:
    """Refuse if over a fifth of either set of texts is in the other, and warn of lesser signs.

    Up to `by_chance` distinct texts may be in both, so that no one record brings on a refusal by
    itself. Texts are compared without case, spacing or punctuation. The warnings are logged and
    returned. They quote nothing but depend on the private texts, so are for the owner alone.
    """
    public = [letters(text) for text in public_texts]
    private = [own for text in private_texts if (own := letters(text))]
    shared = set(public).intersection(private)
    overlap = sum(own in shared for own in private)
    copied, total = sum(own in shared for own in public), sum(map(bool, public))
    is_much = overlap > LARGEST_OVERLAP * len(private) or copied > LARGEST_OVERLAP * total
    if len(shared) > by_chance and overlap > LARGEST_OVERLAP * len(private):
        raise InputError(
            f"{name} holds {overlap:,} of the {len(private):,} private texts, and would be "
            "published as it is. Use public text from another source; do not just delete the "
            'shared rows, since the gaps would tell. With none, use the rewriter "synthetic".'
        )
    if len(shared) > by_chance and is_much:
        raise InputError(
            f"{name} would be published as it is, but {copied:,} of its {total:,} texts are among "
            "the private ones. Use texts from another source, or write new ones."
        )

    signs = {
        "also among the private texts": [
            own in shared and (is_much or len(own) >= LONG_TEXT) for own in public
        ],
        "likely to hold contact details or identifiers": [
            has_contact_details(text) for text in public_texts
        ],
    }
    warnings = []
    for sign, flags in signs.items():
        if numbers := [str(number) for number, flag in enumerate(flags, start=1) if flag]:
            listed = ", ".join(numbers[:SHOWN]) + (", …" if len(numbers) > SHOWN else "")
            warnings.append(
                f"{name} is published as it is, and has texts that are {sign} ({len(numbers):,} "
                f"in all: text {listed}). Make sure that anyone may see them."
            )
            logging.getLogger(__name__).warning(warnings[-1])
    return warnings


def has_contact_details(text: str) -> bool:
    return _CONTACT.search(text) is not None


def letters(text: str) -> str:
    """A text without its case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())
