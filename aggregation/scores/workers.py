"""The table of workers: what each did, how well, and whether to look into it."""

import numpy as np
import pandas as pd
from scipy.special import bdtr

from aggregation.methods import dirichlet
from aggregation.methods.auto import AutoFit, fit_auto
from aggregation.votes.arrays import UNKNOWN, Flags, Floats, Votes, shares, tally
from aggregation.votes.from_frame import Coded

# A worker is suspect only on evidence that a typical worker would give about this rarely.
FALSE_ALARM = 0.01
ONE_ANSWER_SHARE = 0.95


def worker_table(coded: Coded, competence: Floats | None = None) -> pd.DataFrame:
    """Workers are judged text by text, so that a rewrite's flip is not held against them."""
    votes, _ = coded.votes.by_version()
    given = votes.answers.sum(axis=1)
    truth = votes.known[votes.item]
    controls, passed = _total(votes, truth != UNKNOWN), _total(votes, truth == votes.label)
    peers = _total(votes, votes.counts.sum(axis=1)[votes.item] - 1)
    agreeing = _total(votes, votes.counts[votes.item, votes.label] - votes.weight)

    reasons = np.full(votes.n_workers, "", dtype=object)
    if given.any() and votes.n_classes > 1:
        fit = fit_auto(votes)
        if competence is None:
            competence = np.where(peers + controls > 0, fit.competence, np.nan)
        guesses = _guesses(votes, fit)
        repeats = shares(votes.answers).max(axis=1) >= ONE_ANSWER_SHARE
        reasons[_fails_controls(passed, controls, votes.n_classes)] = "fails control items"
        reasons[guesses] = "does no better than guessing"
        reasons[guesses & repeats] = "gives one answer whatever the text"
    return pd.DataFrame(
        {
            "worker": coded.workers.infer_objects(),
            "votes": given.round().astype(int),
            "abstentions": coded.abstentions,
            "agreement": _ratio(agreeing, peers),
            "competence": np.where(given > 0, np.nan if competence is None else competence, np.nan),
            "controls": controls.round().astype(int),
            "control_accuracy": _ratio(passed, controls),
            "suspect": reasons != "",
            "reason": reasons,
        }
    )


def _guesses(votes: Votes, fit: AutoFit) -> Flags:
    """Whose answers are far likelier if they ignore the text than if they read it as others do.

    They must also fit better than reading half the texts, so that a long record of honest but
    weak work is not enough. Votes that nothing can be compared to are left out.
    """
    compared = (votes.counts.sum(axis=1) > 1.5) | (votes.known != UNKNOWN)
    weight = votes.weight * compared[votes.item]
    typical = _typical_chance(votes, fit, weight)
    # With a rare class, someone who makes fewer mistakes also gives nearly one answer.
    readers = [slips * typical + (1 - slips) * fit.support for slips in (1, 0.5, 0.05)]
    reading = np.max([_total(votes, np.log(chance), weight) for chance in readers], axis=0)

    # A guesser picks evenly, or else by a habit, over which we average with Jeffreys's prior.
    answers = tally(votes.worker, votes.label, weight, votes.answers.shape)
    prior = np.full(votes.n_classes, 0.5)
    by_habit = dirichlet.log_beta(answers + prior) - dirichlet.log_beta(prior)
    evenly = -answers.sum(axis=1) * np.log(votes.n_classes)
    guessing = np.logaddexp(by_habit, evenly) - np.log(2)

    habit = shares(answers + prior)[votes.worker, votes.label]
    gain_from_reading_half = _total(votes, np.log((typical / habit + 1) / 2), weight)
    return (guessing - reading > -np.log(FALSE_ALARM)) & (gain_from_reading_half < 0)


def _typical_chance(votes: Votes, fit: AutoFit, weight: Floats) -> Floats:
    """The chance of each vote from a typical worker, with the competent counting for most."""
    weight = weight * np.maximum(fit.competence, 0)[votes.worker]
    due = np.bincount(votes.item, weight, votes.n_items) @ fit.posteriors
    given = np.bincount(votes.label, weight, votes.n_classes)
    right = weight * fit.posteriors[votes.item, votes.label]
    hits = np.bincount(votes.label, right, votes.n_classes)
    if_right = (hits + 1) / (due + 2)
    if_wrong = (given - hits + 1) / (weight.sum() - due + 2)
    return fit.support * if_right[votes.label] + (1 - fit.support) * if_wrong[votes.label]


def _fails_controls(passed: Floats, controls: Floats, n_classes: int) -> Flags:
    """Who passes significantly fewer than the others, and is nearer to chance than to them."""
    others = (passed.sum() - passed + 1) / (controls.sum() - controls + 2)
    unlikely = bdtr(passed.round(), controls.round().astype(int), others) < FALSE_ALARM
    return unlikely & (passed < controls * (others + 1 / n_classes) / 2)


def _total(votes: Votes, values: np.ndarray, weight: Floats | None = None) -> Floats:
    weight = votes.weight if weight is None else weight
    return np.bincount(votes.worker, weight * values, votes.n_workers).astype(float)


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.divide(part, whole, out=np.full(len(whole), np.nan), where=whole > 1e-9)
