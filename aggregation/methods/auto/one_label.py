"""The method `auto` where each item has one label."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from aggregation.methods.auto.flipped_rewrites import AsShown, Rewritten
from aggregation.methods.auto.target_after_rewriting import choose_target
from aggregation.methods.auto.worker_model import CrowdModel, Reals
from aggregation.methods.mace import fit_mace
from aggregation.votes.arrays import UNKNOWN, Flags, Floats, VoteArrays, shares
from corpus.progress import until_converged

# An ambiguous text shows a worker its class this often, and otherwise any class. Without such
# texts in the model, the doubtful members of a large class are taken for a class of their own.
CLARITY = 0.5
MAX_ITERATIONS = 60
TOLERANCE = 1e-4
# The model holds a few arrays of [class, vote]. With many classes and votes, MACE stands in.
FEW_CLASSES = 10
MAX_ARRAY = 10_000_000
# With fewer votes than pairs of classes, no confusion can be learnt, and MACE is as accurate. It
# then stands in much sooner.
MAX_THIN_ARRAY = 500_000


@dataclass(frozen=True, eq=False)
class AutoFit:
    posteriors: Floats
    competence: Floats
    support: Floats  # by vote: the chance that it is right, judged by the other votes alone
    flips: Floats | None = None  # [the item's class, the class that a version seems to have]
    chosen: Flags | None = None  # the items that get the target, whatever their posterior


def fit_auto(votes: VoteArrays, *, target: int = UNKNOWN) -> AutoFit:
    if votes.n_classes == 1:
        nothing_to_know = np.full(votes.n_workers, np.nan)
        return AutoFit(np.ones((votes.n_items, 1)), nothing_to_know, np.ones(len(votes.item)))
    count, classes = len(votes.item), votes.n_classes
    limit = min(MAX_THIN_ARRAY, MAX_ARRAY) if count < classes**2 else MAX_ARRAY
    if classes > FEW_CLASSES and count * classes > limit:
        return _by_mace(votes)
    if votes.has_versions:
        texts, parent = votes.by_version()
        items = Rewritten(votes, texts, parent, target)
        fit = _fit(texts, items)
        return fit if target == UNKNOWN else replace(fit, chosen=choose_target(items, target))
    return _fit(votes, AsShown(votes))


def _fit(texts: VoteArrays, items: AsShown) -> AutoFit:
    crowd = CrowdModel(texts, checked=~items.lone[items.votes.item])
    ambiguous_share = 0.5
    # A worker who gave several answers on one text has a part of a vote in each.
    parts = np.flatnonzero(texts.weight < 1)
    by_text = sparse.csr_array(
        (texts.weight.astype(crowd.precision), (texts.item, np.arange(len(texts.item)))),
        (texts.n_items, len(texts.item)),
    )

    def log_by_text(likelihood: Reals) -> Floats:
        return np.stack([by_text @ np.log(row) for row in likelihood], dtype=float)

    def from_others(posteriors: Floats, likelihood: Reals) -> Reals:
        """Dividing a posterior by one vote's likelihood leaves what the other votes say."""
        beliefs = crowd.by_vote(posteriors)
        beliefs /= likelihood
        beliefs[:, parts] *= likelihood[:, parts] ** (1 - texts.weight[parts])
        return beliefs

    for step in until_converged(MAX_ITERATIONS, "Weighing the votes"):
        if_ambiguous = _blur(crowd.likelihood)
        clear, ambiguous = log_by_text(crowd.likelihood), log_by_text(if_ambiguous)
        log_either, if_so = _mix(clear, ambiguous, ambiguous_share)
        previous = items.posteriors
        seeming = items.explain(log_either.T).T
        ambiguous = seeming * if_so
        ambiguous_share = (ambiguous.sum(axis=0) @ texts.open_items + 1) / (
            texts.open_items.sum() + 2
        )
        as_ambiguous = from_others(ambiguous, if_ambiguous)
        as_clear = from_others(seeming - ambiguous, crowd.likelihood)
        if step + 1 == MAX_ITERATIONS or np.abs(items.posteriors - previous).max() < TOLERANCE:
            break
        as_clear += _blur(as_ambiguous)
        del if_ambiguous
        crowd.learn(as_clear)
    as_clear += as_ambiguous
    support = (as_clear.take(crowd.answer) / as_clear.sum(axis=0)).astype(float)
    # The crowd model's competence is that on a clear text.
    competence = crowd.competence() * (1 - ambiguous_share * (1 - CLARITY))
    return AutoFit(items.posteriors, competence, support, items.flips)


def _blur(by_class: Reals) -> Reals:
    blurred = CLARITY * by_class
    blurred += (1 - CLARITY) / len(by_class) * by_class.sum(axis=0)
    return blurred


def _mix(first: Floats, second: Floats, share: float) -> tuple[Floats, Floats]:
    """From two log likelihoods and the second's prior share: their mixture's, and its new share."""
    lead = second - first + np.log(share / (1 - share))
    lesser = np.exp(-np.abs(lead))
    total = 1 + lesser
    mixture = first + np.log1p(-share) + np.maximum(lead, 0) + np.log(total)
    return mixture, np.where(lead > 0, 1, lesser) / total


def _by_mace(votes: VoteArrays) -> AutoFit:
    fit = fit_mace(votes)
    knows = fit.competence[votes.worker]
    lift = 1 + knows / ((1 - knows) * fit.strategy[votes.worker, votes.label])
    right = fit.posteriors[votes.item, votes.label]
    support = shares(np.column_stack([right / lift**votes.weight, 1 - right]))[:, 0]
    return AutoFit(fit.posteriors, fit.competence, support)
