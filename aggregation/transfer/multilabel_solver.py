"""A logistic regression for each label, on soft and weighted ticks, all fitted at one go."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from aggregation.transfer.softmax_solver import Features, Floats


def fit_sigmoids(
    features: Features, ticked: Floats, blank: Floats, *, penalty: float, start: Floats | None
) -> Floats:
    """Minimise cross-entropy plus `penalty` / 2 times the squared coefficients.

    `ticked[i, k]` is the weight of row i as an example of label k, and `blank[i, k]` its weight as
    a counterexample.
    """
    shape, weights = (features.width + 1, ticked.shape[1]), ticked + blank

    def objective(flat: Floats) -> tuple[float, Floats]:
        model = flat.reshape(shape)
        logits = features.logits(model)
        loss = np.vdot(weights, np.logaddexp(0, logits)) - np.vdot(ticked, logits)
        gradient = features.gradient(weights * expit(logits) - ticked)
        gradient[:-1] += penalty * model[:-1]
        return loss + penalty / 2 * np.vdot(model[:-1], model[:-1]), gradient.ravel()

    options = {"maxiter": 200, "ftol": 1e-5, "maxcor": 5}
    first = np.zeros(shape) if start is None else start
    fitted = minimize(objective, first.ravel(), jac=True, method="L-BFGS-B", options=options)
    return fitted.x.reshape(shape)
