"""How a text, an id or a person is recognised again, even after an edit or in another corpus."""

import hashlib
import re
import unicodedata
import zlib

from corpus.columns.names import ID_WORDS, words

_TWENTY_LETTERS = re.compile(r"(?:[\W_]*+[^\W_]){20}")
_WORD = re.compile(r"[^\W\d_]+")
_NOT_LETTERS = re.compile(r"[\W_]+")
_ASCII_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())
_ANYONE = re.compile(r"cust|client|user|account|member|person|contact|requester|uid|pid")


def letters(text: str) -> str:
    """The text without case, spacing or punctuation."""
    if text.isascii():  # ten times as quick
        return text.encode().translate(None, _ASCII_NOT_LETTERS).lower().decode()
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKC", text).casefold())


def wording(text: str) -> str:
    """What tidying a text would leave as it is: its letters or, if it has none, all of it."""
    return letters(text) or text


def is_telling(text: str) -> bool:
    """Whether it has 20 letters or digits. Strangers share shorter texts, such as "thanks"."""
    return bool(_TWENTY_LETTERS.match(text))


def fingerprint(text: str, id: str) -> str:
    """A hash by which to know a text that is not kept. One that is not telling needs its id too.

    The stored formats call it a "mark".
    """
    named = wording(text) if is_telling(text) else f"{wording(text)}\0{id}"
    return hashlib.sha256(named.encode(errors="replace")).hexdigest()[:32]


def is_serial(person: str) -> bool:
    """Whether this is a number such as 17, which every system hands out afresh."""
    return person.isdecimal() and not is_long_number(person)


def kind_of_person(column: str) -> str:
    """What a column's name says of its persons, such that renaming it seldom changes that.

    `Patient No` and `patient_id` are of one kind, and so are `customer`, `client` and `user_id`.
    """
    name = "".join(word for word in words(column) if word not in ID_WORDS)
    return "anyone" if not name or _ANYONE.search(name) else name[:4]


def is_long_number(id: str) -> bool:
    """Whether this id has too many digits to be a row's number, as that of an order has."""
    return sum(map(str.isdigit, id)) >= 7


def sketch(text: str) -> int:
    """A number that an edit most likely leaves as it is, and is too short to give a word away.

    Two texts agree on it with a chance equal to the share of three-word runs that they both have.
    """
    return zlib.crc32(passage(text, 3)) % 2**16


def passage(text: str, length: int) -> bytes:
    """The run of `length` words that has the smallest hash. A shorter text is one run."""
    found = " ".join(_WORD.findall(text.casefold())).encode().split()
    runs = map(b" ".join, zip(*(found[start:] for start in range(length)), strict=False))
    return min(runs, key=zlib.crc32, default=b" ".join(found))
