"""Which texts and names show whose they are, even outside their corpus."""

import re
import unicodedata
import zlib

_TWENTY_LETTERS = re.compile(r"(?:[\W_]*+[^\W_]){20}")
_SERIAL = re.compile(r"[^\d@]*\d{1,6}")
_WORD = re.compile(r"[^\W\d_]+")
_NOT_WORDING = re.compile(r"[\W_]+")


def wording(text: str) -> str:
    """The text without what tidying it would change: case, spacing and punctuation."""
    return _NOT_WORDING.sub("", unicodedata.normalize("NFKC", text).casefold()) or text


def is_telling(text: str) -> bool:
    """Whether it has 20 letters or digits. Strangers share shorter texts, such as "thanks"."""
    return bool(_TWENTY_LETTERS.match(text))


def is_serial(person: str) -> bool:
    """Whether this is a number such as 17 or C-0042, which every system hands out afresh."""
    return bool(_SERIAL.fullmatch(person))


def is_long_number(id: str) -> bool:
    """Whether this id has too many digits to be a row's number, as that of an order has."""
    return sum(map(str.isdigit, id)) >= 7


def sketch(text: str) -> int:
    """A number that an edit most likely leaves as it is, and is too short to give a word away.

    It comes from the least hash of any three words in a row. Two texts agree on that with a chance
    equal to the share of such runs that they have in common.
    """
    words = " ".join(_WORD.findall(text.casefold())).encode().split()
    runs = map(b" ".join, zip(words, words[1:], words[2:], strict=False))
    return min(map(zlib.crc32, runs), default=zlib.crc32(b" ".join(words))) % 2**16
