"""What the task says about each label. All of it is public, so it may steer a mechanism."""

import re
from collections.abc import Mapping, Sequence
from typing import Protocol

_AGREES = frozenset({"yes", "y", "true", "1", "ja", "oui", "sí", "si", "sim"})
_CATCH_ALL = re.compile(
    r"others?|misc|miscellaneous|neither|none|none of (these|those|them|the (above|others))"
    r"|(something|anything|everything) else|sonstiges|anderes?|autres?|otr[oa]s?|altro"
)
_DECLINES = re.compile(r"no|n|false|0|unknown|n/a|nein|non|não")
_BY_EXCLUSION = re.compile(
    r"\b(no|not|none|nothing|neither|never|without|cannot|\w+n['’]t|non|unrelated|unclear"
    r"|else|others?|otherwise|rest|remaining|misc|miscellaneous|anything|everything|catch-all"
    r"|nicht\w*|kein\w*|ander\w+|sonst\w*|pas|aucune?|autres?|ning[uú]n\w*|otr[oa]s?|demás)\b",
    re.IGNORECASE,
)
"""Finds that a description says what its texts are not, as "Anything else" does."""


class TaskWording(Protocol):
    """What workers are asked, as in `crowd.Task`."""

    @property
    def question(self) -> str: ...
    @property
    def labels(self) -> Sequence[str]: ...
    @property
    def instructions(self) -> str: ...
    @property
    def descriptions(self) -> Mapping[str, str]: ...
    @property
    def examples(self) -> Mapping[str, str]: ...
    @property
    def multiple(self) -> bool: ...
    @property
    def rest(self) -> str | None: ...


def describe(task: TaskWording, label: str) -> str:
    """A label as words, with its description if it has one."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", label)
    description = " ".join(task.descriptions.get(label, "").split())
    return f"{name}: {description}" if description else name


def topic(task: TaskWording, label: str) -> str | None:
    """What the texts of a label are about; None for the rest label, and for a bare "no"."""
    if label == task.rest or _names_no_topic(task, label):
        return None
    if _plain(label) in _AGREES:
        return task.descriptions.get(label) or task.question
    return describe(task, label)


def rest_label(task: TaskWording) -> str | None:
    """The label that takes whatever the others do not, if there is one.

    Unless the task names it, it is one that has no topic: an "other" sooner than a "no".
    """
    if task.multiple:
        return None
    if task.rest is not None:
        return task.rest or None
    bare = [label for label in task.labels if topic(task, label) is None]
    return min(bare, key=lambda label: not _CATCH_ALL.fullmatch(_plain(label)), default=None)


def has_rest(task: TaskWording) -> bool:
    return rest_label(task) is not None


def _names_no_topic(task: TaskWording, label: str) -> bool:
    """Whether it has a name such as "other" or "no", and no description of a topic."""
    name, description = _plain(label), task.descriptions.get(label, "").strip()
    if not (_CATCH_ALL.fullmatch(name) or _DECLINES.fullmatch(name)):
        return False
    # A numbered label may well be "Card not working", and so may any once the rest is named.
    may_exclude = name != "0" and task.rest is None
    return not description or (may_exclude and bool(_BY_EXCLUSION.search(description)))


def _plain(label: str) -> str:
    return " ".join(re.split(r"[\s_-]+", label.strip().casefold()))


def prose(task: TaskWording) -> str:
    """What the task says in whole phrases, which shows its language as the labels may not."""
    return "\n".join([task.question, task.instructions, *task.descriptions.values()])


def wording(task: TaskWording) -> str:
    """Everything that the task says."""
    labels = (describe(task, label) for label in task.labels)
    return "\n".join([task.question, task.instructions, *labels, *task.examples])
