"""Find the texts whose answer could change if their rough vectors were made exact."""

from collections.abc import Mapping

import numpy as np

from .no_label_fits_and_drift import Familiarity, likeness

# How far an exact vector may lie from its rough one in any one direction, as a multiple of the
# usual error in a direction.
REACH = 2.0
EVEN_ODDS = 0.1  # a chance of fitting no label that is this near to a half may cross it


def close_calls(
    arrays: Mapping[str, np.ndarray], vectors: np.ndarray, probabilities: np.ndarray, error: float
) -> np.ndarray:
    """For each text, whether it lies near a boundary. `error` is the length of a vector's error."""
    centre = arrays["centre"]
    reach = REACH * error / len(centre) ** 0.5
    weights, thresholds = arrays["coefficients"][: len(centre)].T, arrays.get("thresholds")
    if thresholds is None:
        distances = _from_rivals(probabilities, weights)
    else:
        distances = _from_thresholds(probabilities, weights, thresholds)
    # The classifier reads a vector's direction from the centre, which magnifies its error.
    is_close = ~(distances * np.linalg.norm(vectors - centre, axis=1) >= reach)  # NaN is close
    if known := Familiarity.from_arrays(arrays):
        is_close |= abs(likeness(vectors, known.centres) - known.floor) < reach
        is_close |= abs(known.near(vectors, known.stray) - 0.5) < EVEN_ODDS
    return is_close


def _from_rivals(probabilities: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each text's least distance from a boundary between its likeliest label and another."""
    logs, best = np.log(probabilities.clip(1e-30)), probabilities.argmax(axis=1)
    winners, places = np.unique(best, return_inverse=True)
    apart = np.array([_lengths(weights - own) for own in weights[winners]])
    distances = (logs.max(axis=1, keepdims=True) - logs) / apart[places]
    distances[np.arange(len(best)), best] = np.inf
    return distances.min(axis=1)


def _from_thresholds(
    probabilities: np.ndarray, weights: np.ndarray, thresholds: np.ndarray
) -> np.ndarray:
    """Each text's least distance from any label's threshold."""
    return (abs(_logit(probabilities) - _logit(thresholds)) / _lengths(weights)).min(axis=1)


def _logit(chances: np.ndarray) -> np.ndarray:
    return np.log(chances.clip(1e-30)) - np.log((1 - chances).clip(1e-30))


def _lengths(rows: np.ndarray) -> np.ndarray:
    return np.linalg.norm(rows, axis=1).clip(1e-9)
