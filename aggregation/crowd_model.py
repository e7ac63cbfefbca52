"""How workers answer, as a hierarchy whose priors are learnt from the crowd itself.

A worker's confusion matrix (Dawid-Skene) has as its prior mean that worker's chance of knowing
and habit of guessing (MACE), and those have as their prior mean the crowd's. How strongly each
level pulls on the one below is learnt too. So a worker with few votes is treated like the rest,
as in a majority vote, and one with many gets a matrix of their own if such matrices predict well.

Every vote is judged by the counts of the other votes alone (CVB0: Asuncion et al. 2009), so a
worker gains no trust from agreeing with a label that their own vote produced. The priors follow
Minka's leave-one-out fixed point ("Estimating a Dirichlet distribution", 2000).

Arrays over votes are [class, vote].
"""

import numpy as np

from aggregation.votes import Flags, Floats, Ints, Votes, shares, tally

# Weak beliefs, which matter only in small batches. A pull is a prior's weight in votes; each is
# drawn towards its usual value as if that had been seen a few times.
USUAL_KNOWING = np.array([[8.0], [4.0]])  # prior counts of knowing and of guessing
KNOWING_RATE = 0.5
USUAL_PULL_PER_CLASS = 5.0
PULL_COUNT = 2.0
ERROR_COUNT = 2.0
# Moving halfway to each new estimate stops two votes from chasing each other's trust.
STEP = 0.5


class CrowdModel:
    def __init__(self, votes: Votes, checked: Flags) -> None:
        """Only `checked` votes teach: one with nothing to compare it to shows no skill."""
        self.votes = votes
        self.weight = votes.weight * checked
        classes = votes.n_classes
        self.usual_pull = USUAL_PULL_PER_CLASS * classes
        self.matrix_pull = self.habit_pull = self.usual_pull
        self.knowing_prior = USUAL_KNOWING
        self.crowd_errors = np.full((classes, classes), 1 / classes)  # [class, guess]
        self.answer = (votes.label, np.arange(len(votes.label)))
        # For each vote: the class that the worker had in front of them, and whether they knew it.
        self.faced = votes.clamp(shares(votes.counts)).T[:, votes.item]
        self.knew = self.faced[self.answer] * shares(USUAL_KNOWING[:, 0])[0]
        self._predict()

    def learn(self, beliefs: Floats) -> None:
        """Take a step, given what the other votes say of the class that each worker faced."""
        beliefs = beliefs / (beliefs * self.likelihood).sum(axis=0)
        weight, label = self.weight, self.votes.label
        faced = beliefs * self.likelihood
        from_prior = beliefs * self.matrix_pull / self._row_total
        self.matrix_pull = self._pull(
            (from_prior * self._simple).sum(axis=0) @ weight,
            (faced / self._row_total).sum(axis=0) @ weight,
        )

        beliefs /= (beliefs * self._simple).sum(axis=0)
        knew = beliefs[self.answer] * self._competence
        # The part of each guess that the crowd's errors explain, rather than the worker's habit.
        from_crowd = beliefs * self.crowd_errors[:, label]
        from_crowd *= weight * (1 - self._competence) * self.habit_pull / self._habit_total
        self.habit_pull = self._pull(from_crowd.sum(), (1 - knew) / self._habit_total @ weight)
        self.crowd_errors = shares(_sums(label, from_crowd, len(beliefs)) + ERROR_COUNT)
        drawn = np.stack([knew, 1 - knew]) * self.knowing_prior / self._modes @ weight
        chances = (weight / self._modes.sum(axis=0)).sum()
        self.knowing_prior = (drawn[:, None] + KNOWING_RATE * USUAL_KNOWING) / (
            chances + KNOWING_RATE
        )

        self.faced += STEP * (faced - self.faced)
        self.knew += STEP * (knew - self.knew)
        self._predict()

    def competence(self) -> Floats:
        """Each worker's accuracy averaged over the classes, scaled so that guessing gives 0."""
        votes = self.votes
        shape = votes.answers.shape
        known, guessed, right = (
            tally(votes.worker, votes.label, self.weight * part, shape)
            for part in (self.knew, 1 - self.knew, self.faced[self.answer])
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
        votes = self.votes
        modes = self._others(votes.worker, np.stack([self.knew, 1 - self.knew]))
        self._modes = modes + self.knowing_prior
        self._competence = self._modes[0] / self._modes.sum(axis=0)
        self._habit_total = modes[1] + self.habit_pull
        habit = self._others(votes.cell, 1 - self.knew[None])
        self._simple = habit + self.habit_pull * self.crowd_errors[:, votes.label]
        self._simple *= (1 - self._competence) / self._habit_total
        self._simple[self.answer] += self._competence
        self._row_total = self._others(votes.worker, self.faced) + self.matrix_pull
        self.likelihood = self._others(votes.cell, self.faced) + self.matrix_pull * self._simple
        self.likelihood /= self._row_total

    def _others(self, group: Ints, values: Floats) -> Floats:
        """For each vote, the sum of `values` over the other votes of its group."""
        weighted = values * self.weight
        for row in weighted:
            np.subtract(np.bincount(group, row)[group], row, out=row)
        return np.maximum(weighted, 0, out=weighted)

    def _pull(self, drawn_from_prior: float, chances: float) -> float:
        return float((drawn_from_prior + PULL_COUNT) / (chances + PULL_COUNT / self.usual_pull))


def _sums(group: Ints, values: Floats, size: int) -> Floats:
    return np.stack([np.bincount(group, row, size) for row in values])
