"""Turn a frame of votes into arrays, and refuse one that cannot be trusted."""

import logging
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from aggregation.votes.arrays import MAX_CELLS, UNKNOWN, Floats, Ints, VoteArrays
from aggregation.votes.label_spellings import ABSTENTIONS, is_joined, list_labels, respell_sets
from aggregation.votes.several_label_arrays import Ticks
from corpus.errors import InputError
from corpus.tables.cells import as_text, match_label
from corpus.vote_exports.rejected_votes import standing, status_columns, statuses

_ONE_LABEL = "Give one label a vote or, if an item may have several, use multiple=True."

Labelled: TypeAlias = Mapping[Any, Any] | pd.Series


@dataclass(frozen=True, eq=False)
class CodedVotes:
    """Votes as arrays, with the values that their numbers stand for."""

    votes: VoteArrays
    items: pd.Index
    workers: pd.Index
    labels: pd.Index
    shown: Ints  # the items to report, in the order to report them
    abstentions: Ints  # by worker
    ticks: Ticks | None = None  # if a vote may have several labels; its classes are then sets


def is_blank(value: Any) -> bool:
    """Whether a value stands for no answer: missing, empty or a question mark."""
    if isinstance(value, str):
        return value.strip() in ABSTENTIONS
    return bool(pd.api.types.is_scalar(value) and pd.isna(value))


def index_of(values: Iterable[Hashable]) -> pd.Index:
    """An index that keeps each value as it is: tuples whole, integers beside floats."""
    return pd.Index(list(values), dtype=object, tupleize_cols=False)


def in_order(values: Iterable[Any]) -> list[Any]:
    """Sort values of any types, so that nothing depends on which came first."""
    distinct = list(dict.fromkeys(values))
    try:
        return sorted(distinct)
    except TypeError:
        return sorted(distinct, key=lambda value: (type(value).__name__, repr(value)))


def find_label(value: Any, labels: pd.Index) -> int:
    """The label's position, ignoring case and outer spaces if need be; else UNKNOWN."""
    if isinstance(value, str) and value not in labels:
        value = match_label(value, [label for label in labels if isinstance(label, str)])
    return labels.get_loc(value) if value is not None and value in labels else UNKNOWN


def encode(
    frame: pd.DataFrame,
    *,
    labels: Iterable[Hashable] | None = None,
    items: Iterable[Hashable] | None = None,
    controls: Labelled | None = None,
    multiple: bool = False,
) -> CodedVotes:
    """Number the items, workers and labels of a frame in an order that ignores its rows'."""
    item_column = _item_column(frame)
    truths = {} if controls is None else dict(controls.items())
    counts = _standing(frame, item_column)
    given = frame["label"] if counts.all() else frame["label"].astype(object).where(counts)
    if multiple:
        turns = frame.filter([item_column, "worker", "version"])
        label, classes, sets, label_names = _encode_sets(given, turns, labels, [*truths.values()])
    else:
        label, label_names = _encode_labels(given, labels, truths.values())
        classes = [find_label(truth, label_names) for truth in truths.values()]
    worker, worker_names = _encode_ids(frame["worker"], "worker")

    shown = pd.unique(frame[item_column]).tolist() if items is None else list(items)
    if len(set(shown)) < len(shown):
        raise InputError("`items` names an item twice. List each once.")
    item, item_names = _encode_ids(frame[item_column], item_column, among=[*shown, *truths])
    _check_size(len(item_names), len(worker_names), len(label_names))

    known = np.full(len(item_names), UNKNOWN)
    if UNKNOWN in classes:
        raise InputError(
            f"Control {classes.index(UNKNOWN) + 1} has a label that is not one of: "
            f"{list_labels(label_names)}. Correct it, or remove that control."
        )
    known[item_names.get_indexer(index_of(truths))] = classes

    version = np.zeros_like(item)
    if "version" in frame and frame["version"].notna().any():
        version, _ = _encode_ids(frame["version"], "version")
    cast = label != UNKNOWN
    rows = np.stack([item, version, worker, label])[:, cast]
    # The rows of one vote's ticks have become equal, and are no repeats.
    ballots = _merge_repeats(np.unique(rows, axis=1) if multiple else rows)
    votes = VoteArrays(*ballots, known, len(worker_names), len(sets if multiple else label_names))
    return CodedVotes(
        votes,
        item_names,
        worker_names,
        label_names,
        shown=item_names.get_indexer(index_of(shown)),
        abstentions=np.bincount(worker[counts & ~cast], minlength=len(worker_names)),
        ticks=Ticks(votes, sets) if multiple else None,
    )


def warn_of_withdrawn(count: int) -> None:
    if count:
        logging.getLogger(__name__).warning(
            "%d votes are left out: they were rejected, ignored, discarded or not submitted.", count
        )


def _standing(frame: pd.DataFrame, item: str) -> np.ndarray:
    """Whether each vote counts. A frame that was read from an export may still have its status."""
    names = [name for name in status_columns(frame.columns) if frame[name].ndim == 1]
    cells = {name: frame[name].astype(object).where(frame[name].notna()).tolist() for name in names}
    states = statuses(cells, frame[item], frame["label"])
    if states is None:
        return np.ones(len(frame), dtype=bool)
    votes = frame.filter([item, "worker", "version", "label"]).map(str).itertuples(index=False)
    counts = standing(list(votes), states)
    warn_of_withdrawn(counts.count(False))
    return np.array(counts)


def _item_column(frame: pd.DataFrame) -> str:
    if not isinstance(frame, pd.DataFrame):
        raise InputError("Give the votes as a DataFrame with the columns item, worker and label.")
    item = "task" if "task" in frame and "item" not in frame else "item"
    for name in (item, "worker", "label"):
        if list(frame.columns).count(name) != 1:
            raise InputError(
                f"The votes need one column named {name}. "
                "Name the columns item (or task), worker, label and, if there is one, version."
            )
    return item


