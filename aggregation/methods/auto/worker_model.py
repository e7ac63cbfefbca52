"""How workers answer, as a hierarchy whose priors are learnt from the crowd itself.

A worker's confusion matrix (Dawid-Skene) has as its prior mean that worker's chance of knowing
and habit of guessing (MACE), and those have as their prior mean the crowd's. How strongly each
level pulls on the one below is learnt too. So a worker with few votes is treated like the rest,
as in a majority vote, and one with many gets a matrix of their own if such matrices predict well.

Every vote is judged by the counts of the other votes alone (CVB0: Asuncion et al. 2009), so a
worker gains no trust from agreeing with a label that their own vote produced. The priors follow
Minka's leave-one-out fixed point ("Estimating a Dirichlet distribution", 2000).

Arrays over votes are [class, vote], in rows that are contiguous: `take` keeps them so, where
indexing with an array would not, and a sum over classes would then take several times as long.
"""

from typing import Final

import numpy as np
from numpy.typing import NDArray

from aggregation.votes.arrays import Flags, Floats, Ints, VoteArrays, shares, tally

Reals = NDArray[np.floating]

# Weak beliefs, which matter only in small batches. A pull is a prior's weight in votes; each is
# drawn towards its usual value as if that had been seen a few times.
USUAL_KNOWING = np.array([[8.0], [4.0]])  # prior counts of knowing and of guessing
KNOWING_RATE = 0.5
USUAL_PULL_PER_CLASS = 5.0
PULL_COUNT = 2.0
ERROR_COUNT = 2.0
# Moving halfway to each new estimate stops two votes from chasing each other's trust.
STEP = 0.5
# Larger arrays are held in single precision, which halves time and memory. Sums stay double.
SMALL_ARRAY = 300_000
# Every index is in range, and checking that is most of what `take` costs.
_UNCHECKED: Final = "wrap"


