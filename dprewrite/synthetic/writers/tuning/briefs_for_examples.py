"""Turn example texts into lessons: each gets a brief such as a job might have had for it.

`examples.jsonl` has 130 invented tasks, with twelve texts each. Language models wrote and labelled
them all. They saw no text of a benchmark, and kept off air travel, banks, hotels and diseases.
"""

import json
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from dprewrite.synthetic.briefs_and_pool.briefs import A_SENTENCE, Brief
from dprewrite.synthetic.briefs_and_pool.fragments import SETTING_WORDS
from dprewrite.synthetic.words.label_vectors import Topics
from dprewrite.synthetic.words.language import ENGLISH, frequencies
from dprewrite.synthetic.words.lexicon import COMMONPLACE, open_lexicon
from dprewrite.synthetic.words.tokens import tokens

EXAMPLES = Path(__file__).with_name("examples.jsonl")
WORDS = (3, 5)  # the fewest and the most in a brief
# The shares of the lessons that have each of the things that a brief or a task may lack.
WITH_LABEL, WITH_MISFIT, WITH_SETTING, WITH_EXAMPLE = 0.4, 0.3, 0.75, 0.15


@dataclass(frozen=True)
class InventedTask:
    question: str
    labels: list[str]
    descriptions: dict[str, str]
    examples: dict[str, str]
    multiple: bool
    instructions: str = ""
    rest: str | None = None


@dataclass(frozen=True)
class Lesson:
    task: InventedTask
    briefs: list[Brief]
    texts: list[str]


def lessons(generator: np.random.Generator) -> list[Lesson]:
    """One for each task, in random order."""
    lines = EXAMPLES.read_text(encoding="utf-8").splitlines()
    return [_lesson(json.loads(line), generator) for line in generator.permutation(lines)]


def _lesson(row: dict, generator: np.random.Generator) -> Lesson:
    answers = {text: generator.choice(answer.split(";")).item() for answer, text in row["texts"]}
    examples = dict([answers.popitem()]) if generator.random() < WITH_EXAMPLE else {}
    labels = row["labels"]
    task = InventedTask(row["question"], list(labels), labels, examples, row.get("multiple", False))
    words = _words(task, list(answers), row["language"])
    typical = sum(map(Counter, words), Counter()).most_common(3 * SETTING_WORDS)
    setting = generator.permutation([word for word, _ in typical])[:SETTING_WORDS].tolist()
    length = 5 * round(np.median([len(text.split()) for text in answers]) / 5)
    plain = Brief(None, (), length=length)
    plain = replace(plain, setting=tuple(setting)) if generator.random() < WITH_SETTING else plain

    briefs = []
    for own, answer in zip(words, answers.values(), strict=True):
        count = int(generator.integers(WORDS[0] if length > A_SENTENCE else 1, WORDS[1] + 1))
        chosen = _some(own, min(count, 1 + length // 3), generator)
        if generator.random() < WITH_MISFIT:  # a walk can join words that no one record has
            chosen += _some(words[generator.integers(len(words))], 1, generator)
        label = answer if answer in labels and generator.random() < WITH_LABEL else None
        shuffled = tuple(dict.fromkeys(generator.permutation(chosen).tolist()))
        briefs.append(replace(plain, label=label, words=shuffled))
    return Lesson(task, briefs, list(answers))


def _words(task: InventedTask, texts: list[str], language: str) -> list[dict[str, float]]:
    """Each text's words in the forms that a job learns, with their odds of being in a brief."""
    if language == ENGLISH:
        topics = Topics(task, open_lexicon())
        found = map(topics.lexicon.keywords, texts)
        return [dict(zip(words, topics.emphasis(words), strict=True)) for words in found]
    shares, common = frequencies(language), 10 ** (COMMONPLACE - 9)
    return [{w: common / (common + shares.get(w, 0)) for w in tokens(text)} for text in texts]


def _some(odds: dict[str, float], count: int, generator: np.random.Generator) -> list[str]:
    chances = np.array(list(odds.values()), dtype=float)
    size = min(count, len(odds))
    return generator.choice(list(odds), size, replace=False, p=chances / chances.sum()).tolist()
