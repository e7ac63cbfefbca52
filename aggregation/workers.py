"""The table of workers: what each did, how well, and whether to look into it."""

import numpy as np
import pandas as pd
from scipy.special import bdtr

from aggregation import dirichlet
from aggregation.auto import fit_auto
from aggregation.coding import Coded
from aggregation.votes import UNKNOWN, Floats, Votes, shares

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
    if given.any():
        fit = fit_auto(votes)
        if competence is None:
            competence = np.where(peers + controls > 0, fit.competence, np.nan)
        guesses = _guesses(votes, fit.support, fit.posteriors)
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


def _guesses(votes: Votes, support: Floats, posteriors: Floats) -> np.ndarray:
    """Whose answers are far likelier if they ignore the text than if they read it as others do.

    They must also fit better than reading half the texts, so that a long record of honest but
    weak work is not enough. Votes that nothing can be compared to are left out.
    """
    compared = (votes.counts.sum(axis=1) > 1.5) | (votes.known != UNKNOWN)
    weight = votes.weight * compared[votes.item]
    answers = np.bincount(votes.cell, weight, votes.answers.size).reshape(votes.answers.shape)
    # How often the crowd gives each label when it is the right one, and when it is not.
    due = (votes.counts.sum(axis=1) * compared) @ posteriors
    hits = np.bincount(votes.label, weight * posteriors[votes.item, votes.label], votes.n_classes)
    if_right = (hits + 1) / (due + 2)
    if_wrong = (answers.sum(axis=0) - hits + 1) / (weight.sum() - due + 2)
    typical = support * if_right[votes.label] + (1 - support) * if_wrong[votes.label]

    # The marginal likelihood of any habit of guessing, under Jeffreys's prior.
    prior = np.full(votes.n_classes, 0.5)
    guessing = dirichlet.log_beta(answers + prior) - dirichlet.log_beta(prior)
    reading = np.bincount(votes.worker, weight * np.log(typical), votes.n_workers)
    habit = shares(answers + prior)[votes.worker, votes.label]
    half_gain = np.bincount(votes.worker, weight * np.log((typical / habit + 1) / 2), len(answers))
    return (guessing - reading > -np.log(FALSE_ALARM)) & (half_gain < 0)


def _fails_controls(passed: Floats, controls: Floats, n_classes: int) -> np.ndarray:
    """Who passes significantly fewer than the others, and is nearer to chance than to them."""
    others = (passed.sum() - passed + 1) / (controls.sum() - controls + 2)
    unlikely = bdtr(passed.round(), controls.round().astype(int), others) < FALSE_ALARM
    return unlikely & (passed < controls * (others + 1 / n_classes) / 2)


def _total(votes: Votes, values: np.ndarray) -> Floats:
    return np.bincount(votes.worker, votes.weight * values, votes.n_workers).astype(float)


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.divide(part, whole, out=np.full(len(whole), np.nan), where=whole > 1e-9)
