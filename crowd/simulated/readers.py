"""Stand-ins for a person's understanding of a text. They see nothing but the text."""

import re
import warnings
from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from typing import Any, Protocol

from corpus.errors import InputError
from corpus.label_syntax import Choices
from corpus.models.load_transformer import load_pretrained
from corpus.progress import tracked
from crowd.interface import Task

ZERO_SHOT_MODEL = "google/flan-t5-base"
_MAX_TEXT_TOKENS = 384
_BATCH_SIZE = 16


class Reader(Protocol):
    def read(self, texts: Sequence[str]) -> list[str]:
        """The answer that a careful person would give to each text."""


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold())) or text


class LearntReader:
    """Reads as a linear model of words and character n-grams, fitted on other labelled texts.

    A text that it was fitted on is read as labelled, whatever its case and punctuation. With
    `choices` that allow several labels, `labels` are their answers, and each label has a model.
    """

    def __init__(
        self, texts: Sequence[str], labels: Sequence[str], choices: Choices | None = None
    ) -> None:
        self._sets = choices if choices and choices.multiple else None
        self._known = {
            _words(text): label for text, label in zip(texts, labels, strict=True) if text.strip()
        }
        if len(set(self._known.values())) < 2:
            raise InputError("A reader needs texts of at least two labels to learn from.")

    @cached_property
    def _model(self) -> Any:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.multiclass import OneVsRestClassifier
        from sklearn.pipeline import make_pipeline, make_union
        from sklearn.svm import LinearSVC

        features = make_union(
            TfidfVectorizer(token_pattern=r"\S+", ngram_range=(1, 2), sublinear_tf=True),
            TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True),
        )
        model, answers = LinearSVC(class_weight="balanced", random_state=0), [*self._known.values()]
        if self._sets is None:
            return make_pipeline(features, model).fit(list(self._known), answers)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Label .* is present in all training examples")
            ticks = self._sets.ticks(answers)
            return make_pipeline(features, OneVsRestClassifier(model)).fit(list(self._known), ticks)

    def _guess(self, texts: list[str]) -> Any:
        found = self._model.predict(texts)
        return self._sets.from_ticks(found) if self._sets else found

    def read(self, texts: Sequence[str]) -> list[str]:
        keys = [_words(text) for text in texts]
        unseen = sorted(set(keys) - self._known.keys())
        guessed = dict(zip(unseen, self._guess(unseen), strict=True)) if unseen else {}
        return [self._known.get(key) or str(guessed[key]) for key in keys]


class ZeroShotReader:
    """Reads as an instruction-tuned model that is given the question, labels and descriptions."""

    def __init__(self, task: Task) -> None:
        self._task = task

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        return load_pretrained(ZERO_SHOT_MODEL, "seq2seq")

    def read(self, texts: Sequence[str]) -> list[str]:
        pending = sorted(set(texts), key=lambda text: (len(text), text))
        found: dict[str, str] = {}
        for start in tracked(range(0, len(pending), _BATCH_SIZE), "Reading", "batches"):
            chunk = pending[start : start + _BATCH_SIZE]
            found.update(zip(chunk, self._answers(list(map(self._quoted, chunk))), strict=True))
        return [found[text] for text in texts]

    def _answers(self, texts: Sequence[str]) -> list[str]:
        task = self._task
        names = {label: label.replace("_", " ") for label in task.labels}
        meant = {label: text.rstrip(".") for label, text in task.descriptions.items()}
        if task.multiple:
            questions = (f"Does this apply to the text: {meant.get(k, names[k])}?" for k in names)
            said = [self._likeliest(texts, question, ["no", "yes"]) for question in questions]
            return [task.choices.join(compress(names, row)) for row in zip(*said, strict=True)]
        meanings = "".join(f' Answer "{names[k]}" for: {meant[k]}.' for k in names if k in meant)
        best = self._likeliest(texts, task.question + meanings, list(names.values()))
        return [task.labels[index] for index in best]

    def _quoted(self, text: str) -> str:
        tokenizer, _ = self._loaded
        offsets = tokenizer(text, return_offsets_mapping=True, verbose=False)["offset_mapping"]
        if len(offsets) > _MAX_TEXT_TOKENS:
            text = text[: offsets[_MAX_TEXT_TOKENS - 1][1]]
        return f'Text: "{text}"'

    def _likeliest(self, texts: Sequence[str], question: str, answers: Sequence[str]) -> list[int]:
        """For each text, the position of the answer that the model gives the highest chance."""
        import torch

        tokenizer, model = self._loaded
        options = "".join(f"\n- {answer}" for answer in answers)
        asked = [f"{text}\n\n{question}\nOPTIONS:{options}" for text in texts]
        prompts = tokenizer(asked, padding=True, return_tensors="pt", verbose=False)
        columns = []
        with torch.inference_mode():
            encoded = model.get_encoder()(**prompts)
            for answer in answers:
                target = tokenizer(answer, return_tensors="pt").input_ids.repeat(len(texts), 1)
                logits = model(
                    encoder_outputs=encoded, attention_mask=prompts.attention_mask, labels=target
                ).logits
                columns.append(logits.log_softmax(-1).gather(-1, target[..., None]).sum((1, 2)))
        return torch.stack(columns, dim=1).argmax(dim=1).tolist()
