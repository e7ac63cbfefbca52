"""The names of the methods. Light to import, so that settings can be checked without pandas."""

import difflib
import re

from corpus.errors import InputError

_NAMED = ("auto", "mv", "mace", "ds", "mv_mv", "mace_mv", "mace_t0")
_THRESHOLD = re.compile(r"t([0-9]{1,9})")


def check_method(name: str, *, multiple: bool = False) -> str:
    """Return the method's name as `aggregate` spells it, or raise `InputError`."""
    method = name.strip().lower()
    if multiple and threshold_of(method) is not None:
        able = ", ".join(other for other in _NAMED if threshold_of(other) is None)
        raise InputError(
            f"The method {method} chooses between a target and the other labels, so it cannot "
            f"give an item several. Use one of {able}."
        )
    if method in _NAMED or _THRESHOLD.fullmatch(method):
        return method
    nearest = difflib.get_close_matches(method, _NAMED, n=1)
    hint = f" Did you mean {nearest[0]}?" if nearest else ""
    raise InputError(
        f"There is no method {name!r}.{hint} Use one of {', '.join(_NAMED)}, or t0, t1, t2, ..."
    )


def threshold_of(method: str) -> int | None:
    """The x of a method that ends in a tx rule, and None for any other."""
    rule = _THRESHOLD.fullmatch(method.removeprefix("mace_"))
    return int(rule[1]) if rule else None


def needs_target(method: str) -> bool:
    """Whether the method makes sense only with a target label."""
    return threshold_of(check_method(method)) is not None
