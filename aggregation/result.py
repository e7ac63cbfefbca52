"""What aggregation returns, and how posteriors become labels."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import entr

from aggregation.scores.agreement import nominal_alpha
from aggregation.scores.workers import worker_table
from aggregation.votes.arrays import UNKNOWN, Floats, leaders, shares
from aggregation.votes.from_frame import Coded
from corpus.errors import InputError


@dataclass(frozen=True, eq=False)
class Aggregate:
    """Labels for items, and what the votes say about the workers.

    `table` has the columns item, label, confidence and tie. An item without a usable vote has
    the label None and no confidence, and its row of `posteriors` holds the classes' overall shares.
    `flips` is what auto learnt from versions: for each class, what its rewrites look like.
    """

    method: str
    table: pd.DataFrame = field(repr=False)
    posteriors: pd.DataFrame = field(repr=False)
    flips: pd.DataFrame | None = field(repr=False)
    _coded: Coded = field(repr=False)
    _competence: Floats | None = field(repr=False)

    @property
    def labels(self) -> pd.Series:
        """The label of each item, indexed by item."""
        return pd.Series(self.table["label"].array, self.posteriors.index, object, name="label")

    @property
    def entropies(self) -> pd.Series:
        """The entropy of each item's posterior, in nats."""
        return pd.Series(
            entr(self.posteriors.to_numpy()).sum(axis=1), self.posteriors.index, name="entropy"
        )

    @property
    def alpha(self) -> float:
        """Krippendorff's α of the votes; NaN where it is undefined."""
        return nominal_alpha(self._coded.votes)

    @cached_property
    def workers(self) -> pd.DataFrame:
        """A row for each worker: votes, agreement, competence, controls, and any suspicion."""
        return worker_table(self._coded, self._competence)


def conclude(
    coded: Coded,
    method: str,
    posteriors: Floats,
    *,
    scores: Floats | None = None,
    confidence: Floats | None = None,
    competence: Floats | None = None,
    flips: Floats | None = None,
    keep: float = 1.0,
) -> Aggregate:
    """Choose labels. A tie goes to the class that is commoner overall, then to the first label.

    `scores`, of which the highest wins, and `confidence` default to the posteriors. `keep` is
    MACE's threshold: the fraction of items, those of lowest entropy, that keep their label.
    """
    if not 0 <= keep <= 1:
        raise InputError(f"The fraction of items to keep must be from 0 to 1, not {keep}.")
    votes, shown = coded.votes, coded.shown
    posteriors = votes.clamp(np.array(posteriors))
    confidence = posteriors if confidence is None else votes.clamp(np.array(confidence))
    scores = posteriors if scores is None else votes.clamp(np.array(scores))
    decided = (votes.open_items | (votes.known != UNKNOWN)) & posteriors.any(axis=1)
    overall = shares(posteriors[votes.open_items].sum(axis=0))
    posteriors[~decided] = overall

    rows = np.flatnonzero(decided[shown])
    if keep < 1 and len(rows):
        entropy = entr(posteriors[shown[rows]]).sum(axis=1).round(12)
        # Items as certain as the last one kept stay too: choosing among them would be arbitrary.
        cut = np.sort(np.append(entropy, -1))[math.ceil(round(keep * len(rows), 9))]
        rows = rows[entropy <= cut]
    label = np.full(len(shown), None)
    certainty = np.full(len(shown), np.nan)
    tie = np.zeros(len(shown), bool)
    if len(rows):
        best = leaders(scores[shown[rows]])
        choice = np.where(best, overall.round(6), -1).argmax(axis=1)
        label[rows] = coded.labels.to_numpy()[choice]
        certainty[rows] = confidence[shown[rows], choice]
        tie[rows] = best.sum(axis=1) > 1

    items = coded.items[shown].infer_objects().rename("item")
    names = coded.labels.infer_objects().rename("label")
    columns = {"label": pd.Series(label, dtype=object), "confidence": certainty, "tie": tie}
    return Aggregate(
        method,
        pd.DataFrame({"item": items, **columns}),
        pd.DataFrame(posteriors[shown], items, names),
        None if flips is None else pd.DataFrame(flips, names, names.rename("seems")),
        coded,
        competence,
    )