def _encode_ids(
    column: pd.Series, name: str, *, among: list[Any] | None = None
) -> tuple[Ints, pd.Index]:
    codes, uniques = pd.factorize(column)
    if (codes < 0).any():
        raise InputError(f"Vote {np.argmin(codes) + 1} has no {name}. Fill it in, or remove it.")
    seen = uniques.tolist()
    names = index_of(in_order(seen if among is None else among))
    codes = names.get_indexer(index_of(seen))[codes]
    if (codes < 0).any():
        raise InputError(
            f"Vote {np.argmin(codes) + 1} is for an unknown item. "
            "Remove the vote, or add its item to `items`."
        )
    return codes, names


def _encode_labels(
    column: pd.Series, labels: Iterable[Hashable] | None, truths: Iterable[Hashable]
) -> tuple[Ints, pd.Index]:
    try:
        codes, uniques = pd.factorize(column)
    except TypeError:  # annotation tools give each vote as a list
        codes, uniques = pd.factorize(_only_labels(column))
    seen = uniques.tolist()
    if labels is None:
        labels = in_order(value for value in [*seen, *truths] if not is_blank(value))
        for code, value in enumerate(seen):
            if isinstance(value, str) and is_joined(value, labels):
                raise InputError(
                    f"Vote {np.argmax(codes == code) + 1} looks like several labels. {_ONE_LABEL} "
                    "If it is one label, list them all in `labels`."
                )
    names = index_of(labels)
    if isinstance(labels, str) or names.has_duplicates:
        raise InputError("`labels` must be a list that names each label once.")
    positions = [find_label(value, names) for value in seen]
    for code, (value, position) in enumerate(zip(seen, positions, strict=True)):
        if position == UNKNOWN and not is_blank(value):
            raise InputError(
                f"Vote {np.argmax(codes == code) + 1} has a label that is not one of: "
                f"{list_labels(names)}. Correct it, or leave it empty to abstain."
            )
    # factorize numbers a missing value -1, which picks the UNKNOWN at the end.
    return np.array([*positions, UNKNOWN])[codes], names


def _encode_sets(
    column: pd.Series, turns: pd.DataFrame, labels: Iterable[Hashable] | None, truths: list[Any]
) -> tuple[Ints, list[int], Floats, pd.Index]:
    """The number of each vote's set and of each control's, the sets, and the labels as text.

    `turns` has each vote's item, worker and any version. If no vote has several labels, the frame
    has a row for each tick, and a worker's rows on one text are one vote.
    """
    names = None if labels is None else list(map(as_text, labels))
    if isinstance(labels, str) or index_of(names or ()).has_duplicates:
        raise InputError("`labels` must be a list that names each label once.")

    def where(index: int) -> str:
        return f"Vote {index + 1}" if index < len(column) else f"Control {index - len(column) + 1}"

    answers, choices = respell_sets([*column, *truths], names, where)
    cast = answers[: len(column)]
    if all(len(choices.split(answer or "")) < 2 for answer in set(cast)):
        keys = turns.groupby(list(turns), dropna=False, sort=False, observed=True).ngroup().tolist()
        ticked: dict[int, list[str]] = defaultdict(list)
        for key, answer in zip(keys, cast, strict=True):
            ticked[key] += choices.split(answer or "")
        answers[: len(cast)] = [
            a and choices.join(ticked[k]) for k, a in zip(keys, cast, strict=True)
        ]
    codes, distinct = pd.factorize(pd.Series(answers, dtype=object), sort=True)
    _check_size(len(distinct), 0, len(choices.labels))
    sets = choices.ticks(distinct).astype(float)
    return codes[: len(column)], list(codes[len(column) :]), sets, index_of(choices.labels)


def _only_labels(column: pd.Series) -> pd.Series:
    cells = [list(cell) if isinstance(cell, list | set | np.ndarray) else [cell] for cell in column]
    for number, cell in enumerate(cells, 1):
        if len(cell) > 1 or not all(isinstance(label, Hashable) for label in cell):
            raise InputError(f"Vote {number} holds several labels. {_ONE_LABEL}")
    return pd.Series([cell[0] if cell else None for cell in cells], dtype=object)


def _check_size(n_items: int, n_workers: int, n_classes: int) -> None:
    if n_items * n_classes > MAX_CELLS or n_workers * n_classes > MAX_CELLS:
        raise InputError(
            f"The votes hold {n_classes:,} different labels, too many for {n_items:,} items and "
            f"{n_workers:,} workers. Check that the label column holds classes, not free text."
        )


def _merge_repeats(ballots: Ints) -> tuple[Ints, Ints, Ints, Ints, np.ndarray]:
    """Sort [item, version, worker, label] rows, and give a worker one vote on each text.

    The same answer twice counts once; different answers share the vote equally.
    """
    ballots = ballots[:, np.lexsort(ballots[::-1])]
    given = ballots.shape[1]
    ballots = ballots[:, np.diff(ballots, prepend=-1).any(axis=0)]
    turn = np.cumsum(np.diff(ballots[:3], prepend=-1).any(axis=0)) - 1
    answers = np.bincount(turn)
    if given > len(answers):
        logging.getLogger(__name__).warning(
            "%d votes repeat a worker's vote on the same text. Each worker counts once: "
            "different answers share that one vote, and are not read as its several labels.",
            given - len(answers),
        )
    item, version, worker, label = np.ascontiguousarray(ballots)
    return item, version, worker, label, 1 / answers[turn]
