"""MACE: Hovy, Berg-Kirkpatrick, Vaswani and Hovy, "Learning Whom to Trust with MACE" (2013).

A worker knows the answer with probability `competence`, and otherwise draws a label from a
`strategy` of their own. Every class is equally likely beforehand.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import sparse

from aggregation.methods import dirichlet
from aggregation.votes.arrays import Floats, VoteArrays, infer, shares
from corpus.errors import InputError
from corpus.progress import tracked


@dataclass(kw_only=True, eq=False, repr=False)
class MaceOptions:
    """`alpha` and `beta` are prior counts of guessing and of knowing, for variational Bayes.

    `smoothing` is added to every count under EM, and defaults to 0.01 over the classes.
    """

    inference: Literal["vb", "em"] = "vb"
    restarts: int = 10
    iterations: int = 50
    tolerance: float = 1e-6
    alpha: float = 0.5
    beta: float = 0.5
    strategy_prior: float = 10.0
    smoothing: float | None = None
    seed: int = 0

    def check(self) -> None:
        if self.inference not in ("vb", "em"):
            raise InputError(f'inference must be "vb" or "em", not {self.inference!r}.')
        for name in ("restarts", "iterations", "alpha", "beta", "strategy_prior", "smoothing"):
            value = getattr(self, name)
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"{name} must be a finite number above 0, not {value}.")


@dataclass(frozen=True, eq=False)
class MaceFit:
    posteriors: Floats
    competence: Floats
    strategy: Floats
    objectives: tuple[float, ...]  # one for each restart; the fit is that of the highest


def fit_mace(
    votes: VoteArrays, options: MaceOptions | None = None, *, class_prior: Floats | None = None
) -> MaceFit:
    options = options or MaceOptions()
    options.check()
    model = _Model(votes, options, class_prior)
    best: MaceFit | None = None
    objectives: list[float] = []
    starts = np.random.default_rng(options.seed).spawn(options.restarts)
    for random in tracked(starts, "Weighing the votes", "", each=1):
        fit = model.climb(*model.start(random))
        objectives += fit.objectives
        if best is None or fit.objectives > best.objectives:
            best = fit
    assert best is not None
    return MaceFit(best.posteriors, best.competence, best.strategy, tuple(objectives))


class _Model:
    def __init__(self, votes: VoteArrays, options: MaceOptions, class_prior: Floats | None) -> None:
        self.votes, self.options = votes, options
        classes = votes.n_classes
        self.log_prior = np.log(shares(np.ones(classes) if class_prior is None else class_prior))
        # A vote raises only the class that it names, so a pass costs O(votes) however many
        # classes there are. Rows are (class, item), columns (worker, label).
        self.names = sparse.csr_array(
            (votes.weight, (votes.label * votes.n_items + votes.item, votes.cell)),
            shape=(classes * votes.n_items, votes.n_workers * classes),
        )
        self.named_by = self.names.T
        self.mode_prior = np.array([options.alpha, options.beta])
        self.smoothing = options.smoothing or 0.01 / classes
        # Workers whom the votes cannot tell apart start alike. Otherwise a random start would
        # settle a dead heat between two of them, and report the winner with confidence.
        support = shares(votes.counts)[votes.item, votes.label]
        profile = np.column_stack(
            [votes.answers.sum(axis=1), np.bincount(votes.worker, support, votes.n_workers)]
        )
        self.kind = np.unique(profile.round(6), axis=0, return_inverse=True)[1]

    def start(self, random: np.random.Generator) -> tuple[Floats, Floats]:
        """Random log P(guess), log P(know) by worker, and log strategies."""
        competence = random.uniform(0.2, 0.8, self.kind.max() + 1)[self.kind]
        habit = random.uniform(0, 1, self.kind.max() + 1)[self.kind, None]
        strategy = shares(1 / self.votes.n_classes + habit * shares(self.votes.answers))
        return np.log(np.column_stack([1 - competence, competence])), np.log(strategy)

    def climb(self, log_modes: Floats, log_strategy: Floats) -> MaceFit:
        posteriors, known, _ = self.expect(log_modes, log_strategy)
        for _ in range(self.options.iterations):
            guessed = np.maximum(self.votes.answers - known, 0)
            modes = np.column_stack([guessed.sum(axis=1), known.sum(axis=1)])
            if self.options.inference == "vb":
                modes += self.mode_prior
                guessed += self.options.strategy_prior
                log_modes, log_strategy = map(dirichlet.expected_log, (modes, guessed))
            else:
                modes += self.smoothing
                guessed += self.smoothing
                log_modes, log_strategy = np.log(shares(modes)), np.log(shares(guessed))
            previous = posteriors
            posteriors, known, evidence = self.expect(log_modes, log_strategy)
            if np.abs(posteriors - previous).max() < self.options.tolerance:
                break
        if self.options.inference == "vb":
            evidence -= dirichlet.divergence(modes, self.mode_prior)
            evidence -= dirichlet.divergence(guessed, self.options.strategy_prior)
        else:
            evidence += self.smoothing * (log_modes.sum() + log_strategy.sum())
        return MaceFit(posteriors, shares(modes)[:, 1], shares(guessed), (evidence,))

    def expect(self, log_modes: Floats, log_strategy: Floats) -> tuple[Floats, Floats, float]:
        """Posteriors, the votes expected to be known by [worker, label], and log P(votes)."""
        log_guess = log_modes[:, :1] + log_strategy
        log_right = np.logaddexp(log_guess, log_modes[:, 1:])
        support = (self.names @ (log_right - log_guess).ravel()).reshape(-1, self.votes.n_items)
        support += self.log_prior[:, None]
        posteriors, evidence = infer(support.T, self.votes)
        right = (self.named_by @ posteriors.T.ravel()).reshape(log_guess.shape)
        known = right * np.exp(log_modes[:, 1:] - log_right)
        return posteriors, known, float(evidence.sum() + (self.votes.answers * log_guess).sum())
