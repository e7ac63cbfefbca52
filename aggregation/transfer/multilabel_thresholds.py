"""From which score on a record gets a label, found without any gold.

A fit to published texts ranks the records well, but its zero is in the wrong place for them: they
are worded otherwise, mix more topics, and have each label at another rate. Each function takes
logits with a row for each record, and gives a value for each label's column.
"""

import numpy as np
from scipy.special import expit, logit

from aggregation.transfer.softmax_solver import Floats

LOWEST_TICKED, HIGHEST_BLANK = -0.5, -2.0  # the two groups' mean logits
LEAST_VARIANCE = 0.1
STEPS = 40
BY_CHANCE, SURELY_SELECTED = 1.5, 3.0  # in standard errors
THRESHOLDS = np.linspace(1 / 2, 1 / 3, 4)


def even_odds(logits: Floats) -> Floats:
    """The logit at which a record is as likely to have the label as not.

    The logits are taken as two normal groups of one variance, which are fitted by EM. Each group's
    mean is bounded, or a label that no record has, or that all have, would still split them in two.
    """
    chances = expit(logits)
    for _ in range(STEPS):
        shares = np.stack([1 - chances, chances])
        sizes = shares.sum(axis=1) + 1e-3
        blank, ticked = np.sum(shares * logits, axis=1) / sizes
        blank, ticked = np.minimum(blank, HIGHEST_BLANK), np.maximum(ticked, LOWEST_TICKED)
        squares = shares[0] * (logits - blank) ** 2 + shares[1] * (logits - ticked) ** 2
        slope = (ticked - blank) / np.maximum(squares.mean(axis=0), LEAST_VARIANCE)
        middle = (ticked + blank) / 2 + np.log(sizes[0] / sizes[1]) / slope
        chances = expit(slope * (logits - middle))
    return middle


def best_for_f1(logits: Floats) -> Floats:
    """The threshold, as a logit, that has the highest F1 if these logits are calibrated.

    It is even odds for a label that is easy to tell, and lower for one that is hard.
    """
    chances, f1 = expit(logits), []
    for threshold in THRESHOLDS:
        given = chances >= threshold
        f1.append(np.sum(chances * given, axis=0) / np.sum(chances + given + 1e-9, axis=0))
    return logit(THRESHOLDS[np.argmax(f1, axis=0)])


def due_to_selection(rise: Floats, unaided: Floats, asked: np.ndarray) -> Floats:
    """The part of the `rise` in the records' mean logit that comes of which ones were answered.

    Answers are the only examples in the records' own style. If most tick a label, or few do, a fit
    takes that style for a sign of it. That is right if they are typical records, and wrong if the
    `unaided` fit already sets them apart from the others in the same direction.
    """
    others = np.delete(unaided, asked, axis=0)
    error = unaided.std(axis=0) * np.sqrt(1 / len(asked) + 1 / len(others)) + 1e-9
    apart = np.sign(rise) * (unaided[asked].mean(axis=0) - others.mean(axis=0)) / error
    return rise * np.interp(apart, [BY_CHANCE, SURELY_SELECTED], [0, 1])
