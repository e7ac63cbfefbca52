"""Teach a classifier of words to answer as the full model does, and find where it can be trusted.

It learns from the records, so a shareable model has none.
"""

from collections.abc import Sequence

import numpy as np

from aggregation.transfer.classifier import Classifier
from aggregation.transfer.features import Texts, fit_feature_map, words
from aggregation.transfer.multilabel_solver import fit_sigmoids
from aggregation.transfer.prediction import decide
from aggregation.transfer.softmax_solver import fit_softmax
from corpus.progress import progress
from corpus.threads import one_blas_thread
from crowdveil.exported_model.runtime.no_label_fits_and_drift import Familiarity
from crowdveil.exported_model.runtime.word_shortcut import PREFIX, WordShortcut

FEWEST_RECORDS, MOST_RECORDS = 1000, 10_000  # with fewer, a loss of 0.5% could not be measured
FOLDS = 4
PENALTY = 0.03  # light, since the full model's probabilities have no noise
LOWEST_BAR = 0.9  # so that a confidence is near to the full model's too
# What the shortcut may cost, on records that it did not learn from:
CHANGED = 0.005  # of all the texts, those that get another answer
CHANGED_OF_A_LABEL = 0.01  # the same for each label, and for strays, lest a rare one bear it all
UNLIKE_MISSED = 0.01  # of all the texts, those that would have counted towards drift


@one_blas_thread()
def fit_word_shortcut(
    classifier: Classifier, familiarity: Familiarity | None, records: Texts
) -> dict[str, np.ndarray]:
    """The arrays that `WordShortcut.among` reads; none if no text would take the shortcut."""
    distinct = list({text: row for row, text in enumerate(records.wording)}.values())
    if len(distinct) < FEWEST_RECORDS or familiarity is None:
        return {}
    records = records[np.random.default_rng(0).permutation(distinct)[:MOST_RECORDS]]
    full, cuts = classifier.probabilities(records), classifier.thresholds
    is_stray, is_unlike = familiarity.strays(records.vectors), familiarity.unlike(records.vectors)
    targets = np.column_stack([full, is_stray | is_unlike])
    if cuts is None:
        targets[is_stray | is_unlike, :-1] = 0

    guesses, sureness = np.empty_like(full), np.empty(len(full))
    folds = np.arange(len(full)) % FOLDS
    with progress("Fitting the shortcut", FOLDS + 1, seconds=FOLDS + 1) as shown:
        for fold in range(FOLDS):
            kept, held = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            trial = WordShortcut(_imitate(records[kept].wording, targets[kept], cuts), words)
            guesses[held], sureness[held] = trial.guess(records[held].wording)
            shown.update()
        arrays = _imitate(records.wording, targets, cuts)
        shown.update()

    ticks = np.column_stack([decide(full, cuts)[0] & ~is_stray[:, None], is_stray])
    changed = ticks != np.column_stack([decide(guesses, cuts)[0], np.zeros_like(is_stray)])
    losses = np.column_stack([changed.any(axis=1), is_unlike, changed])
    allowed = [CHANGED * len(full), UNLIKE_MISSED * len(full), *CHANGED_OF_A_LABEL * ticks.sum(0)]
    bar = max(LOWEST_BAR, lowest_safe_bar(sureness, losses, np.array(allowed)))
    if not (sureness > bar).any():
        return {}
    return {PREFIX + name: a for name, a in (arrays | {"bar": np.array([bar])}).items()}


def lowest_safe_bar(sureness: np.ndarray, losses: np.ndarray, allowed: np.ndarray) -> float:
    """The rows above it have, in each column of `losses`, no more than is `allowed` there."""
    order = np.argsort(-sureness)
    is_over = (losses[order].cumsum(axis=0) > allowed).any(axis=1)
    return float(sureness[order][is_over].max(initial=0))


def _imitate(
    texts: Sequence[str], targets: np.ndarray, thresholds: np.ndarray | None
) -> dict[str, np.ndarray]:
    worded = Texts(np.empty((len(texts), 0), np.float32), texts)
    feature_map = fit_feature_map(worded, worded[np.arange(0)], targets.shape[1])
    features = feature_map.apply(worded)
    if thresholds is None:
        model = fit_softmax(features, targets, penalty=PENALTY)
    else:
        model = fit_sigmoids(features, targets, 1 - targets, penalty=PENALTY, start=None)
    return Classifier(feature_map, model, 0, thresholds).arrays() | {"bar": np.array([LOWEST_BAR])}
