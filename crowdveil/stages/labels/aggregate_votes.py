"""Aggregate the store's votes, by published text or by record."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import TYPE_CHECKING

import aggregation
from corpus.label_syntax import Choices
from crowdveil.store.database import Store
from crowdveil.store.owner_answers import NO_LABEL

if TYPE_CHECKING:
    import numpy as np

    from aggregation.result import Aggregate

_NO_ANSWER = (None, NO_LABEL)  # no control question, or one that a change of labels has voided


@dataclass(frozen=True)
class Tally:
    """It reads only the published texts and their votes, so it may steer what is asked next."""

    store: Store
    method: str
    choices: Choices
    target: str | None
    _last: dict[bool, tuple[object, "Aggregate"]] = field(default_factory=dict, repr=False)
    """The latest result of each kind, with the votes that it came from."""

    @property
    def labels(self) -> Sequence[str]:
        return self.choices.labels

    @property
    def target_column(self) -> int | None:
        return None if self.target is None else self.labels.index(self.target)

    def by_text(self) -> "Aggregate":
        return self._aggregate(by_record=False)

    def by_record(self) -> "Aggregate":
        """One result for all the versions of each record."""
        return self._aggregate(by_record=True)

    def text_posteriors(self, items: Sequence[str]) -> "np.ndarray":
        """A row for each item and a column for each label; NaN where nobody gave a label."""
        result = self.by_text()
        return result.posteriors[result.labels.notna()].reindex(items).to_numpy(dtype=float)

    def _aggregate(self, *, by_record: bool) -> "Aggregate":
        import pandas as pd

        published = self.store.items.published()
        answers = {item.group if by_record else item.id: item.answer for item in published}
        values = attrgetter("group" if by_record else "item", "worker", "label", "version")
        rows = list(map(values, self.store.votes.all()))
        given = (rows, list(answers.items()), len(published))
        if by_record in self._last and self._last[by_record][0] == given:
            return self._last[by_record][1]
        votes = pd.DataFrame(rows, columns=["item", "worker", "label", "version"])
        if len(answers) == len(published):  # each has one version
            votes = votes.drop(columns="version")
        result = aggregation.aggregate(
            votes,
            method=self.method,
            labels=self.labels,
            multiple=self.choices.multiple,
            target=self.target,
            items=list(answers),
            controls={item: answer for item, answer in answers.items() if answer not in _NO_ANSWER}
            or None,
        )
        self._last[by_record] = (given, result)
        return result
