"""`aggregate`: from a frame of votes to labels, by a method's name."""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from aggregation.methods.auto.one_label import fit_auto
from aggregation.methods.auto.several_labels import label_chances
from aggregation.methods.choose_labels_and_break_ties import conclude, conclude_several
from aggregation.methods.dawid_skene import fit_dawid_skene
from aggregation.methods.mace import fit_mace
from aggregation.methods.majority_and_target_rule import count_votes, target_rule
from aggregation.methods.method_names import check_method, threshold_of
from aggregation.result import Aggregate
from aggregation.votes.arrays import UNKNOWN, Floats, VoteArrays, shares
from aggregation.votes.from_frame import Labelled, encode, find_label, list_labels
from aggregation.votes.several_label_arrays import Ticks
from corpus.errors import InputError
from corpus.progress import tracked


def aggregate(
    votes: pd.DataFrame,
    *,
    method: str = "auto",
    labels: Iterable[Hashable] | None = None,
    target: Hashable | None = None,
    items: Iterable[Hashable] | None = None,
    controls: Labelled | None = None,
    keep: float = 1.0,
    multiple: bool = False,
) -> Aggregate:
    """Give each item one label or, with `multiple`, all that apply.

    Args:
        votes: columns item (or task), worker, label and, optionally, version. A label that is
            missing, empty or "?" is an abstention.
        method: auto, mv, mace, ds, t0, t1, ..., mv_mv, mace_mv or mace_t0.
        labels: the permitted labels; by default, those that occur.
        target: the label that the tx methods favour. Where items have several versions, auto
            expects rewrites to lose it, and chooses labels for its F1.
        items: the items to report, in order, with or without votes; by default, those that occur.
        controls: items whose true label is known. They need not be among `items`.
        keep: the fraction of items, the most certain, that keep their label.
        multiple: a vote or a control has any number of labels: a list, or a text that joins them
            with ";". An empty list or "none" says that none applies. `target` then has no effect.
    """
    method = check_method(method, multiple=multiple)
    more_than = threshold_of(method)
    if more_than is not None and target is None:
        raise InputError(f"The method {method} needs a target label. Name one, or use auto.")
    coded = encode(votes, labels=labels, items=items, controls=controls, multiple=multiple)
    if coded.ticks is not None:
        return conclude_several(coded, method, _each_label(coded.ticks, method), keep=keep)
    ballots = coded.votes
    if not len(ballots.item):
        return conclude(coded, method, ballots.counts, keep=keep)
    favoured = UNKNOWN if target is None else find_label(target, coded.labels)
    if target is not None and favoured == UNKNOWN:
        raise InputError(
            f"The target {target!r} is not one of the labels: {list_labels(coded.labels)}. "
            "Correct it or, if nobody voted for it, list all the labels."
        )
    if method == "auto":
        fit = fit_auto(ballots, target=favoured)
        scores = fit.posteriors.copy()
        if fit.chosen is not None:
            scores[fit.chosen, favoured] += 1
        return conclude(coded, method, fit.posteriors, scores=scores, flips=fit.flips, keep=keep)
    if method == "mace":
        mace = fit_mace(ballots)
        return conclude(coded, method, mace.posteriors, competence=mace.competence, keep=keep)
    if method == "ds":
        return conclude(coded, method, fit_dawid_skene(ballots).posteriors, keep=keep)

    counts = count_votes(ballots, method)
    if more_than is None:
        return conclude(coded, method, shares(counts), keep=keep)
    decisions = target_rule(counts, target=favoured, more_than=more_than)
    return conclude(coded, method, decisions, confidence=shares(counts), keep=keep)


def _each_label(ticks: Ticks, method: str) -> Floats:
    """[item, label]: the chance that it applies. All but auto take each label as a task apart."""
    if not ticks.counts.any():
        return ticks.counts
    if method == "auto":
        return label_chances(ticks)

    def posteriors(votes: VoteArrays) -> Floats:
        if method in ("mace", "ds"):
            return (fit_mace(votes) if method == "mace" else fit_dawid_skene(votes)).posteriors
        return shares(count_votes(votes, method))

    labels = tracked(range(ticks.sets.shape[1]), "Aggregating", "labels", each=1)
    return np.column_stack([posteriors(ticks.yes_or_no(label))[:, 1] for label in labels])
