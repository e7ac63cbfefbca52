"""Labels against gold: precision, recall and F1, their intervals, and a paired test."""

from collections.abc import Hashable, Iterator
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
from corpus.label_syntax import NONE, SEPARATOR
from corpus.tables.lists_in_cells import chosen

NO_LABEL = "(no label)"
_MEASURES = ("accuracy", "precision", "recall", "f1", "macro_f1")
_MAX_CLASSES = 5_000
_BLOCK = 2_000_000  # counts that are drawn at a time


@dataclass(frozen=True, eq=False)
class Scores:
    """`precision`, `recall` and `f1` are the target's or, without one, means over the classes.

    `intervals` gives each of the five measures its 95% percentile bootstrap interval, widened
    for the mistakes, or successes, that a small sample may have missed.
    `confusion` has a row for each gold label and a column for each predicted one.

    With several labels for an item, `accuracy` is the share whose labels are all right, and
    `confusion` counts how often each label was `found`, `missed` and `extra`.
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
    multiple: bool = False,
    resamples: int = 2000,
    seed: int = 0,
) -> Scores:
    """Score every item that has a gold label. A missing or empty prediction is wrong.

    With `multiple`, an item's labels are a list, or are joined by ";", or are "none".
    """
    sample = _Sample([predicted], gold, target, multiple)
    truth, guess = sample.kinds
    observed = sample.measures(truth, guess, sample.counts)
    resampled = [sample.measures(truth, guess, c) for c in sample.bootstrap(resamples, seed)]
    precision, recall, f1, _ = sample.by_class(truth, guess, sample.counts)
    labels, unseen = sample.labels, sample.unseen(truth, guess)
    found, support, given = (n.astype(int) for n in sample.tallies(truth, guess, sample.counts))
    unlabelled = int(sample.counts[guess == len(sample.ticks) - 1].sum())
    if multiple:
        outcomes = {"found": found, "missed": support - found, "extra": given - found}
        confusion = pd.DataFrame(outcomes, labels.rename("label"))
    else:
        matrix = np.zeros((len(labels), len(labels) + 1), int)
        matrix[truth, guess] = sample.counts
        columns = index_of([*labels, NO_LABEL]).rename("predicted")
        confusion = pd.DataFrame(matrix, labels.rename("gold"), columns)
        confusion = confusion if unlabelled else confusion.iloc[:, :-1]
    return Scores(
        items=int(sample.counts.sum()),
        unlabelled=unlabelled,
        target=None if sample.target is None else labels[sample.target],
        **{name: float(value) for name, value in observed.items()},
        intervals={
            name: _widened(
                _interval([block[name] for block in resampled]), float(value), unseen[name]
            )
            for name, value in observed.items()
        },
        classes=pd.DataFrame(
            {"precision": precision, "recall": recall, "f1": f1, "support": support},
            labels.rename("label"),
        ),
        confusion=confusion,
    )


def compare(
    first: Labelled,
    second: Labelled,
    gold: Labelled,
    *,
    measure: str = "f1",
    target: Hashable | None = None,
    multiple: bool = False,
    resamples: int = 10_000,
    seed: int = 0,
) -> Comparison:
    """Test whether two runs on the same items differ, by swapping their labels at random."""
    if measure not in _MEASURES:
        raise InputError(f"measure must be one of {', '.join(_MEASURES)}, not {measure!r}.")
    sample = _Sample([first, second], gold, target, multiple)
    truth, one, other = sample.kinds
    truths, guesses = np.concatenate([truth, truth]), np.concatenate([one, other])

    def measured(from_one: Ints, from_other: Ints) -> Floats:
        counts = np.concatenate([from_one, from_other], axis=-1)
        return sample.measures(truths, guesses, counts)[measure]

    counts, generator = sample.counts, np.random.default_rng(seed)
    values = float(measured(counts, 0 * counts)), float(measured(0 * counts, counts))
    differences, as_large = [], 0
    for drawn in sample.bootstrap(resamples, seed):
        differences.append(measured(drawn, 0 * drawn) - measured(0 * drawn, drawn))
        swapped = generator.binomial(counts, 0.5, drawn.shape)
        by_chance = measured(counts - swapped, swapped) - measured(swapped, counts - swapped)
        as_large += int(np.sum(np.abs(by_chance) >= abs(values[0] - values[1]) - 1e-12))
    return Comparison(
        measure,
        *values,
        difference=values[0] - values[1],
        interval=_interval(differences),
        p_value=(as_large + 1) / (resamples + 1),
    )


class _Sample:
    """Items counted by kind: (gold, prediction, ...). Resampling costs the same for any number."""

    def __init__(
        self, runs: list[Labelled], gold: Labelled, target: Hashable | None, multiple: bool
    ) -> None:
        truths = _answers(gold, "gold labels", multiple)
        if not truths:
            raise InputError("There are no gold labels to score against. Fill in at least one.")
        answers = [_answers(run, "predicted labels", multiple) for run in runs]
        if any(len(run) and set(run.keys()).isdisjoint(truths) for run in runs):
            raise InputError(
                "No item has both a prediction and a gold label. "
                "Check that both use the same ids, of the same type."
            )
        columns = [[run.get(item) for item in truths] for run in (truths, *answers)]
        given = index_of(in_order(x for column in columns for x in column if x is not None))
        seen = index_of(in_order(label for answer in given for label in answer))
        if len(seen) > _MAX_CLASSES:
            raise InputError(
                f"There are {len(seen):,} different labels, and scoring takes {_MAX_CLASSES:,}. "
                "Check that the label columns hold classes, not free text."
            )
        if target is not None and find_label(target, seen) == UNKNOWN:
            everything = index_of({label for run in answers for x in run.values() for label in x})
            if len(seen) > 1 and find_label(target, everything) == UNKNOWN:
                raise InputError(
                    f"The target {target!r} is not one of the labels: {list_labels(seen)}."
                )
            seen = index_of([*seen, target])
        self.labels = seen
        self.target = None if target is None else find_label(target, seen)
        # A row for each different answer, and a last one for no answer.
        self.ticks = np.zeros((len(given) + 1, len(seen)), dtype=bool)
        place = {label: column for column, label in enumerate(seen)}
        for row, answer in enumerate(given):
            self.ticks[row, [place[label] for label in answer]] = True
        rows = {answer: row for row, answer in enumerate([*given, None])}
        codes = np.array([[rows[answer] for answer in column] for column in columns])
        self.kinds, self.counts = np.unique(codes, axis=1, return_counts=True)

    def bootstrap(self, resamples: int, seed: int) -> Iterator[Ints]:
        """Counts for each resample, in blocks: with several labels there are many kinds."""
        if resamples < 1:
            raise InputError(f"resamples must be 1 or more, not {resamples}.")
        total, generator = self.counts.sum(), np.random.default_rng(seed)
        rows = _BLOCK // len(self.counts) + 1
        for done in range(0, resamples, rows):
            yield generator.multinomial(total, self.counts / total, min(rows, resamples - done))

    def tallies(self, truth: Ints, guess: Ints, counts: Ints) -> list[Floats]:
        """For each class, how many items rightly got it, have it in gold, and got it."""
        is_gold, is_guess, weights = self.ticks[truth], self.ticks[guess], counts.astype(float)
        return [weights @ mask for mask in (is_gold & is_guess, is_gold, is_guess)]

    def by_class(self, truth: Ints, guess: Ints, counts: Ints) -> tuple[np.ndarray, ...]:
        """Precision, recall, F1 and whether the class occurs at all, along the last axis."""
        right, gold, given = self.tallies(truth, guess, counts)
        return (
            right / np.maximum(given, 1),
            right / np.maximum(gold, 1),
            2 * right / np.maximum(gold + given, 1),
            gold + given > 0,
        )

    def measures(self, truth: Ints, guess: Ints, counts: Ints) -> dict[str, Floats]:
        *rates, occurs = self.by_class(truth, guess, counts)
        macro = [rate.sum(axis=-1) / np.maximum(occurs.sum(axis=-1), 1) for rate in rates]
        shown = macro if self.target is None else [rate[..., self.target] for rate in rates]
        accuracy = counts @ (truth == guess) / counts.sum(axis=-1)
        return dict(zip(_MEASURES, [accuracy, *shown, macro[2]], strict=True))

    def unseen(self, truth: Ints, guess: Ints) -> dict[str, float]:
        """For each measure, how much of an outcome its items could all have missed."""
        _, gold, given = self.tallies(truth, guess, self.counts)
        either = (gold + given) / 2
        occur = either > 0
        classes = occur if self.target is None else [self.target]
        sizes = [self.counts.sum()], given[classes], gold[classes], either[classes], either[occur]
        return dict(zip(_MEASURES, map(_unseen, sizes), strict=True))


def _unseen(sizes: Any) -> float:
    """In a mean over classes of these sizes, the luck may be all the classes' or the smallest's."""
    spread, lone = 1 - 0.025 ** (1 / np.maximum([sum(sizes), min(sizes, default=0)], 1))
    return float(max(spread, lone / max(len(sizes), 1)))


def _answers(labelled: Labelled, name: str, multiple: bool) -> dict[Any, tuple[Any, ...]]:
    """The labels of each item that has an answer."""
    if isinstance(labelled, pd.Series) and labelled.index.has_duplicates:
        raise InputError(f"The {name} name an item twice. Keep one label for each.")
    given = ((item, cell) for item, cell in labelled.items() if not is_blank(cell))
    return {item: _several(cell) if multiple else (cell,) for item, cell in given}


def _several(cell: Any) -> tuple[str, ...]:
    listed = chosen(list(cell) if isinstance(cell, set | frozenset) else cell)
    labels = {part.strip() for joined in listed for part in joined.split(SEPARATOR)}
    return tuple(sorted(label for label in labels if label.casefold() not in ("", NONE)))


def _widened(interval: tuple[float, float], value: float, unseen: float) -> tuple[float, float]:
    """No resample holds an outcome that the sample lacks. At 0 or 1, this is Clopper-Pearson."""
    low, high = interval
    return min(low, value * (1 - unseen)), max(high, value + (1 - value) * unseen)


def _interval(blocks: list[Floats]) -> tuple[float, float]:
    low, high = np.quantile(np.concatenate(blocks), [0.025, 0.975])
    return float(low), float(high)
