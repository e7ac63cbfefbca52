"""The sets of labels that a job has had, and what an answer in an earlier set means today.

Votes are stored as they were cast and translated when they are read, so no change destroys one.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import chain
from math import nan
from typing import Any, NamedTuple

from corpus.label_syntax import NONE, SEPARATOR, Choices
from corpus.tables.cells import match_label
from crowdveil.store.base import Part

Bounds = tuple[str, str]
"""With several labels, two answers: the labels that a record surely has, and all that it may."""

_DROPPED = ""
"""Among the labels that an old one has become, it stands for a label that was dropped."""


class Reach(NamedTuple):
    """The labels that a text surely has, and all that it may have."""

    sure: frozenset[str]
    possible: frozenset[str]

    @classmethod
    def of_most(cls, reaches: Sequence["Reach | None"]) -> "Reach":
        """What more than half of these say."""

        def in_most(groups: Iterable[frozenset[str]]) -> frozenset[str]:
            counts = Counter(chain.from_iterable(groups))
            return frozenset(label for label, count in counts.items() if 2 * count > len(reaches))

        told = [reach for reach in reaches if reach]
        return cls(in_most(r.sure for r in told), in_most(r.possible for r in told))

    def ticks(self, labels: Sequence[str]) -> list[float]:
        """For each label, 1 if the text has it, 0 if not, and NaN if that is open."""
        return [nan if name in self.possible - self.sure else name in self.sure for name in labels]


def brought_within(bounds: Bounds, answer: str, choices: Choices) -> str:
    """The answer, with the labels that the bounds settle put right."""
    least, most, given = (set(choices.split(one)) for one in (*bounds, answer))
    return choices.join(least | (most & given))


@dataclass(frozen=True)
class Edition:
    """One set of labels, and how it came from the set before it."""

    labels: Sequence[str]
    became: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each label of the set before, what it has become. One that left unexplained is absent."""
    table: Mapping[str, Any] = field(default_factory=dict)
    """`task.old_labels` as it was written, so that no line of it takes effect twice."""


