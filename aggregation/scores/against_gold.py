"""Labels against gold: precision, recall and F1, their intervals, and a paired test."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from aggregation.votes.arrays import UNKNOWN, Floats, Ints
from aggregation.votes.from_frame import (
    Labelled,
    find_label,
    in_order,
    index_of,
    is_blank,
    list_labels,
)
from corpus.errors import InputError

NO_LABEL = "(no label)"
_MEASURES = ("accuracy", "precision", "recall", "f1", "macro_f1")
_MAX_CLASSES = 5_000


@dataclass(frozen=True, eq=False)
class Scores:
    """`precision`, `recall` and `f1` are the target's or, without one, means over the classes.

    `intervals` gives each of the five measures its 95% percentile bootstrap interval.
    `confusion` has a row for each gold label and a column for each predicted one.
    """

    items: int
    unlabelled: int
    target: Hashable | None
    accuracy: float
    precision: float
    recall: float
    f1: float
    macro_f1: float
    intervals: dict[str, tuple[float, float]]
    classes: pd.DataFrame = field(repr=False)
    confusion: pd.DataFrame = field(repr=False)


@dataclass(frozen=True)
class Comparison:
    """`difference` is first minus second; `p_value` is two-sided."""

    measure: str
    first: float
    second: float
    difference: float
    interval: tuple[float, float]
    p_value: float


def score(
    predicted: Labelled,
    gold: Labelled,
    *,
    target: Hashable | None = None,
    resamples: int = 2000,
    seed: int = 0,
) -> Scores:
    """Score every item that has a gold label. A missing or empty prediction is wrong."""
    sample = _Sample([predicted], gold, target)
    truth, guess = sample.kinds
    observed = sample.measures(truth, guess, sample.counts)
    resampled = sample.measures(truth, guess, sample.bootstrap(resamples, seed))
    precision, recall, f1, _ = sample.by_class(truth, guess, sample.counts)
    labels = sample.labels
    matrix = np.zeros((len(labels), len(labels) + 1), int)
    matrix[truth, guess] = sample.counts
    unlabelled = int(matrix[:, -1].sum())
    confusion = pd.DataFrame(
        matrix, labels.rename("gold"), index_of([*labels, NO_LABEL]).rename("predicted")
    )
    return Scores(
        items=int(matrix.sum()),
        unlabelled=unlabelled,
        target=None if sample.target is None else labels[sample.target],
        **{name: float(value) for name, value in observed.items()},
        intervals={name: _interval(values) for name, values in resampled.items()},
        classes=pd.DataFrame(
            {"precision": precision, "recall": recall, "f1": f1, "support": matrix.sum(axis=1)},
            labels.rename("label"),
        ),
        confusion=confusion if unlabelled else confusion.iloc[:, :-1],
    )


def compare(
    first: Labelled,
    second: Labelled,
    gold: Labelled,
    *,
    measure: str = "f1",
    target: Hashable | None = None,
    resamples: int = 10_000,
    seed: int = 0,
) -> Comparison:
    """Test whether two runs on the same items differ, by swapping their labels at random."""
    if measure not in _MEASURES:
        raise InputError(f"measure must be one of {', '.join(_MEASURES)}, not {measure!r}.")
    sample = _Sample([first, second], gold, target)
    truth, one, other = sample.kinds
    truths, guesses = np.concatenate([truth, truth]), np.concatenate([one, other])

    def measured(from_one: Ints, from_other: Ints) -> Floats:
        counts = np.concatenate([from_one, from_other], axis=-1)
        return sample.measures(truths, guesses, counts)[measure]

    counts, drawn = sample.counts, sample.bootstrap(resamples, seed)
    values = float(measured(counts, 0 * counts)), float(measured(0 * counts, counts))
    swapped = np.random.default_rng(seed).binomial(counts, 0.5, drawn.shape)
    by_chance = measured(counts - swapped, swapped) - measured(swapped, counts - swapped)
    as_large = np.abs(by_chance) >= abs(values[0] - values[1]) - 1e-12
    return Comparison(
        measure,
        *values,
        difference=values[0] - values[1],
        interval=_interval(measured(drawn, 0 * drawn) - measured(0 * drawn, drawn)),
        p_value=float((as_large.sum() + 1) / (resamples + 1)),
    )


class _Sample:
    """Items counted by kind: (gold, prediction, ...). Resampling costs the same for any number."""

    def __init__(self, runs: list[Labelled], gold: Labelled, target: Hashable | None) -> None:
        truths = _answers(gold, "gold labels")
        if not truths:
            raise InputError("There are no gold labels to score against. Fill in at least one.")
        answers = [_answers(run, "predicted labels") for run in runs]
        if any(len(run) and set(run.keys()).isdisjoint(truths) for run in runs):
            raise InputError(
                "No item has both a prediction and a gold label. "
                "Check that both use the same ids, of the same type."
            )
        columns = [[run.get(item) for item in truths] for run in (truths, *answers)]
        seen = index_of(in_order(x for column in columns for x in column if x is not None))
        if len(seen) > _MAX_CLASSES:
            raise InputError(
                f"There are {len(seen):,} different labels, and scoring takes {_MAX_CLASSES:,}. "
                "Check that the label columns hold classes, not free text."
            )
        if target is not None and find_label(target, seen) == UNKNOWN:
            everything = index_of({x for run in answers for x in run.values()})
            if len(seen) > 1 and find_label(target, everything) == UNKNOWN:
                raise InputError(
                    f"The target {target!r} is not one of the labels: {list_labels(seen)}."
                )
            seen = index_of([*seen, target])
        self.labels = seen
        self.target = None if target is None else find_label(target, seen)
        # No label is numbered -1, which wraps round to one past the last class.
        codes = np.stack([seen.get_indexer(index_of(column)) for column in columns])
        self.kinds, self.counts = np.unique(codes % (len(seen) + 1), axis=1, return_counts=True)

    def bootstrap(self, resamples: int, seed: int) -> Ints:
        if resamples < 1:
            raise InputError(f"resamples must be 1 or more, not {resamples}.")
        total = self.counts.sum()
        return np.random.default_rng(seed).multinomial(total, self.counts / total, resamples)

    def by_class(self, truth: Ints, guess: Ints, counts: Ints) -> tuple[Floats, ...]:
        """Precision, recall, F1 and whether the class occurs at all, along the last axis."""
        classes = np.arange(len(self.labels))
        is_gold, is_guess = truth[:, None] == classes, guess[:, None] == classes
        weights = counts.astype(float)
        right, gold, given = (weights @ mask for mask in (is_gold & is_guess, is_gold, is_guess))
        return (
            right / np.maximum(given, 1),
            right / np.maximum(gold, 1),
            2 * right / np.maximum(gold + given, 1),
            gold + given > 0,
        )

    def measures(self, truth: Ints, guess: Ints, counts: Ints) -> dict[str, Floats]:
        *rates, occurs = self.by_class(truth, guess, counts)
        macro = [rate.sum(axis=-1) / occurs.sum(axis=-1) for rate in rates]
        chosen = macro if self.target is None else [rate[..., self.target] for rate in rates]
        accuracy = counts @ (truth == guess) / counts.sum(axis=-1)
        return dict(zip(_MEASURES, [accuracy, *chosen, macro[2]], strict=True))


def _answers(labelled: Labelled, name: str) -> dict[Any, Any]:
    if isinstance(labelled, pd.Series) and labelled.index.has_duplicates:
        raise InputError(f"The {name} name an item twice. Keep one label for each.")
    return {item: label for item, label in labelled.items() if not is_blank(label)}


def _interval(values: Floats) -> tuple[float, float]:
    low, high = np.quantile(values, [0.025, 0.975])
    return float(low), float(high)
