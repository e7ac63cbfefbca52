"""Label texts. An installed model and `crowdveil predict` both do so through `Predictor`."""

import logging
import os
import re
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import numpy as np

from .classifier_math import StoredClassifier, decide, word_splitter
from .close_calls import close_calls
from .files import ENCODER, Description, ModelError, read_model
from .no_label_fits_and_drift import Drift, Familiarity
from .onnx_encoder import GRAPH, OnnxEncoder
from .word_shortcut import WordShortcut

logger = logging.getLogger(__name__)

PROBE = "The quick brown fox asked for a refund on 3 May."
SAME_ENCODER = 0.999  # the least cosine between the probe's vector here and at the export
NO_FIT, EMPTY = "no label fits", "empty text"
RECENT = 1000  # texts that `Predictor.drift` looks back on
AGAINST_DRIFT = (
    "Add them to the job's data, then `crowdveil run`, `crowdveil review` and export again."
)
_CHUNK = 4096
_SURROGATE = re.compile("[\ud800-\udfff]")


class Encodes(Protocol):
    def encode(self, texts: Sequence[str], /) -> np.ndarray: ...


@dataclass(frozen=True)
class ModelAnswer:
    """What the model says of one text."""

    label: str
    """Empty if it has none. Several labels are joined by ";", and "none" says that none applies."""
    confidence: float | None
    source: str
    """Either "transfer", or why there is no label: "no label fits" or "empty text"."""
    probabilities: np.ndarray | None = field(default=None, repr=False)
    is_unlike: bool = False
    """Whether the text is unlike those that the model learnt from."""


