"""What aggregation returns, and how posteriors become labels."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import entr

from aggregation.scores.agreement import alpha_of
from aggregation.scores.controls_and_suspect_workers import worker_table
from aggregation.votes.arrays import TIE_TOLERANCE, UNKNOWN, Flags, Floats, leaders, shares
from aggregation.votes.from_frame import CodedVotes
from corpus.errors import InputError
from corpus.label_syntax import Choices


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
        entropy = _entropy(self.posteriors.to_numpy(), multiple=self.multiple)
        return pd.Series(entropy, self.posteriors.index, name="entropy")

    @property
    def alpha(self) -> float:
        """Krippendorff's α of the votes; NaN where it is undefined."""
        return alpha_of(self._coded)

    @cached_property
    def workers(self) -> pd.DataFrame:
        """A row for each worker: votes, agreement, competence, controls, and any suspicion."""
        return worker_table(self._coded, self._competence)


def conclude(
    coded: CodedVotes,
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
    votes, shown = coded.votes, coded.shown
    posteriors = votes.clamp(np.array(posteriors))
    confidence = posteriors if confidence is None else votes.clamp(np.array(confidence))
    scores = posteriors if scores is None else votes.clamp(np.array(scores))
    decided = (votes.open_items | (votes.known != UNKNOWN)) & posteriors.any(axis=1)
    overall = shares(posteriors[votes.open_items].sum(axis=0))
    posteriors[~decided] = overall

    rows = np.flatnonzero(_kept(decided[shown], _entropy(posteriors[shown]), keep))
    label = np.full(len(shown), None)
    certainty = np.full(len(shown), np.nan)
    tie = np.zeros(len(shown), bool)
    if len(rows):
        best = leaders(scores[shown[rows]])
        choice = np.where(best, overall.round(6), -1).argmax(axis=1)
        label[rows] = coded.labels.to_numpy()[choice]
        certainty[rows] = confidence[shown[rows], choice]
        tie[rows] = best.sum(axis=1) > 1

    return _result(coded, method, (label, certainty, tie), posteriors[shown], flips, competence)


def conclude_several(
    coded: CodedVotes, method: str, chances: Floats, *, keep: float = 1.0
) -> Aggregate:
    """Give each item the labels that more likely apply than not. In a tie, those that mostly do."""
    assert coded.ticks is not None
    votes, chances = coded.votes, coded.ticks.clamp(np.array(chances))
    decided = votes.open_items | (votes.known != UNKNOWN)
    overall = votes.open_items @ chances / max(votes.open_items.sum(), 1)
    chances = np.where(decided[:, None], chances, overall)[coded.shown]
    kept = _kept(decided[coded.shown], _entropy(chances, multiple=True), keep)
    ties = np.abs(chances - 0.5) < TIE_TOLERANCE
    given = np.where(ties, overall, chances) > 0.5 + TIE_TOLERANCE
    answers = Choices(tuple(coded.labels), multiple=True).from_ticks(given)
    columns = (
        np.where(kept, np.array(answers, dtype=object), np.array(None)),
        np.where(kept, np.where(given, chances, 1 - chances).prod(axis=1), np.nan),
        kept & ties.any(axis=1),
    )
    return _result(coded, method, columns, chances)


def _entropy(posteriors: Floats, *, multiple: bool = False) -> Floats:
    return (entr(posteriors) + (entr(1 - posteriors) if multiple else 0)).sum(axis=1)


def _kept(decided: Flags, entropy: Floats, keep: float) -> Flags:
    """Items as certain as the last one kept stay too: choosing among them would be arbitrary."""
    if not 0 <= keep <= 1:
        raise InputError(f"The fraction of items to keep must be from 0 to 1, not {keep}.")
    entropy = entropy.round(12)
    cut = np.sort(np.append(entropy[decided], -1))[math.ceil(round(keep * decided.sum(), 9))]
    return decided & (entropy <= cut)


def _result(
    coded: CodedVotes,
    method: str,
    columns: tuple[np.ndarray, Floats, Flags],
    posteriors: Floats,
    flips: Floats | None = None,
    competence: Floats | None = None,
) -> Aggregate:
    """`columns` and `posteriors` have a row for each item that is shown."""
    items = coded.items[coded.shown].infer_objects().rename("item")
    names = coded.labels.infer_objects().rename("label")
    label, confidence, tie = pd.Series(columns[0], dtype=object), *columns[1:]
    return Aggregate(
        method,
        pd.DataFrame({"item": items, "label": label, "confidence": confidence, "tie": tie}),
        pd.DataFrame(posteriors, items, names),
        None if flips is None else pd.DataFrame(flips, names, names.rename("seems")),
        coded,
        competence,
    )
