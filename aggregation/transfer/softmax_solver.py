"""Multinomial logistic regression on soft labels, which scikit-learn does not offer."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize

Floats = NDArray[np.float64]
_BLOCK = 128  # rows; BLAS multiplies by a narrow matrix up to twice as fast in blocks this small
_TYPICAL_VARIANCE = 0.01  # p(1 - p) of a fitted probability; it changes the speed, not the optimum


@dataclass(frozen=True)
class Features:
    """One row a text: a dense block for its meaning and a sparse one for its words."""

    dense: NDArray[np.float32]
    words: sparse.csr_array

    def __getitem__(self, rows: np.ndarray) -> "Features":
        return Features(self.dense[rows], self.words[rows])

    @property
    def width(self) -> int:
        return self.dense.shape[1] + self.words.shape[1]

    def stack(self, other: "Features") -> "Features":
        words = sparse.vstack([self.words, other.words], format="csr")
        return Features(np.vstack([self.dense, other.dense]), words)

    def logits(self, model: Floats) -> Floats:
        """Apply a model: one row of coefficients a feature, and a last row of intercepts."""
        split, single = self.dense.shape[1], model.astype(np.float32)
        dense = np.vstack([self.dense[rows] @ single[:split] for rows in self._blocks()])
        return dense + self.words @ single[split:-1] + model[-1]

    def gradient(self, residuals: Floats) -> Floats:
        """The transpose of `logits`."""
        single = residuals.astype(np.float32, order="C")
        dense = np.sum([single[rows].T @ self.dense[rows] for rows in self._blocks()], axis=0)
        return np.vstack([dense.T, self.words.T @ single, residuals.sum(axis=0)])

    def _blocks(self) -> list[slice]:
        return [slice(start, start + _BLOCK) for start in range(0, len(self.dense) or 1, _BLOCK)]


def fit_softmax(
    features: Features, targets: Floats, *, penalty: float, start: Floats | None = None
) -> Floats:
    """Minimise cross-entropy plus `penalty` / 2 times the squared coefficients.

    `targets[i, k]` is the weight of row i as an example of class k; rows need not sum to one.
    """
    shape = (features.width + 1, targets.shape[1])
    # With a row for each class, NumPy sums over the classes several times as fast.
    wanted, weights = np.ascontiguousarray(targets.T), targets.sum(axis=1)
    units = _units(features, weights, penalty)

    def objective(flat: Floats) -> tuple[float, Floats]:
        model = units * flat.reshape(shape)
        logits = np.ascontiguousarray(features.logits(model).T)
        logits -= logits.max(axis=0)
        odds = np.exp(logits)
        totals = odds.sum(axis=0)
        loss = weights @ np.log(totals) - np.vdot(wanted, logits)
        loss += penalty / 2 * np.vdot(model[:-1], model[:-1])
        gradient = features.gradient((odds * (weights / totals) - wanted).T)
        gradient[:-1] += penalty * model[:-1]
        return loss, (units * gradient).ravel()

    options = {"maxiter": 100, "ftol": 1e-5, "maxcor": 5}
    first = np.zeros(shape) if start is None else start / units
    fitted = minimize(objective, first.ravel(), jac=True, method="L-BFGS-B", options=options)
    return units * fitted.x.reshape(shape)


def _units(features: Features, weights: Floats, penalty: float) -> Floats:
    """A unit for each row of coefficients, in which the loss curves about equally along them all.

    It curves far more along the intercepts and common words. Evening that out halves the steps.
    """
    squares = [weights @ features.dense**2, features.words.power(2).T @ weights, [weights.sum()]]
    return np.sqrt(penalty / (penalty + _TYPICAL_VARIANCE * np.concatenate(squares)))[:, None]
