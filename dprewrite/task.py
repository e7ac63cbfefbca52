"""What the task says about each label. All of it is public, so it may steer a mechanism."""

import re
from collections.abc import Mapping, Sequence
from typing import Protocol

_AGREES = frozenset({"yes", "y", "true", "1"})
_THE_REST = frozenset(
    {"no", "n", "false", "0", "other", "others", "none", "neither", "misc", "unknown", "n/a"}
)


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


def describe(task: TaskWording, label: str) -> str:
    """A label as words, with its description if it has one."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", label)
    description = " ".join(task.descriptions.get(label, "").split())
    return f"{name}: {description}" if description else name


def topic(task: TaskWording, label: str) -> str | None:
    """What the texts of a label are about; None for one such as "no", which takes all the rest."""
    name = label.strip().casefold()
    if name in _THE_REST:
        return None
    if name in _AGREES:
        return task.descriptions.get(label) or task.question
    return describe(task, label)


def has_rest(task: TaskWording) -> bool:
    """Whether one of the labels takes whatever the others do not."""
    return any(topic(task, label) is None for label in task.labels)


def prose(task: TaskWording) -> str:
    """What the task says in whole phrases, which shows its language as the labels may not."""
    return "\n".join([task.question, task.instructions, *task.descriptions.values()])


def wording(task: TaskWording) -> str:
    """Everything that the task says."""
    labels = (describe(task, label) for label in task.labels)
    return "\n".join([task.question, task.instructions, *labels, *task.examples])
