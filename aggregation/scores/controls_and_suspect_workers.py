"""The table of workers: what each did, how well, and whether to look into it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import bdtr

from aggregation.methods import dirichlet
from aggregation.methods.auto.one_label import AutoFit, fit_auto
from aggregation.methods.auto.several_labels import TickFit, fit_ticks
from aggregation.votes.arrays import UNKNOWN, Flags, Floats, Ints, VoteArrays, shares, tally
from aggregation.votes.from_frame import CodedVotes
from aggregation.votes.several_label_arrays import Ticks

# A worker is suspect only on evidence that a typical worker would give about this rarely.
FALSE_ALARM = 0.01
ONE_ANSWER_SHARE = 0.95


class _Judgement(NamedTuple):
    """Each is by worker."""

    agreement: Floats
    passed: Floats  # control items
    competence: Floats
    guesses: Flags
    luck: float  # the share of control items that a guess passes


def worker_table(coded: CodedVotes, competence: Floats | None = None) -> pd.DataFrame:
    """Workers are judged text by text, so that a rewrite's flip is not held against them."""
    votes, _ = coded.votes.by_version()
    found = _judge(votes) if coded.ticks is None else _judge_ticks(Ticks(votes, coded.ticks.sets))
    given = _total(votes, np.ones(len(votes.item)))
    controls = _total(votes, votes.known[votes.item] != UNKNOWN)
    if competence is None:
        is_compared = _total(votes, votes.received[votes.item] - 1) + controls > 0
        competence = np.where(is_compared, found.competence, np.nan)
    cells, cell = np.unique(votes.cell, return_inverse=True)
    favourite = np.zeros(votes.n_workers)
    np.maximum.at(favourite, cells // max(votes.n_classes, 1), np.bincount(cell, votes.weight))

    reasons = np.full(votes.n_workers, "", dtype=object)
    reasons[_fails_controls(found.passed, controls, found.luck)] = "fails control items"
    reasons[found.guesses] = "does no better than guessing"
    repeats = favourite >= ONE_ANSWER_SHARE * given
    reasons[found.guesses & repeats] = "gives one answer whatever the text"
    return pd.DataFrame(
        {
            "worker": coded.workers.infer_objects(),
            "votes": given.round().astype(int),
            "abstentions": coded.abstentions,
            "agreement": found.agreement,
            "competence": np.where(given > 0, competence, np.nan),
            "controls": controls.round().astype(int),
            "control_accuracy": _ratio(found.passed, controls),
            "suspect": reasons != "",
            "reason": reasons,
        }
    )


def _judge(votes: VoteArrays) -> _Judgement:
    peers = _total(votes, votes.received[votes.item] - 1)
    agreeing = _total(votes, votes.counts[votes.item, votes.label] - votes.weight)
    passed = _total(votes, votes.known[votes.item] == votes.label)
    competence, guesses = np.full(votes.n_workers, np.nan), np.zeros(votes.n_workers, bool)
    if len(votes.item) and votes.n_classes > 1:
        fit = fit_auto(votes)
        competence, guesses = fit.competence, _guesses(votes, fit)
    luck = 1 / max(votes.n_classes, 1)
    return _Judgement(_ratio(agreeing, peers), passed, competence, guesses, luck)


def _judge_ticks(ticks: Ticks) -> _Judgement:
    """Two answers agree by the share of their ticks that both have, with "none" as one tick."""
    votes = ticks.votes
    marked = Ticks(votes, np.column_stack([ticks.sets, ~ticks.sets.any(axis=1)]))
    own, size = marked.by_vote.tocoo(), marked.sets.sum(axis=1)

    def in_common(rows: Floats, of_vote: Ints) -> Floats:
        return np.bincount(own.row, rows[of_vote[own.row], own.col], len(of_vote)).astype(float)

    mine, peers = size[votes.label], votes.received[votes.item] - 1
    shared = in_common(marked.counts, votes.item) - votes.weight * mine
    theirs = marked.counts.sum(axis=1)[votes.item] - votes.weight * mine
    agreement = _ratio(_total(votes, 2 * shared), _total(votes, peers * mine + theirs))
    truth = votes.known[votes.item]
    right = 2 * in_common(marked.sets, truth) / (mine + size[truth])
    passed = _total(votes, right * (truth != UNKNOWN))
    competence, guesses = np.full(votes.n_workers, np.nan), np.zeros(votes.n_workers, bool)
    if ticks.counts.any():
        fit = fit_ticks(ticks)
        competence, guesses = fit.competence, _ticks_at_random(fit)
    return _Judgement(agreement, passed, competence, guesses, luck=0)


def _ticks_at_random(fit: TickFit) -> Flags:
    """The test of `_guesses`, on each worker's expected counts."""
    faced, ticked = fit.faced, fit.ticked
    skill = np.maximum(fit.competence, 0)
    typical = ((skill @ ticked + 0.5) / (skill @ faced + 1))[:, None]
    votes, ticks = faced.sum(axis=0), ticked.sum(axis=0)

    def log_likelihood(of_tick: Floats, of_blank: Floats) -> Floats:
        return (ticked * np.log(of_tick) + (faced - ticked) * np.log(of_blank)).sum(axis=(0, 2))

    # A guesser has a habit for each label. Each vote is predicted from their other votes.
    overall = (ticks.sum(axis=1, keepdims=True) + 0.5) / (votes.sum(axis=1, keepdims=True) + 1)
    pull = 1 / np.minimum(overall, 1 - overall)
    habit = [
        (np.maximum(count - 1, 0) + pull * usual) / (np.maximum(votes - 1, 0) + pull)
        for count, usual in ((ticks, overall), (votes - ticks, 1 - overall))
    ]
    guessing, reading = log_likelihood(*habit), log_likelihood(typical, 1 - typical)
    reading_half = log_likelihood((typical + habit[0]) / 2, (1 - typical + habit[1]) / 2)
    return (guessing - reading > -np.log(FALSE_ALARM)) & (guessing > reading_half)


def _guesses(votes: VoteArrays, fit: AutoFit) -> Flags:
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


def _typical_chance(votes: VoteArrays, fit: AutoFit, weight: Floats) -> Floats:
    """The chance of each vote from a typical worker, with the competent counting for most."""
    weight = weight * np.maximum(fit.competence, 0)[votes.worker]
    due = np.bincount(votes.item, weight, votes.n_items) @ fit.posteriors
    given = np.bincount(votes.label, weight, votes.n_classes)
    right = weight * fit.posteriors[votes.item, votes.label]
    hits = np.bincount(votes.label, right, votes.n_classes)
    if_right = (hits + 1) / (due + 2)
    if_wrong = (given - hits + 1) / (weight.sum() - due + 2)
    return fit.support * if_right[votes.label] + (1 - fit.support) * if_wrong[votes.label]


def _fails_controls(passed: Floats, controls: Floats, luck: float) -> Flags:
    """Who passes significantly fewer than the others, and is nearer to chance than to them."""
    others = (passed.sum() - passed + 1) / (controls.sum() - controls + 2)
    unlikely = bdtr(passed.round(), controls.round().astype(int), others) < FALSE_ALARM
    return unlikely & (passed < controls * (others + luck) / 2)


def _total(votes: VoteArrays, values: np.ndarray, weight: Floats | None = None) -> Floats:
    weight = votes.weight if weight is None else weight
    return np.bincount(votes.worker, weight * values, votes.n_workers).astype(float)


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.divide(part, whole, out=np.full(len(whole), np.nan), where=whole > 1e-9)
