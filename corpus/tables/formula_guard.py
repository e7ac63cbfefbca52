"""Keep a spreadsheet from running a text as a formula, and undo that when the file is read."""

import re

_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠].)", re.DOTALL)
_SIGNED_NUMBER = re.compile(r" *[+-][0-9.,]+(?:[eE][+-]?[0-9]+)?%? *")


class Unguarded(str):
    """A text read without its apostrophe, which may have been a formula's guard or its author's."""


def _could_be_formula(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _SIGNED_NUMBER.fullmatch(text)


def guard_formula(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would evaluate. Numbers are left alone.

    Text that looks guarded already gets another, so that `unguard_formula` is an exact inverse.
    """
    return "'" + text if not text[:1].isalnum() and _could_be_formula(text) else text


def unguard_formula(text: str) -> str:
    return Unguarded(text[1:]) if text[:1] == "'" and _could_be_formula(text[1:]) else text
