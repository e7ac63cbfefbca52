"""The answers in a task of Label Studio's JSON export, and what its ticked choices mean."""

import unicodedata
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from corpus.label_syntax import ABSTENTION, NONE, typed_label

QUESTION = "label"  # its name in the outbox's config
CANT_TELL = f"{ABSTENTION} Can't tell"
NONE_OF_THESE = "∅ None of these"
JOINER = "\u2060"
"""Invisible. Around a "$", it keeps Label Studio from taking "$5" for a key of the data."""


class Annotation(NamedTuple):
    user: str
    answers: dict[str, list[str]]
    """The choices, by the name of their question."""
    seconds: Any


def annotations(entries: Iterable[Mapping[str, Any]]) -> list[Annotation]:
    """The latest last. A skipped or empty annotation is no answer."""
    found = []
    for entry in sorted(entries, key=lambda entry: entry.get("updated_at") or ""):
        answers = {
            _question(str(result["from_name"])): meaning(result["value"]["choices"])
            for result in (() if entry.get("was_cancelled") else entry.get("result") or ())
            if result["type"] == "choices" and result["value"]["choices"]
        }
        if answers:
            user = entry["completed_by"]
            name = str(user["id"] if isinstance(user, dict) else user)
            found.append(Annotation(name, answers, entry.get("lead_time")))
    return found


def _question(name: str) -> str:
    return typed_label(name, [QUESTION]) or unicodedata.normalize("NFC", name)


def latest(found: Iterable[Annotation], question: str) -> list[Annotation]:
    """Each user's last that answers the question."""
    return list({one.user: one for one in found if question in one.answers}.values())


def rival(question: str, answered: Iterable[Collection[str]]) -> str | None:
    """A name that may be the question's own in another config, so that its votes would be lost.

    `answered` has the names in each annotation. One that is seen beside the question is another's.
    """
    groups = list(answered)
    others = {name for names in groups if question in names for name in names}
    return next((name for names in groups for name in names if name not in others), None)


def meaning(choices: list[str]) -> list[str]:
    """Label Studio cannot keep our two last boxes apart from the labels. Both at once say "?"."""
    if CANT_TELL in choices or (NONE_OF_THESE in choices and len(choices) > 1):
        return [ABSTENTION]
    return [NONE if choice == NONE_OF_THESE else choice.replace(JOINER, "") for choice in choices]