class Predictor:
    """A fitted classifier, with scikit-learn's `predict`, `predict_proba` and `classes_`.

    A text is labelled by the quickest of three ways that leaves no doubt: by its words, by its
    rough vector, or by its exact one. If the predictor is `exact`, it takes only the last.
    """

    def __init__(
        self,
        about: Description,
        arrays: Mapping[str, np.ndarray],
        encoder: Encodes,
        exact: bool = False,
    ) -> None:
        (probe,) = encoder.encode([PROBE])
        if len(probe) != len(about.probe) or not probe @ about.probe >= SAME_ENCODER:
            wanted = "@".join(filter(None, (about.encoder, about.encoder_revision)))
            raise ModelError(
                "This is not the encoder that the model was fitted with, so its labels would be "
                f"wrong. Export it again, or name a copy of {wanted} as its encoder."
            )
        self.classes_ = np.array(about.labels, dtype=object)
        spaced = arrays["spaced_letters"].tobytes().decode()
        unspaced = arrays["unspaced_letters"].tobytes().decode()
        self._encoder, words = encoder, word_splitter(spaced, unspaced)
        self._classifier = StoredClassifier(arrays, words)
        self._shortcut = None if exact else WordShortcut.among(arrays, words)
        self._familiarity = Familiarity.from_arrays(arrays)
        self._arrays, self._rough, self._error = arrays, None, 0.0
        if isinstance(encoder, OnnxEncoder) and not exact:
            self._rough = encoder.rough()
            # It is measured here, since it depends on the encoder and on this machine's CPU.
            self._error = float(np.linalg.norm(self._rough.encode([PROBE]) - probe))
        self._recent: deque[tuple[int, bool]] = deque(maxlen=RECENT)

    def predict(self, texts: Iterable[str | None]) -> np.ndarray:
        """Each text's label; "" for an empty text, and for one that no label fits."""
        return np.array([answer.label for answer in self._answers_or_warn(texts)], dtype=object)

    def predict_proba(self, texts: Iterable[str | None]) -> np.ndarray:
        """A row for each text, and a column for each of `classes_`.

        A text with no label gets even odds or, where a text may have several labels, zeros.
        """
        answers, count = self._answers_or_warn(texts), len(self.classes_)
        unknown = 1 / count if self._classifier.thresholds is None else 0.0
        found = np.full((len(answers), count), unknown)
        for row, answer in zip(found, answers, strict=True):
            if answer.probabilities is not None:
                row[:] = answer.probabilities
        return found

    def answers(self, texts: Iterable[str | None]) -> list[ModelAnswer]:
        if isinstance(texts, str | bytes | Mapping) or getattr(texts, "ndim", 1) != 1:
            raise TypeError("Give a list of texts, or one column of them.")
        cleaned = [_clean(text) for text in texts]
        distinct = [text for text in dict.fromkeys(cleaned) if text]
        found = {"": ModelAnswer("", None, EMPTY)}
        for start in range(0, len(distinct), _CHUNK):
            chunk = distinct[start : start + _CHUNK]
            found.update(self._by_shortcut(chunk))
            if rest := [text for text in chunk if text not in found]:
                found.update(zip(rest, self._by_encoder(rest), strict=True))
        self._recent.extend([(hash(text), found[text].is_unlike) for text in distinct])
        return [found[text] for text in cleaned]

    @property
    def drift(self) -> Drift | None:
        """Over the latest texts, however they were batched. None for more of the same."""
        recent = dict(self._recent.copy())
        return self.drift_of(sum(recent.values()), len(recent))

    def drift_of(self, unlike: int, texts: int) -> Drift | None:
        """Whether it is drift that `unlike` of so many different `texts` were unlike."""
        return self._familiarity.drift(unlike, texts) if self._familiarity else None

    def _answers_or_warn(self, texts: Iterable[str | None]) -> list[ModelAnswer]:
        answers = self.answers(texts)
        if drift := self.drift_of(*count_unlike(answers)):
            logger.warning("%s %s", drift, AGAINST_DRIFT)
        return answers

    def _by_shortcut(self, texts: list[str]) -> Iterable[tuple[str, ModelAnswer]]:
        if self._shortcut is None:
            return
        probabilities, sureness = self._shortcut.guess(texts)
        ticks, confidences = decide(probabilities, self._classifier.thresholds)
        for row in np.flatnonzero(sureness > self._shortcut.bar):
            label, confidence = self._spelt(ticks[row]), float(confidences[row])
            yield texts[row], ModelAnswer(label, confidence, "transfer", probabilities[row])

    def _by_encoder(self, texts: list[str]) -> Iterable[ModelAnswer]:
        (vectors, probabilities), known = self._classify(texts), self._familiarity
        ticks, confidences = decide(probabilities, self._classifier.thresholds)
        strays = known.strays(vectors).tolist() if known else [False] * len(texts)
        unlike = known.unlike(vectors).tolist() if known else [False] * len(texts)
        for row, (is_stray, is_unlike) in enumerate(zip(strays, unlike, strict=True)):
            if is_stray:
                yield ModelAnswer("", None, NO_FIT, None, is_unlike)
            else:
                label, confidence = self._spelt(ticks[row]), float(confidences[row])
                yield ModelAnswer(label, confidence, "transfer", probabilities[row], is_unlike)

    def _classify(self, texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """Each text's vector and probabilities, which are exact if it is a close call."""
        vectors = (self._rough or self._encoder).encode(texts)
        probabilities = self._classifier.probabilities(texts, vectors)
        if self._rough:
            rows = np.flatnonzero(close_calls(self._arrays, vectors, probabilities, self._error))
            if close := [texts[row] for row in rows]:
                vectors[rows] = self._encoder.encode(close)
                probabilities[rows] = self._classifier.probabilities(close, vectors[rows])
        return vectors, probabilities

    def _spelt(self, ticks: np.ndarray) -> str:
        labels = sorted(self.classes_[ticks], key=lambda label: (label.casefold(), label))
        return ";".join(labels) or "none"


def load_predictor(
    folder: Path, encoder: "str | os.PathLike[str] | None" = None, exact: bool = False
) -> Predictor:
    """`encoder` is the folder of that name in another export, for a model that has none."""
    about, arrays = read_model(folder)
    place = Path(encoder or folder / ENCODER)
    if not (place / GRAPH).is_file():
        raise ModelError(
            f"{place} holds no exported encoder. Give `load` the folder `{ENCODER}` of a model "
            f"that was exported with {about.encoder}."
        )
    return Predictor(about, arrays, OnnxEncoder(place), exact)


def count_unlike(answers: Iterable[ModelAnswer]) -> tuple[int, int]:
    """Of one call's different texts, how many were unlike the model's own, and how many in all."""
    distinct = {id(answer): answer for answer in answers if answer.source != EMPTY}
    return sum(answer.is_unlike for answer in distinct.values()), len(distinct)


def _clean(text: str | None) -> str:
    """As a job reads a record. NaN is how pandas writes a missing text."""
    if isinstance(text, str):
        text = _SURROGATE.sub("\ufffd", text.replace("\0", " "))
        return re.sub("\r\n?", "\n", text) if text.strip() else ""
    if text is None or str(text) in ("nan", "<NA>"):
        return ""
    raise TypeError(f"A text must be a string, and one is of the type {type(text).__name__}.")
