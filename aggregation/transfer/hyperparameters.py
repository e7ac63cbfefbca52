"""What the classifier does differently for two classes, for more, and with a catch-all class."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Hyperparameters:
    word_weight: float
    """The length of a typical training text's word features, where its vector has length 1."""
    removes_style_gap: bool
    """Otherwise published texts and records share one centre, the mean of them all."""
    smoothing_power: int
    """The higher it is, the more closely neighbours must agree before they overrule a guess."""
    balance_power: float
    """Guesses weigh as their class's share to this power. At 1 rare classes would starve."""
    prior_power: float
    """The final odds of a class are multiplied by its share of the records to this power."""
    leaning: float = 0.4
    """Logits for each standard deviation of a record's likeness to a class's description."""


MANY_CLASSES = Hyperparameters(
    word_weight=1.3, removes_style_gap=True, smoothing_power=1, balance_power=0.25, prior_power=0
)
# Of two classes, one is often rare and the other is all the rest. The rest holds the rare class's
# neighbours, and many near misses that a balanced fit lets in. The first fit therefore overrates
# the rare class's share, and a style gap worked out from that share would keep the error.
TWO_CLASSES = Hyperparameters(
    word_weight=1, removes_style_gap=False, smoothing_power=3, balance_power=0.5, prior_power=0.25
)
# The same holds of a class such as "other" among many. Its description is like none of its records.
WITH_REST = replace(TWO_CLASSES, leaning=0)


def hyperparameters_for(classes: int, *, has_rest: bool) -> Hyperparameters:
    return TWO_CLASSES if classes == 2 else WITH_REST if has_rest else MANY_CLASSES
