"""Turn a token-classification model's output into spans."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pii.entity_types import type_of_label
from pii.ner.model_loading import TokenModel
from pii.spans import Span
from pii.text.folding import UNSPACED_SCRIPTS
from pii.text.windows import windows

PickTokens = Callable[[str, Sequence[tuple[int, int]]], list[int]]

_WINDOW = 256  # tokens; attention costs more than the overlap does beyond this
INSIDE_A_WORD = re.compile(rf"[^\W_{UNSPACED_SCRIPTS}]{{2}}")
_JOINS_WORDS = re.compile(r"[ ]?[-'.@_/:]?[ ]?|[ ]&[ ]")


class Reading(NamedTuple):
    """A word or mark, its likeliest wanted type, and the probability of any wanted type."""

    start: int
    end: int
    type: str
    probability: float
    named: float  # the same, with organisations counted in
    opens: bool  # the model says that a new entity begins here


class ModelReader:
    def __init__(self, model: TokenModel, types: Collection[str]) -> None:
        self._model = model
        self._types = sorted(types)
        kinds = [type_of_label(label) for label in model.labels]
        self._membership = np.array([[kind == t for t in self._types] for kind in kinds], float)
        self._naming = np.array([kind in (*types, "ORGANIZATION") for kind in kinds], float)
        self._opening = np.array([label[:2] in ("B-", "S-", "U-") for label in model.labels])
        framed = model.tokenizer.encode("a")
        inner = [i for i, special in enumerate(framed.special_tokens_mask) if not special]
        ids = model.ids("a", framed)
        self._prefix, self._suffix = ids[: inner[0]], ids[inner[-1] + 1 :]
        self._size = min(_WINDOW, model.longest) - len(self._prefix) - len(self._suffix)

    def read(self, text: str, pick: PickTokens | None = None) -> list[Reading]:
        """Read each word. Its first token decides, since models are trained on that.

        `pick` chooses the tokens that the model is given. The others count as no entity.
        """
        encoding = self._model.tokenizer.encode(text, add_special_tokens=False)
        ids = self._model.ids(text, encoding)
        picked = pick(text, encoding.offsets) if pick else range(len(ids))
        if not picked:
            return []
        probabilities = np.zeros((len(ids), len(self._model.labels)))
        probabilities[picked] = self._probabilities([ids[index] for index in picked])
        by_type = probabilities @ self._membership
        best = by_type.argmax(axis=1)
        labels = (probabilities * self._membership.T[best]).argmax(axis=1)
        totals = np.minimum(1.0, by_type.sum(axis=1))
        columns = (best, totals, probabilities @ self._naming, self._opening[labels])
        tokens = zip(encoding.offsets, *(column.tolist() for column in columns), strict=True)
        readings: list[Reading] = []
        for (left, right), kind, total, named, opens in tokens:
            left = right - len(text[left:right].lstrip())
            if left == right:
                continue
            last = readings[-1] if readings else None
            if last and (left < last.end or INSIDE_A_WORD.match(text, left - 1)):
                readings[-1] = last._replace(end=right)
                continue
            readings.append(Reading(left, right, self._types[kind], total, named, opens))
        return readings

    def _probabilities(self, ids: list[int]) -> np.ndarray:
        kept = []
        for window in windows(len(ids), size=self._size, margin=self._size // 18):
            logits = self._model.logits(
                self._prefix + ids[window.start : window.end] + self._suffix
            )
            shift = len(self._prefix) - window.start
            kept.append(logits[window.keep_start + shift : window.keep_end + shift])
        scores = np.concatenate(kept)
        if not np.isfinite(scores).all():
            raise FloatingPointError("the model's output is not finite")
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


def join(text: str, accepted: Iterable[Reading]) -> Iterator[Span]:
    """One span for each run of words of one type. It scores as its likeliest word."""
    span = None
    for word in accepted:
        if not any(map(str.isalnum, text[word.start : word.end])):
            continue
        score = round(word.probability, 3)
        if span and span.type == word.type and _continues(text[span.end : word.start], word):
            span = replace(span, end=word.end, score=max(span.score, score))
            continue
        if span:
            yield span
        span = Span(word.start, word.end, word.type, score, "transformer")
    if span:
        yield span


def _continues(gap: str, word: Reading) -> bool:
    return bool(_JOINS_WORDS.fullmatch(gap)) and not (word.opens and " " in gap)
