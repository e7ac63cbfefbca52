"""What goes out to workers and what comes back. Nothing here can hold a private record."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Protocol, runtime_checkable

from corpus.errors import InputError
from corpus.label_syntax import ABSTENTION, Choices

MODEL_PREFIX = "model:"
"""Starts the name of each worker that is a language model."""
_NAME = re.compile(r"[A-Za-z0-9_-][A-Za-z0-9_.-]{0,63}")


def _check_name(what: str, value: str) -> None:
    # Names end up in file names and form fields. The value is not quoted: it may be a private id.
    if not isinstance(value, str) or not _NAME.fullmatch(value):
        raise InputError(f"{what} must be 1 to 64 letters, digits, '_', '-' or '.'.")


@dataclass(frozen=True, slots=True)
class Item:
    """A text that strangers may see. The versions of one record share a `group`."""

    id: str
    text: str = field(repr=False)
    group: str

    def __post_init__(self) -> None:
        _check_name("An item's id", self.id)
        _check_name("An item's group", self.group)
        if not isinstance(self.text, str):
            raise TypeError(f"An item's text must be a str, not {type(self.text).__name__}.")


@dataclass(frozen=True)
class Task:
    """What workers are asked. `descriptions` is keyed by label; `examples` maps text to answer."""

    question: str
    labels: tuple[str, ...]
    instructions: str = ""
    descriptions: Mapping[str, str] = field(default_factory=dict)
    examples: Mapping[str, str] = field(default_factory=dict)
    multiple: bool = field(default=False, repr=False)  # stored jobs hold a hash of the repr
    """Whether a text may have any number of the labels."""
    rest: str | None = field(default=None, repr=False)
    """The label that takes whatever the others do not; "" if none does. None goes by the names."""
    earlier_labels: tuple[str, ...] = field(default=(), repr=False)
    """Labels that the task has lost. Votes on work that offered them are still read."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "labels", tuple(self.labels))
        if not self.question.strip():
            raise InputError("The task's question is empty. Say what workers should decide.")
        distinct = {label.strip().casefold() for label in self.labels}
        if len(distinct) < max(2, len(self.labels)) or distinct & {"", ABSTENTION}:
            raise InputError(
                "A task needs two or more labels that differ in more than case. "
                f"An empty label and '{ABSTENTION}' are kept for abstentions."
            )
        if not set(self.descriptions) <= set(self.labels):
            raise InputError(f"Each description must be keyed by one of {list(self.labels)}.")
        choices = self.choices
        if not all(answer in choices for answer in self.examples.values()):
            raise InputError(f"Each example must map a text to {choices.expected}.")

    @property
    def choices(self) -> Choices:
        return Choices(self.labels, self.multiple)

    @property
    def listed_labels(self) -> str:
        """A line of plain text for each label, with its description."""
        return "\n".join(
            f"- {label}: {self.descriptions[label]}" if label in self.descriptions else f"- {label}"
            for label in self.labels
        )

    @property
    def accepted(self) -> Choices:
        """What a vote may say."""
        return Choices((*self.labels, *self.earlier_labels), self.multiple)


@dataclass(frozen=True)
class Batch:
    """Items to get `votes` votes each. Naming an earlier item asks for that many more."""

    name: str
    items: tuple[Item, ...]
    votes: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "items", tuple(self.items))
        _check_name("A batch's name", self.name)
        if not all(isinstance(item, Item) for item in self.items):
            raise TypeError("A batch holds only Items, so that a private record cannot get in.")
        if len({item.id for item in self.items}) < len(self.items):
            raise InputError(f"Batch {self.name} names an item twice.")
        if self.votes < 1:
            raise InputError(f"votes must be at least 1, not {self.votes}.")


@dataclass(frozen=True, slots=True)
class Vote:
    """One worker's answer on one item. A `label` of None is an abstention.

    Where a text may have several labels, `label` joins them with ";" or is "none".
    """

    item: str
    worker: str
    label: str | None
    seconds: float | None = None


class Backend(Protocol):
    """A way to reach workers. It keeps a journal, so any call may come from a new process."""

    def check(self, batch: Batch) -> None:
        """Raise InputError if `publish` would refuse the batch. Nothing is sent."""

    def publish(self, batch: Batch) -> None:
        """Make the batch available, exactly once however often it is called or killed."""

    def collect(self) -> list[Vote]:
        """Every vote so far, at most one for each item and worker."""

    def cancel(self) -> None:
        """Withdraw the open work. Votes already cast are kept."""

    def forget(self, items: Collection[str]) -> None:
        """Erase these items' texts wherever the backend can. Their ids stay valid."""

    def cost(self, batch: Batch) -> Decimal | None:
        """The most that the batch can cost in dollars, or None if the backend pays nobody."""


@dataclass(frozen=True)
class Prospect:
    """Work that is not planned yet: any `count` of the `items`, in at most `batches` batches."""

    items: Sequence[Item]
    count: int
    votes: int
    batches: int
    repeat: bool = False
    """Whether the items will have been asked before."""


@runtime_checkable
class Paying(Protocol):
    """A backend that pays, and can say beforehand how much."""

    def cost(self, batch: Batch) -> Decimal | None: ...

    def most_cost(self, prospect: Prospect) -> Decimal:
        """The most that the work can cost in dollars."""

    def committed(self, unsent: Sequence[Batch] = ()) -> Decimal:
        """The most that the work so far can cost, with these batches that were cut short."""


@runtime_checkable
class Lapsing(Protocol):
    """A backend that can take down an item only together with others."""

    def lapsed(self) -> dict[str, int]:
        """For each item, how many of the votes asked for will never come because of `forget`."""


@runtime_checkable
class Correctable(Protocol):
    """A backend whose votes can be changed after they have been collected."""

    def retracted(self) -> list[Vote]:
        """The votes that an earlier `collect` gave, and that no longer stand."""


@runtime_checkable
class Moderated(Protocol):
    """A backend whose workers can be blocked by the owner, and told to wait for more."""

    def blocked(self) -> dict[str, bool]:
        """The blocked workers, and whether each one's votes are to be set aside."""

    def withdraw_repeats(self, items: Collection[str]) -> None:
        """Withdraw the open work that asks about these items for a second time."""

    def expect(self, votes: int) -> None:
        """Say that later batches may ask for this many votes."""
