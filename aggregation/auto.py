"""The method `auto`: one model of workers, ambiguous texts and rewritten versions."""

from dataclasses import dataclass

import numpy as np

from aggregation.crowd_model import CrowdModel
from aggregation.mace import fit_mace
from aggregation.versions import AsShown, Rewritten
from aggregation.votes import UNKNOWN, Floats, Votes, shares

# An ambiguous text shows a worker its class this often, and otherwise any class. Without such
# texts in the model, the doubtful members of a large class are taken for a class of their own.
CLARITY = 0.5
MAX_ITERATIONS = 60
TOLERANCE = 1e-4
# The model holds a few arrays of [class, vote]. With many classes and votes, MACE stands in.
FEW_CLASSES = 10
MAX_ARRAY = 10_000_000


@dataclass(frozen=True, eq=False)
class AutoFit:
    posteriors: Floats
    competence: Floats
    support: Floats  # by vote: the chance that it is right, judged by the other votes alone
    flips: Floats | None = None  # [the item's class, the class that a version seems to have]


def fit_auto(votes: Votes, *, target: int = UNKNOWN) -> AutoFit:
    if votes.n_classes == 1:
        nothing_to_know = np.full(votes.n_workers, np.nan)
        return AutoFit(np.ones((votes.n_items, 1)), nothing_to_know, np.ones(len(votes.item)))
    if votes.n_classes > FEW_CLASSES and len(votes.item) * votes.n_classes > MAX_ARRAY:
        return _by_mace(votes)
    if votes.has_versions:
        texts, parent = votes.by_version()
        return _fit(texts, Rewritten(votes, texts, parent, target))
    return _fit(votes, AsShown(votes))


def _fit(texts: Votes, items: AsShown) -> AutoFit:
    crowd = CrowdModel(texts, checked=~items.lone[items.votes.item])
    ambiguous_share = 0.5
    for _ in range(MAX_ITERATIONS):
        if_clear = crowd.likelihood
        if_ambiguous = _blur(if_clear)
        log_clear = _log_by_text(texts, if_clear) + np.log1p(-ambiguous_share)
        log_ambiguous = _log_by_text(texts, if_ambiguous) + np.log(ambiguous_share)
        log_either = np.logaddexp(log_clear, log_ambiguous)
        previous = items.posteriors
        seeming = items.explain(log_either.T).T
        ambiguous = seeming * np.exp(log_ambiguous - log_either)
        ambiguous_share = (ambiguous.sum(axis=0) @ texts.open_items + 1) / (
            texts.open_items.sum() + 2
        )
        # Dividing a posterior by one vote's likelihood leaves what the other votes say.
        as_ambiguous = ambiguous[:, texts.item] / if_ambiguous**texts.weight
        as_clear = (seeming - ambiguous)[:, texts.item] / if_clear**texts.weight
        if np.abs(items.posteriors - previous).max() < TOLERANCE:
            break
        crowd.learn(as_clear + _blur(as_ambiguous))
    support = shares((as_clear + as_ambiguous).T)[np.arange(len(texts.label)), texts.label]
    # The crowd model's competence is that on a clear text.
    competence = crowd.competence() * (1 - ambiguous_share * (1 - CLARITY))
    return AutoFit(items.posteriors, competence, support, items.flips)


def _blur(by_class: Floats) -> Floats:
    return CLARITY * by_class + (1 - CLARITY) * by_class.mean(axis=0)


def _log_by_text(texts: Votes, likelihood: Floats) -> Floats:
    weighted = (np.log(row) * texts.weight for row in likelihood)
    return np.stack([np.bincount(texts.item, row, texts.n_items) for row in weighted])


def _by_mace(votes: Votes) -> AutoFit:
    fit = fit_mace(votes)
    knows = fit.competence[votes.worker]
    lift = 1 + knows / ((1 - knows) * fit.strategy[votes.worker, votes.label])
    right = fit.posteriors[votes.item, votes.label]
    support = shares(np.column_stack([right / lift**votes.weight, 1 - right]))[:, 0]
    return AutoFit(fit.posteriors, fit.competence, support)
