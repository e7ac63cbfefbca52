"""What aggregation returns."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd
from scipy.special import entr

from aggregation.scores.controls_and_suspect_workers import worker_table
from aggregation.scores.krippendorff_alpha import alpha_of
from aggregation.votes.arrays import Floats
from aggregation.votes.from_frame import CodedVotes


@dataclass(frozen=True, eq=False)
class Aggregate:
    """Labels for items, and what the votes say about the workers.

    `table` has the columns item, label, confidence and tie. An item without a usable vote has
    the label None and no confidence, and its row of `posteriors` holds the classes' overall shares.
    `flips` is what auto learnt from versions: for each class, what its rewrites look like.

    If an item may have several labels, its label joins them with ";" or is "none". Its posteriors
    are each label's own chance, and its confidence is the chance that all of them are right.
    """

    method: str
    table: pd.DataFrame = field(repr=False)
    posteriors: pd.DataFrame = field(repr=False)
    flips: pd.DataFrame | None = field(repr=False)
    _coded: CodedVotes = field(repr=False)
    _competence: Floats | None = field(repr=False)

    @property
    def multiple(self) -> bool:
        return self._coded.ticks is not None

    @property
    def labels(self) -> pd.Series:
        """The label of each item, indexed by item."""
        return pd.Series(self.table["label"].array, self.posteriors.index, object, name="label")

    @property
    def entropies(self) -> pd.Series:
        """The entropy of each item's posterior, in nats."""
        entropy = item_entropy(self.posteriors.to_numpy(), multiple=self.multiple)
        return pd.Series(entropy, self.posteriors.index, name="entropy")

    @property
    def alpha(self) -> float:
        """Krippendorff's α of the votes; NaN where it is undefined."""
        return alpha_of(self._coded)

    @cached_property
    def workers(self) -> pd.DataFrame:
        """A row for each worker: votes, agreement, competence, controls, and any suspicion."""
        return worker_table(self._coded, self._competence)


def item_entropy(posteriors: Floats, *, multiple: bool = False) -> Floats:
    return (entr(posteriors) + (entr(1 - posteriors) if multiple else 0)).sum(axis=1)
