"""Public texts to learn from, cut into labelled pieces by their creators or by two teachers."""

import json
import random
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from corpus.progress import tracked
from corpus.safe_writing import write_text
from corpus.tables.table import open_table
from pii.languages.language import english
from pii.languages.passages import opens_sentence
from pii.ner.model_loading import load_model
from pii.ner.transformer import ModelReader, Reading
from pii.text.folding import fold
from pii.words.lexicon import WORD

TYPES = ("NAME", "LOCATION", "ORGANIZATION")
CASED_TEACHER, UNCASED_TEACHER = "dslim/bert-base-NER", "dslim/bert-base-NER-uncased"
# Each unlabelled file, and the most texts to take from it.
_UNLABELLED = {
    "ner/carrier_dialogue.jsonl": 20_000,
    "ner/self_disclosure.jsonl": 5_000,
    "tasks/clinc150.jsonl": 12_000,
}
_LABELLED = ("ner/wnut17_train.jsonl", "ner/tab_train.jsonl")
_THEIR_TYPES = {
    **{"person": "NAME", "location": "LOCATION", "corporation": "ORGANIZATION"},
    **{"group": "ORGANIZATION", "PERSON": "NAME", "LOC": "LOCATION", "ORG": "ORGANIZATION"},
}
_HELD_OUT = 0.1
_LEAST_PROBABILITY = 0.15
_TITLE = re.compile(r"(?:Mrs?|Ms|Dr)\.? ")


class LabelledPiece(NamedTuple):
    """A stretch of a text: an entity and how likely it is one, or plain words if `type` is ""."""

    text: str
    type: str = ""
    probability: float = 1.0


Sample = list[LabelledPiece]
Entity = tuple[int, int, str, float]


def labelled_samples(data: Path) -> dict[str, list[Sample]]:
    return {
        name: [sample for row in open_table(data / name) for sample in _labelled(row.cells)]
        for name in _LABELLED
    }


def nameless_texts(data: Path, name: str) -> list[str]:
    """The short texts of an unlabelled file in which, by the word lists, no word is a name."""
    lexicon = english().lexicon

    def may_be_name(word: re.Match[str]) -> bool:
        has_capital = not (word[0].islower() or word[0].startswith("I'") or word[0] == "I")
        if has_capital and not opens_sentence(word):
            return True
        return lexicon.is_proper(word[0]) or lexicon.is_name(word[0].title())

    texts = sorted({fold(row.text("text")).text for row in open_table(data / name)})
    return [t for t in texts if len(t) < 140 and not any(map(may_be_name, WORD.finditer(t)))]


def public_samples(data: Path, work: Path) -> dict[str, list[Sample]]:
    """The samples of each file. What the teachers say is kept in `work`."""
    samples = labelled_samples(data)
    for name, most in _UNLABELLED.items():
        kept = work / f"{Path(name).stem}.json"
        if not kept.exists():
            texts = sorted({fold(row.text("text")).text for row in open_table(data / name)})
            random.Random(0).shuffle(texts)
            labelled = [
                _labelled_by_teachers(text) for text in tracked(texts[:most], name, "texts")
            ]
            write_text(kept, json.dumps(labelled))
        samples[name] = [
            [LabelledPiece(*p) for p in sample] for sample in json.loads(kept.read_bytes())
        ]
    return samples


def split(samples: dict[str, list[Sample]]) -> tuple[list[Sample], dict[str, list[Sample]]]:
    """The samples to learn from, and the end of each file, which is held out."""
    cuts = {name: round(len(its) * (1 - _HELD_OUT)) for name, its in samples.items()}
    learnt = [sample for name, cut in cuts.items() for sample in samples[name][:cut]]
    return learnt, {name: samples[name][cut:] for name, cut in cuts.items()}


def _labelled(row: dict[str, Any]) -> Iterator[Sample]:
    """One sample for each line. A title is left out of its name, as the teachers leave it."""
    text = row["text"]
    entities = []
    for span in row["spans"]:
        if kind := _THEIR_TYPES.get(span["type"]):
            title = _TITLE.match(text, span["start"], span["end"])
            entities.append((title.end() if title else span["start"], span["end"], kind, 1.0))
    for line in re.finditer(r".+", text):
        yield _cut(text, sorted(entities), *line.span())


def _cut(text: str, entities: list[Entity], position: int, stop: int) -> Sample:
    pieces = []
    for start, end, kind, probability in entities:
        if position <= start and end <= stop:
            pieces += [
                LabelledPiece(text[position:start]),
                LabelledPiece(text[start:end], kind, probability),
            ]
            position = end
    return [piece for piece in (*pieces, LabelledPiece(text[position:stop])) if piece.text]


@cache
def _teacher(name: str) -> ModelReader:
    return ModelReader(load_model(name), TYPES)


def _labelled_by_teachers(text: str) -> Sample:
    """The cased teacher labels the text, and the uncased one adds names in lower case."""
    lexicon = english().lexicon
    words = WORD.findall(text)
    doubts = [word for word in words if lexicon.could_be_entity(word)]
    capitals = [word for word in (*doubts, *words[1:]) if len(word) > 2 and not word.islower()]
    readings: dict[int, Reading] = {}
    if capitals:
        readings = {w.start: w for w in _teacher(CASED_TEACHER).read(text)}
    if any(map(str.islower, doubts)):
        for word in _teacher(UNCASED_TEACHER).read(text):
            if not capitals or text[word.start : word.end] in filter(str.islower, doubts):
                readings[word.start] = word
    entities: list[Entity] = []
    for _, word in sorted(readings.items()):
        if word.probability < _LEAST_PROBABILITY:
            continue
        start, probability = word.start, round(word.probability, 2)
        if (
            entities
            and not word.opens
            and entities[-1][2] == word.type
            and start - entities[-1][1] <= 1
        ):
            start, _, _, earlier = entities.pop()
            probability = max(probability, earlier)
        entities.append((start, word.end, word.type, probability))
    return _cut(text, entities, 0, len(text))