@dataclass(frozen=True)
class LabelHistory:
    """An edition is known by its place among the `editions`. The last is today's."""

    editions: Sequence[Edition]
    multiple: bool = False
    catch_alls: Collection[str] = ()
    """Today's labels that have no topic, from which a label that is added may take records."""
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Today's labels for each of the owner's older names, which the job itself never had."""

    @property
    def today(self) -> int:
        return len(self.editions) - 1

    @property
    def labels(self) -> Sequence[str]:
        return self.editions[-1].labels

    def besides(self, labels: Sequence[str]) -> tuple[str, ...]:
        """Every label that there has been, but for these."""
        names = [*self.aliases, *(name for edition in self.editions for name in edition.labels)]
        by_key = {name.strip().casefold(): name for name in names}
        taken = {label.strip().casefold() for label in labels}
        if self.multiple:
            taken |= {NONE, *(key for key in by_key if SEPARATOR in key)}
        return tuple(name for key, name in by_key.items() if key not in taken)

    def carry(self, cell: Any, edition: int) -> str | None:
        """Today's answer for one that was given under an edition; None if it has no single one."""
        if (images := self._images(cell, edition)) is None or any(len(i) > 1 for i in images):
            return None
        labels = set().union(*images) - {_DROPPED}
        return self._accepted.join(labels) if labels or self.multiple else None

    def still_holds(self, cell: Any, edition: int | None = None) -> str | None:
        """As `carry`, but None also if a label that was added since could belong in the answer.

        Without an `edition`, each label has its latest meaning.
        """
        edition = self.today if edition is None else edition
        answer = self.carry(cell, edition)
        return None if answer is None or self._rivals(answer, edition) else answer

    def bounds(self, least: Any, most: Any, edition: int) -> Bounds | None:
        """Today's bounds for those of an earlier edition. Give a whole answer as both bounds."""
        lower, upper = self.reach(least, edition), self.reach(most, edition)
        if not self.multiple or lower is None or upper is None:
            return None
        every = upper.possible.union(self.added_since(edition))
        return self._accepted.join(lower.sure), self._accepted.join(every)

    def reach(self, cell: Any, edition: int) -> Reach | None:
        """What an answer under an edition still says of today's labels; None if it says nothing."""
        if (images := self._images(cell, edition)) is None:
            return None
        sure = frozenset().union(*(image for image in images if len(image) == 1))
        possible = frozenset().union(*images)
        if _DROPPED in possible and not self.multiple:
            return None
        return Reach(sure - {_DROPPED}, possible - {_DROPPED})

    def read_column(self, cells: Iterable[str]) -> dict[str, str | None]:
        """Today's answer for each cell, or None if it is in doubt. Unknown labels are left out."""
        return {cell: self.still_holds(cell, n) for cell, n in self.date_column(cells).items()}

    def date_column(self, cells: Iterable[str]) -> dict[str, int]:
        """The edition under which each cell is read.

        A column does not say when it was filled in. So a label keeps an earlier meaning until the
        column uses one of the labels that have since taken from it.
        """
        read = {cell: self._accepted.read(cell) for cell in set(cells)}
        named = {cell: set(self._accepted.split(a)) for cell, a in read.items() if a is not None}
        used = set().union(*named.values())

        def is_from(cell: str, edition: int) -> bool:
            if not all(match_label(name, self.editions[edition].labels) for name in named[cell]):
                return False
            takers = set().union(*self._images(cell, edition) or ())
            takers |= self._rivals(self.carry(cell, edition), edition)
            return used.isdisjoint(takers - named[cell])

        found = {}
        for cell in named:
            edition = next((n for n in range(self.today) if is_from(cell, n)), self.today)
            if self._images(cell, edition) is not None:
                found[cell] = edition
        return found

    def added_since(self, edition: int) -> list[str]:
        """Today's labels that come from none of that edition's."""
        reached = set().union(*self._images_of_all(edition))
        return [label for label in self.labels if label not in reached]

    def new_since(self, edition: int) -> list[str]:
        """The labels that were added or that a split has brought: no earlier vote is for them."""
        whole = {min(image) for image in self._images_of_all(edition) if len(image) == 1}
        return [label for label in self.labels if label not in whole]

    def has_voided_since(self, edition: int) -> bool:
        """Whether some answer of that edition has no single one today."""
        return any(self.carry(label, edition) is None for label in self.editions[edition].labels)

    @cached_property
    def _accepted(self) -> Choices:
        return Choices((*self.labels, *self.besides(self.labels)), self.multiple)

    def _rivals(self, answer: str | None, edition: int) -> set[str]:
        is_open = self.multiple or answer in self.catch_alls
        return set(self.added_since(edition)) if is_open else set()

    def _images_of_all(self, edition: int) -> list[set[str]]:
        return [self._image(label, edition) or set() for label in self.editions[edition].labels]

    def _images(self, cell: Any, edition: int) -> list[set[str]] | None:
        if (answer := self._accepted.read(cell)) is None:
            return None
        images = [self._image(label, edition) for label in self._accepted.split(answer)]
        return [image for image in images if image] if all(images) else None

    def _image(self, label: str, edition: int) -> set[str] | None:
        """Today's labels for one. If the edition lacks it, a later one is tried, then an earlier.

        Workers may have been told of a change before the job was, or after.
        """
        for start in (*range(edition, self.today + 1), *reversed(range(edition))):
            if (name := match_label(label, self.editions[start].labels)) is not None:
                image = {name}
                for later in self.editions[start + 1 :]:
                    became = {**later.became, _DROPPED: ()}
                    if not image <= became.keys():
                        return self._alias(label)
                    image = {new for old in image for new in became[old] or [_DROPPED]}
                return image
        return self._alias(label)

    def _alias(self, label: str) -> set[str] | None:
        name = match_label(label, list(self.aliases))
        return None if name is None else set(self.aliases[name]) or {_DROPPED}


class Editions(Part):
    def history(self) -> LabelHistory:
        """A store that lists no editions has had one: the labels among its settings."""
        asking = (self._database.get("settings") or {}).get("asking", {})
        stored = self._database.get("editions") or [{"labels": asking.get("task.labels", [])}]
        return LabelHistory([Edition(**one) for one in stored], asking.get("task.multiple", False))

    def keep(self, editions: Sequence[Edition]) -> None:
        if (listed := list(map(asdict, editions))) != self._database.get("editions"):
            self._database.put("editions", listed)

    def ever_offered(self) -> list[str]:
        """Every label that a batch has offered to workers."""
        editions, places = self.history().editions, self._column("SELECT edition FROM batches")
        return list(dict.fromkeys(label for place in places for label in editions[place].labels))

    def count_outdated_votes(self) -> int:
        """Those on texts asked in today's labels that name an earlier one, and so say nothing."""
        history = self.history()
        cast = self._db.execute(
            "SELECT label, count(*) FROM votes JOIN first_asked USING (item) "
            "WHERE label NOT NULL AND edition = ? GROUP BY label",
            (history.today,),
        )
        return sum(count for label, count in cast if not history.carry(label, history.today))

    def first_offered(self) -> dict[str, int]:
        """For each published item, the edition under which it was first asked."""
        return dict(self._db.execute("SELECT item, edition FROM first_asked"))

    def last_offered(self, release: str) -> int | None:
        """The edition under which a release's latest new items were published, if any were."""
        return self._value("SELECT max(edition) FROM first_asked WHERE release = ?", release)
