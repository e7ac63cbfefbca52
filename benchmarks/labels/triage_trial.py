"""One seed's split of a task with many classes, and a simulated crowd that can read its texts."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from corpus import Encoder, read_records
from crowd import Task

READER_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
WORKERS, GUESSERS = 20, 4
SLIP = 0.05  # the share of a diligent worker's answers that are careless
UNSURE = 0.4  # below this probability of the likeliest label, a diligent worker can't tell

Reader = Callable[[Sequence[str]], np.ndarray]


class Trial:
    """The first half of the private records is scored. No reader is fitted on that half.

    `path` is a JSON Lines file with `text` and `label`. The `.json` file beside it has the task's
    `question`, its labels' `descriptions`, and how many `records` are private. It may name the
    `reader`'s encoder.
    """

    def __init__(self, path: Path, seed: int, records: int | None, cache: Path) -> None:
        task = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
        self.question, self.descriptions = task["question"], task["descriptions"]
        self.labels = list(self.descriptions)
        self.task = Task(self.question, tuple(self.labels), descriptions=self.descriptions)
        self._random = np.random.default_rng(seed)
        self._encode = Encoder(task.get("reader", READER_ENCODER), cache=cache).encode
        rows = list(read_records(path, gold="label"))
        rows = [rows[row] for row in self._random.permutation(len(rows))]
        self._texts = [row.text for row in rows]
        self._classes = np.array([self.labels.index(row.gold) for row in rows])
        self.private = self._texts[: records or task["records"]]
        self._scored = len(self.private) // 2
        self._reader = self._fit(len(rows))

    def votes(self, texts: Sequence[str], count: int) -> list[list[tuple[str, str]]]:
        """For each text, `count` pairs of a worker and their answer."""
        return [
            [
                (f"w{worker}", self._answer(worker, chances))
                for worker in self._random.choice(WORKERS, count, replace=False)
            ]
            for chances in self._reader(texts)
        ]

    def known(self, count: int) -> dict[int, int]:
        """The classes of up to `count` private records that are not scored, by their rows."""
        rows = range(self._scored, min(self._scored + count, len(self.private)))
        return {row: int(self._classes[row]) for row in rows}

    def f1_by_class(self, predicted: Sequence[int]) -> np.ndarray:
        truth, classes = self._classes[: self._scored], range(len(self.labels))
        found = predicted[: self._scored]
        return f1_score(truth, found, labels=classes, average=None, zero_division=0)

    def controls(self) -> dict[str, float]:
        """Macro-F1 without a crowd."""
        texts = self._texts[: self._scored]
        described = self._encode([f"{name}: {text}" for name, text in self.descriptions.items()])
        scores = {"nearest description": self._encode(texts) @ described.T}
        scores |= {f"owner labels {count}": self._fit(count)(texts) for count in (100, 500)}
        return {name: self.f1_by_class(own.argmax(axis=1)).mean() for name, own in scores.items()}

    def _fit(self, count: int) -> Reader:
        """Class probabilities from a classifier that knows the labels of `count` unscored texts."""
        rows = slice(self._scored, self._scored + count)
        words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2)
        words.fit(self._texts[rows])

        def features(texts: Sequence[str]) -> sparse.csr_matrix:
            return sparse.hstack([self._encode(texts), words.transform(texts)], format="csr")

        model = LogisticRegression(C=10, class_weight="balanced", max_iter=300)
        model.fit(features(self._texts[rows]), self._classes[rows])
        columns = np.eye(len(self.labels))[model.classes_]
        return lambda texts: model.predict_proba(features(texts)) @ columns

    def _answer(self, worker: int, chances: np.ndarray) -> str:
        if worker < GUESSERS or self._random.random() < SLIP:
            return str(self._random.choice(self.labels))
        if chances.max() < UNSURE:
            return "?"
        return str(self._random.choice(self.labels, p=chances**2 / np.sum(chances**2)))
