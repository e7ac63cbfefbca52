"""Stand-ins for a person's understanding of a text. They see nothing but the text."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Protocol

from tqdm import tqdm

from corpus import InputError
from corpus.models.pretrained import load_pretrained
from crowd.model import Task

ZERO_SHOT_MODEL = "google/flan-t5-base"
_MAX_TEXT_TOKENS = 384
_BATCH_SIZE = 16


class Reader(Protocol):
    def read(self, texts: Sequence[str]) -> list[str]:
        """The label that a careful person would give to each text."""


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold())) or text


class LearntReader:
    """Reads as a linear model of words and character n-grams, fitted on other labelled texts.

    A text that it was fitted on is read as labelled, whatever its case and punctuation.
    """

    def __init__(self, texts: Sequence[str], labels: Sequence[str]) -> None:
        self._known = {
            _words(text): label for text, label in zip(texts, labels, strict=True) if text.strip()
        }
        if len(set(self._known.values())) < 2:
            raise InputError("A reader needs texts of at least two labels to learn from.")

    @cached_property
    def _model(self) -> Any:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.pipeline import make_pipeline, make_union
        from sklearn.svm import LinearSVC

        features = make_union(
            TfidfVectorizer(token_pattern=r"\S+", ngram_range=(1, 2), sublinear_tf=True),
            TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True),
        )
        model = make_pipeline(features, LinearSVC(class_weight="balanced", random_state=0))
        return model.fit(list(self._known), list(self._known.values()))

    def read(self, texts: Sequence[str]) -> list[str]:
        keys = [_words(text) for text in texts]
        unseen = sorted(set(keys) - self._known.keys())
        guessed = dict(zip(unseen, self._model.predict(unseen), strict=True)) if unseen else {}
        return [self._known.get(key) or str(guessed[key]) for key in keys]


class ZeroShotReader:
    """Reads as an instruction-tuned model that is given the question, labels and descriptions."""

    def __init__(self, task: Task, *, model: str = ZERO_SHOT_MODEL) -> None:
        self._task = task
        self._name = model

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        return load_pretrained(self._name, "seq2seq")

    def read(self, texts: Sequence[str]) -> list[str]:
        pending = sorted(set(texts), key=lambda text: (len(text), text))
        found: dict[str, str] = {}
        for start in tqdm(range(0, len(pending), _BATCH_SIZE), "Reading", disable=None):
            chunk = pending[start : start + _BATCH_SIZE]
            best = self._log_likelihoods(chunk).argmax(dim=1).tolist()
            found.update(zip(chunk, (self._task.labels[index] for index in best), strict=True))
        return [found[text] for text in texts]

    def _answers(self) -> list[str]:
        return [label.replace("_", " ") for label in self._task.labels]

    def _prompt(self, text: str) -> str:
        tokenizer, _ = self._loaded
        offsets = tokenizer(text, return_offsets_mapping=True, verbose=False)["offset_mapping"]
        if len(offsets) > _MAX_TEXT_TOKENS:
            text = text[: offsets[_MAX_TEXT_TOKENS - 1][1]]
        task = self._task
        named = list(zip(task.labels, self._answers(), strict=True))
        meanings = "".join(
            f' Answer "{answer}" for: {task.descriptions[label].rstrip(".")}.'
            for label, answer in named
            if label in task.descriptions
        )
        options = "".join(f"\n- {answer}" for _, answer in named)
        return f'Text: "{text}"\n\n{task.question}{meanings}\nOPTIONS:{options}'

    def _log_likelihoods(self, texts: Sequence[str]) -> Any:
        """log P(answer | prompt), a row for each text and a column for each label."""
        import torch

        tokenizer, model = self._loaded
        prompts = tokenizer(
            [self._prompt(text) for text in texts], padding=True, return_tensors="pt", verbose=False
        )
        columns = []
        with torch.inference_mode():
            encoded = model.get_encoder()(**prompts)
            for answer in self._answers():
                target = tokenizer(answer, return_tensors="pt").input_ids.repeat(len(texts), 1)
                logits = model(
                    encoder_outputs=encoded, attention_mask=prompts.attention_mask, labels=target
                ).logits
                columns.append(logits.log_softmax(-1).gather(-1, target[..., None]).sum((1, 2)))
        return torch.stack(columns, dim=1)
