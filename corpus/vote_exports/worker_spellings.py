"""One worker under two spellings of a name, whose votes would count twice."""

import re
from collections.abc import Callable, Hashable, Sequence

from corpus.columns.names import fold
from corpus.errors import InputError


def name_key(worker: str) -> str:
    """The same for `ann lee` and `Ann_Lee`, and for `1` and the `1.0` that pandas makes of it."""
    return re.sub(r"(?<=\d)\.0*$", "", fold(worker))


def refuse_look_alikes(votes: Sequence[tuple[Hashable, str]], where: Callable[[int], str]) -> None:
    """Each vote is its text and its worker. On different texts, two spellings do no harm."""
    keys = {worker: name_key(worker) for worker in {worker for _, worker in votes}}
    if len(set(keys.values())) == len(keys):
        return
    first: dict[tuple[Hashable, str], int] = {}
    for index, (text, worker) in enumerate(votes):
        if votes[earlier := first.setdefault((text, keys[worker]), index)][1] != worker:
            raise InputError(
                f"{where(index)}: the worker is nearly the same as in {where(earlier)}, and both "
                "vote on one item. If it is one person, spell their name one way. If they are two, "
                "make the names differ in more than case and spaces."
            )
