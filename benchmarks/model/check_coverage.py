"""How often the intervals of `check` hold the truth, in a seeded simulation.

    python -m benchmarks.model.check_coverage

The records are clouds of points in five classes, from 50% of them down to 3%. The published texts
are clouds that lie a little off. Each trial draws a sample and cross-fits as `check` does. It sets
the intervals for labels.csv against that file's true figures, the owner's answers included, and
those for new texts against the final classifier's on the records outside the sample.
"""

from collections import defaultdict
from statistics import mean

import numpy as np
from sklearn.metrics import precision_recall_fscore_support

from aggregation.scores import check_intervals
from aggregation.transfer.crossfit import cross_fit
from aggregation.transfer.features import Texts
from aggregation.transfer.learner import Evidence, Learner

SHARES = (0.5, 0.25, 0.15, 0.07, 0.03)
RECORDS, PUBLISHED, WIDTH, ACCURACY = 2000, 200, 12, 0.9


def simulate(trials: int, size: int, seed: int = 0) -> dict[str, float]:
    """The share of each kind of interval that held, and the mean error of the macro-F1."""
    rng, classes = np.random.default_rng(seed), len(SHARES)
    centres = 3 * np.eye(classes, WIDTH)
    truth, voted = rng.choice(classes, RECORDS, p=SHARES), rng.choice(classes, PUBLISHED)
    records = Texts(centres[truth] + rng.normal(size=(RECORDS, WIDTH)))
    shown = (centres + rng.normal(0, 0.6, centres.shape))[voted]
    evidence = Evidence(Texts(shown + rng.normal(size=shown.shape)), np.eye(classes)[voted])
    learner, held = Learner(evidence, records), defaultdict(list)
    for _ in range(trials):
        sample, rest = np.split(rng.permutation(RECORDS), [size])
        fit = cross_fit(learner, {}, {int(row): int(truth[row]) for row in sample})
        final = fit.classifier.probabilities(records)[rest]
        given, were, labels = fit.held_out.argmax(axis=1), truth[sample], final.argmax(axis=1)
        right = labels == truth[rest]
        in_file = np.concatenate([labels, were]), np.concatenate([truth[rest], were])
        with_answers = np.concatenate([given, were]), np.concatenate([were, were])
        _compare(held, "file: ", with_answers, in_file, check_intervals.Remainder(size, len(rest)))
        _compare(held, "", (given, were), (labels, truth[rest]), None)
        confidence = final.max(axis=1)
        cut = check_intervals.threshold(
            fit.held_out.max(axis=1), given == were, confidence, ACCURACY
        )
        is_claimed = cut is not None and cut.assured
        held["threshold claimed"].append(is_claimed)
        held["threshold false"].append(
            is_claimed and right[confidence >= cut.confidence].mean() < ACCURACY
        )
    return {name: mean(map(float, values)) for name, values in held.items()}


def _compare(
    held: dict[str, list[float]],
    prefix: str,
    seen: tuple[np.ndarray, np.ndarray],
    whole: tuple[np.ndarray, np.ndarray],
    remainder: check_intervals.Remainder | None,
) -> None:
    """Note whether each interval holds. `seen` and `whole` have labels, and true classes."""
    (given, were), (labels, truth) = seen, whole
    rates = precision_recall_fscore_support(truth, labels, zero_division=0)
    macro = check_intervals.macro_f1(given, were, len(SHARES), remainder)
    accuracy = check_intervals.rate(given == were, remainder=remainder)
    pairs = [("macro-F1", macro, rates[2].mean()), ("accuracy", accuracy, np.mean(labels == truth))]
    for k in range(len(SHARES)):
        found = check_intervals.class_quality(given == k, were == k, remainder=remainder)
        pairs += [("precision", found.precision, rates[0][k]), ("F1", found.f1, rates[2][k])]
        pairs += [("recall", found.recall, rates[1][k])]
        pairs += [("share", found.share, np.mean(truth == k))]
    for name, interval, value in pairs:
        held[prefix + name].append(interval.low <= value <= interval.high)
    held[f"{prefix}bias of macro-F1"].append(macro.value - rates[2].mean())


if __name__ == "__main__":
    for size in (100, 300):
        print(size, *(f"{k} {v:.3f}" for k, v in simulate(200, size).items()), sep=", ", flush=True)
