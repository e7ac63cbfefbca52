"""The answers in a task of Label Studio's JSON export, and what its ticked choices mean."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from corpus.label_syntax import ABSTENTION, NONE

CANT_TELL = f"{ABSTENTION} Can't tell"
NONE_OF_THESE = "∅ None of these"
JOINER = "\u2060"
"""Invisible. Around a "$", it keeps Label Studio from taking "$5" for a key of the data."""


class Annotation(NamedTuple):
    question: str
    user: str
    choices: list[str]
    seconds: Any


def annotations(entries: Iterable[Mapping[str, Any]]) -> Iterator[Annotation]:
    """Each user's latest answer to each question. A skipped or empty annotation is no answer."""
    latest = {}
    for entry in sorted(entries, key=lambda entry: entry.get("updated_at") or ""):
        for result in () if entry.get("was_cancelled") else entry.get("result") or ():
            if result["type"] == "choices" and (choices := result["value"]["choices"]):
                user = entry["completed_by"]
                key = result["from_name"], str(user["id"] if isinstance(user, dict) else user)
                latest[key] = Annotation(*key, meaning(choices), entry.get("lead_time"))
    return iter(latest.values())


def meaning(choices: list[str]) -> list[str]:
    """Label Studio cannot keep our two last boxes apart from the labels. Both at once say "?"."""
    if CANT_TELL in choices or (NONE_OF_THESE in choices and len(choices) > 1):
        return [ABSTENTION]
    return [NONE if choice == NONE_OF_THESE else choice.replace(JOINER, "") for choice in choices]
