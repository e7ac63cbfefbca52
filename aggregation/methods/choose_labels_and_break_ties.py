"""From any method's posteriors to a label for each item."""

import math

import numpy as np
import pandas as pd

from aggregation.result import Aggregate, item_entropy
from aggregation.votes.arrays import TIE_TOLERANCE, UNKNOWN, Flags, Floats, leaders, shares
from aggregation.votes.from_frame import CodedVotes
from corpus.errors import InputError
from corpus.label_syntax import Choices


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

    rows = np.flatnonzero(_kept(decided[shown], item_entropy(posteriors[shown]), keep))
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
    kept = _kept(decided[coded.shown], item_entropy(chances, multiple=True), keep)
    ties = np.abs(chances - 0.5) < TIE_TOLERANCE
    given = np.where(ties, overall, chances) > 0.5 + TIE_TOLERANCE
    answers = Choices(tuple(coded.labels), multiple=True).from_ticks(given)
    columns = (
        np.where(kept, np.array(answers, dtype=object), np.array(None)),
        np.where(kept, np.where(given, chances, 1 - chances).prod(axis=1), np.nan),
        kept & ties.any(axis=1),
    )
    return _result(coded, method, columns, chances)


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
