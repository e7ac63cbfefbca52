"""How much each class counts: in the labels that are fitted, and in the model's final odds."""

import numpy as np

from aggregation.transfer.softmax_solver import Floats

PRIOR_POWER = 0.25  # a class's odds are multiplied by its share to this, to keep out near misses
# Of two classes one is often rare. Its guesses weigh as its share to this, lest it starve.
BALANCE_POWER = 0.5


def balanced(labels: Floats, power: float = 0) -> Floats:
    """Reweight, so that each class weighs as its share of the labels raised to `power`.

    The 1 added keeps a class's only example from being trusted too far.
    """
    weighted = labels / (labels.sum(axis=0) + 1) ** (1 - power)
    return weighted * labels.sum() / max(weighted.sum(), 1e-12)


def lean_to_common(logits: Floats, counted: np.ndarray) -> Floats:
    """A logit to add to each `counted` class, which grows with the number of rows that it wins."""
    logs = np.log1p(np.bincount(logits.argmax(axis=1), minlength=logits.shape[1]))[counted]
    return PRIOR_POWER * (logs - logs.mean())


def owed_to_unanswered(lost: Floats, answers: np.ndarray, has_texts: np.ndarray) -> Floats:
    """A logit to give back to each class, of those that the records `lost` by the owner's answers.

    Answers are the only examples in the records' own style, so a fit takes that style for a sign
    of the classes that have them. A class with no answers gets back all that it lost against the
    others, and one with many gets next to nothing. One with no texts had nothing to lose.
    """
    answered = has_texts * answers / (answers + 1)
    if not answered.any():
        return np.zeros(len(lost))
    return has_texts * (lost - np.average(lost, weights=answered)) / (answers + 1)