class CrowdModel:
    def __init__(self, votes: VoteArrays, checked: Flags) -> None:
        """Only `checked` votes count: one with nothing to compare it to shows no skill."""
        self.votes = votes
        classes, count = votes.n_classes, len(votes.label)
        self.precision: type[np.floating] = (
            np.float64 if classes * count <= SMALL_ARRAY else np.float32
        )
        self.weight: Reals = (votes.weight * checked).astype(self.precision)
        self.usual_pull = USUAL_PULL_PER_CLASS * classes
        self.matrix_pull = self.habit_pull = self.usual_pull
        self.knowing_prior = USUAL_KNOWING
        self.crowd_errors = np.full((classes, classes), 1 / classes)  # [class, guess]
        self.answer = votes.label * count + np.arange(count)  # in a flattened [class, vote]
        # The pairs of worker and label that occur. Each sum over votes is taken over these first.
        cells, self._cell = np.unique(votes.cell, return_inverse=True)
        self._cell_worker, self._cell_label = np.divmod(cells, classes)
        ones = np.ones((1, count), self.precision)
        self._in_cell, self._by_worker = (a[0] for a in self._others(ones))
        # For each vote: the class that the worker had in front of them, and whether they knew it.
        self.faced = self.by_vote(votes.clamp(shares(votes.counts)).T)
        self.knew = self.faced.take(self.answer) * float(shares(USUAL_KNOWING[:, 0])[0])
        self._predict()

    def by_vote(self, by_text: Floats) -> Reals:
        """[class, text] as [class, vote]. The floor keeps out denormal numbers, which are slow."""
        return (
            np.maximum(by_text, 1e-20)
            .astype(self.precision)
            .take(self.votes.item, 1, mode=_UNCHECKED)
        )

    def learn(self, beliefs: Reals) -> None:
        """Take a step, given what the other votes say of the class that each worker faced."""
        weight = self.weight
        faced = beliefs * self.likelihood
        evidence = faced.sum(axis=0)
        faced /= evidence
        simple = beliefs * self._simple
        self.matrix_pull = self._pull(
            self.matrix_pull * (_inner(simple, self._per_row) @ (weight / evidence)),
            float(_inner(faced, self._per_row) @ weight),
        )

        evidence = simple.sum(axis=0)
        knew = beliefs.take(self.answer) * self._competence / evidence
        guessed = np.maximum(1 - knew, 0)
        # The part of each guess that the crowd's errors explain, rather than the worker's habit.
        from_crowd = np.multiply(beliefs, self._guessing * weight / evidence, out=simple)
        errors = _sums(self._cell_label, _sums(self._cell, from_crowd), len(beliefs))
        errors *= self.habit_pull * self.crowd_errors
        self.habit_pull = self._pull(errors.sum(), guessed / self._habit_total @ weight)
        self.crowd_errors = shares(errors + ERROR_COUNT)
        knowing, guessing = self._modes
        drawn = self.knowing_prior * [[knew / knowing @ weight], [guessed / guessing @ weight]]
        chances = float((weight / (knowing + guessing)).sum())
        self.knowing_prior = (drawn + KNOWING_RATE * USUAL_KNOWING) / (chances + KNOWING_RATE)

        faced -= self.faced
        faced *= STEP
        self.faced += faced
        self.knew += STEP * (knew - self.knew)
        del faced, simple, from_crowd, self._simple, self._per_row, self.likelihood
        self._predict()

    def competence(self) -> Floats:
        """Each worker's accuracy averaged over the classes, scaled so that guessing gives 0."""
        votes = self.votes
        shape = votes.answers.shape
        known, guessed, right = (
            tally(votes.worker, votes.label, self.weight * part, shape)
            for part in (self.knew, 1 - self.knew, self.faced.take(self.answer))
        )
        guesses = guessed.sum(axis=1, keepdims=True)
        modes = np.column_stack([known.sum(axis=1), guesses]) + self.knowing_prior.T
        knows = shares(modes)[:, :1]
        lucky = guessed + self.habit_pull * self.crowd_errors.diagonal()
        simple = knows + (1 - knows) * lucky / (guesses + self.habit_pull)
        met = _sums(votes.worker, self.weight * self.faced, votes.n_workers).T
        accuracy = (right + self.matrix_pull * simple) / (met + self.matrix_pull)
        chance = 1 / votes.n_classes
        return (accuracy.mean(axis=1) - chance) / (1 - chance)

    def _predict(self) -> None:
        """Set `likelihood`: P(this answer | class faced), from the other votes."""
        known_in_cell, known = (sums[0] for sums in self._others(self.knew[None]))
        habit = np.maximum(self._in_cell - known_in_cell, 0)
        guesses = np.maximum(self._by_worker - known, 0)
        self._modes = known + self.knowing_prior.item(0), guesses + self.knowing_prior.item(1)
        total = self._modes[0] + self._modes[1]
        self._competence = self._modes[0] / total
        self._habit_total = guesses + self.habit_pull
        self._guessing = self._modes[1] / (total * self._habit_total)

        pulled = (self.habit_pull * self.crowd_errors).astype(self.precision)
        self._simple = pulled.take(self.votes.label, 1, mode=_UNCHECKED)
        self._simple += habit
        self._simple *= self._guessing
        self._simple.put(self.answer, self._simple.take(self.answer) + self._competence)
        self.likelihood, row_total = self._others(self.faced)
        row_total += self.matrix_pull
        self._per_row = np.reciprocal(row_total, out=row_total)
        self.likelihood += self.matrix_pull * self._simple
        self.likelihood *= self._per_row

    def _others(self, values: Reals) -> tuple[Reals, Reals]:
        """For each vote, sums over its worker's other votes: those for its label, and all."""
        weighted = values * self.weight
        by_cell = _sums(self._cell, weighted)
        by_worker = _sums(self._cell_worker, by_cell)
        same, every = (
            sums.astype(self.precision).take(group, 1, mode=_UNCHECKED)
            for sums, group in ((by_cell, self._cell), (by_worker, self.votes.worker))
        )
        # Rounding is monotonic, so a sum of terms that are not negative is no less than its term.
        same -= weighted
        every -= weighted
        return same, every

    def _pull(self, drawn_from_prior: float, chances: float) -> float:
        return float((drawn_from_prior + PULL_COUNT) / (chances + PULL_COUNT / self.usual_pull))


def _inner(first: Reals, second: Reals) -> Reals:
    return np.einsum("cv,cv->v", first, second)


def _sums(group: Ints, values: Reals, size: int = 0) -> Floats:
    return np.stack([np.bincount(group, row, size) for row in values])
