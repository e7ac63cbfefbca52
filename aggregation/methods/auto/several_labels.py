"""The method `auto` where an item may have several labels.

For each label, a worker has one chance of ticking it where it applies and another where it does
not, as in Dawid-Skene. The log-odds of each are a sum of effects: the crowd's, the label's, the
worker's, and that of this worker on this label. Each kind of effect is drawn from a normal
distribution whose spread is learnt. So what a worker does on the common labels sets their weight
on a rare one, until their votes on it show otherwise. A worker's effect where a label applies
scales the gap between the two log-odds: who guesses has no gap on any label, however rare.

Arrays of rates and counts are [whether the label applies, worker, label].
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit, logit

from aggregation.votes.arrays import UNKNOWN, Floats, Ints, tally
from aggregation.votes.several_label_arrays import Ticks
from corpus.progress import until_converged

# Before any evidence, a worker guesses this often, and a guess ticks a label as often as the
# crowd does. A lone vote is therefore believed, however rare its labels are.
USUAL_GUESSING = 0.25
# The variance of each kind of effect is drawn towards 1, as if that had been seen a few times.
VARIANCE_COUNT = 2.0
MAX_ITERATIONS = 60
TOLERANCE = 1e-3
# The axes along which each kind of effect is the same.
_CROWD, _LABEL, _WORKER, _BOTH = (1, 2), (1,), (2,), ()


@dataclass(frozen=True, eq=False)
class TickFit:
    posteriors: Floats  # [item, label]: the chance that the label applies
    rates: Floats  # the chance of a tick
    faced: Floats  # the expected number of votes, on the texts that show a worker's skill
    ticked: Floats  # and of ticks among them

    @property
    def competence(self) -> Floats:
        """How much likelier each worker is to tick a label where it applies than where not."""
        often = self.posteriors.sum(axis=0) + 1e-9
        return (self.rates[1] - self.rates[0]) @ often / often.sum()


def label_chances(ticks: Ticks) -> Floats:
    """[item, label]. Rewriting loses labels and gains them, as a worker does.

    So an item's versions are labelled first, and then count as its votes from one more worker.
    """
    if not ticks.votes.has_versions:
        return fit_ticks(ticks).posteriors
    texts, parent = ticks.by_version()
    return fit_ticks(_as_votes(fit_ticks(texts).posteriors, parent, ticks)).posteriors


def _as_votes(seeming: Floats, parent: Ints, ticks: Ticks) -> Ticks:
    each = np.arange(len(parent))
    votes = replace(
        ticks.votes,
        item=parent,
        version=each,
        worker=np.zeros_like(each),
        label=len(ticks.sets) + each,
        weight=np.ones(len(each)),
        n_workers=1,
        n_classes=len(ticks.sets) + len(each),
    )
    return Ticks(votes, np.vstack([ticks.sets, seeming]))


def fit_ticks(ticks: Ticks) -> TickFit:
    votes, entries = ticks.votes, ticks.by_vote.tocoo()
    item, worker, label = votes.item[entries.row], votes.worker[entries.row], entries.col
    amount = entries.data * votes.weight[entries.row]
    by_item, by_worker = ticks.counts.shape, (votes.n_workers, ticks.sets.shape[1])
    saw = sparse.csr_array((votes.weight, (votes.item, votes.worker)), (by_item[0], by_worker[0]))
    # A vote with nothing to compare it to shows no skill.
    checked = ((votes.received > 1.5) | (votes.known != UNKNOWN))[:, None]

    common = (ticks.counts.sum(axis=0) + 0.5) / (votes.received.sum() + 1)
    usual = logit([[USUAL_GUESSING * common], [1 - USUAL_GUESSING * (1 - common)]])
    rates = _Rates(usual + np.zeros(by_worker))
    posteriors = ticks.clamp(ticks.counts / np.maximum(votes.received, 1)[:, None])
    for _ in until_converged(MAX_ITERATIONS, "Weighing the votes"):
        either = (checked * (1 - posteriors), checked * posteriors)
        faced = np.stack([saw.T @ p for p in either])
        ticked = np.stack(
            [tally(worker, label, amount * p[item, label], by_worker) for p in either]
        )
        rates.learn(faced, ticked)

        prior = logit((votes.open_items @ posteriors + common) / (votes.open_items.sum() + 1))
        absent, present = rates.log_odds
        if_blank = saw @ (log_expit(-present) - log_expit(-absent))
        from_ticks = tally(item, label, amount * (present - absent)[worker, label], by_item)
        previous, posteriors = posteriors, ticks.clamp(expit(prior + if_blank + from_ticks))
        if np.abs(posteriors - previous).max() < TOLERANCE:
            break
    return TickFit(posteriors, expit(rates.log_odds), faced, ticked)


class _Rates:
    """A logistic regression with random effects, by Laplace's approximation."""

    def __init__(self, usual: Floats) -> None:
        self._usual = usual
        kinds = (_WORKER, _LABEL, _CROWD, _BOTH)
        self._effects = {axes: 0 * usual.sum(axes, keepdims=True) for axes in kinds}
        self._variances = {axes: np.ones((2, 1, 1)) for axes in kinds}
        self._unit = (usual[1] - usual[0]).mean()
        self._predict()

    def learn(self, faced: Floats, ticked: Floats) -> None:
        """Take a bounded Newton step for each kind of effect, and estimate its variance again."""
        for axes, effect in self._effects.items():
            rate, variance, lever = expit(self.log_odds), self._variances[axes], self._lever(axes)
            slope = (lever * (ticked - faced * rate)).sum(axes, keepdims=True) - effect / variance
            evidence = (lever**2 * faced * rate * (1 - rate)).sum(axes, keepdims=True)
            effect += np.clip(slope / (evidence + 1 / variance), -1, 1)
            self._predict()
            # MacKay's update: each effect counts as far as the votes, and not the prior, fix it.
            fixed = (evidence / (evidence + 1 / variance)).sum((1, 2), keepdims=True)
            spread = (effect**2).sum((1, 2), keepdims=True)
            self._variances[axes] = (spread + VARIANCE_COUNT) / (fixed + VARIANCE_COUNT)

    def _predict(self) -> None:
        effects = self._effects
        absent, present = self._usual + effects[_CROWD] + effects[_LABEL]
        absent = absent + effects[_WORKER][0] + effects[_BOTH][0]
        self._gap, self._reading = present - absent, 1 + effects[_WORKER][1] / self._unit
        self.log_odds = np.stack([absent, absent + self._reading * self._gap + effects[_BOTH][1]])

    def _lever(self, axes: tuple[int, ...]) -> Floats:
        """How far each of the log-odds moves with an effect of this kind."""
        lever = np.ones_like(self.log_odds)
        if axes != _BOTH:
            lever[1] = self._gap / self._unit if axes == _WORKER else self._reading
        return lever
