"""Join the steps: a sample, its vectors, its topics, their words, and their labels."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from corpus import Encoder
from corpus.errors import InputError
from corpus.models.encoder_with_cache import PRIVATE
from corpus.progress import progress
from crowd import Task
from crowdveil.topics import clusters, label_coverage, map_layout
from crowdveil.topics.result_and_page import Dot, Exploration, Topic
from crowdveil.topics.sample import Entry, draw_sample
from crowdveil.topics.topic_keywords import telling_words
from dprewrite.label_topics_and_rest import topic
from dprewrite.synthetic.words.language import language_of

FEWEST_TEXTS = 6
TYPICAL = 5


def survey(
    name: str,
    entries: Sequence[Entry],
    task: Task | None,
    size: int,
    encoder_for: Callable[[str], Encoder],
) -> Exploration:
    """The topics of at most `size` of the records.

    `name` names the data, and `encoder_for` gives the encoder for a language.
    """
    entries = [entry for entry in entries if entry.text.strip()]
    by_text = _sample_by_text(name, entries, size)
    texts = list(by_text)
    language = language_of(texts)
    encoder = encoder_for(language)
    vectors = encoder.encode(texts, scope=PRIVATE)  # where the job looks for them
    with progress("Finding topics", seconds=1 + len(texts) / 3000):
        points = clusters.reduced(vectors)
        numbers, places = clusters.find_topics(points), map_layout.lay_out(points).tolist()
        weights = np.array([sum(entry.weight for entry in by_text[text]) for text in texts])
        largest_first = np.argsort(-np.bincount(numbers, weights), kind="stable")
        members = [np.flatnonzero(numbers == number) for number in largest_first]
        words = telling_words([[texts[row] for row in rows] for rows in members], language)
    topics = []
    for number, (rows, telling) in enumerate(zip(members, words, strict=True), start=1):
        dots = [Dot(by_text[texts[row]], *places[row]) for row in rows]
        typical = [dots[row] for row in clusters.typical(points[rows], weights[rows], TYPICAL)]
        records = float(weights[rows].sum())
        topics.append(Topic(number, round(records), records / len(entries), telling, dots, typical))
    if task:
        guesses = _guesses(task, encoder, vectors, members)
        topics = [replace(t, fit=_fit(t, task) or g) for t, g in zip(topics, guesses, strict=True)]
    return Exploration(name, len(entries), topics, task)


def _sample_by_text(name: str, entries: Sequence[Entry], size: int) -> dict[str, list[Entry]]:
    """Copies of a text count once in the search for topics, or they would be all its neighbours."""
    if not isinstance(size, int) or size < FEWEST_TEXTS:
        raise InputError(f"sample must be a whole number, {FEWEST_TEXTS} or more; got {size!r}.")
    by_text = defaultdict(list)
    for entry in draw_sample(entries, size):
        by_text[entry.text].append(entry)
    if len(by_text) < FEWEST_TEXTS:
        raise InputError(
            f"{name}: topics need {FEWEST_TEXTS} different texts, and the sample has "
            f"{len(by_text)}. Check that the text's column is the right one."
        )
    return by_text


def _fit(found: Topic, task: Task) -> label_coverage.Fit | None:
    """From the job's labels where the topic has some, or else from the known ones."""
    entries = [entry for dot in found.dots for entry in dot.entries]
    given = [e.label if e.known is None else e.known for e in entries if e.label is not None]
    if answers := [answer for answer in given if answer is not None]:
        return label_coverage.by_answers(answers, task, "by the job's labels")
    if answers := [entry.known for entry in entries if entry.known is not None]:
        basis = f"by {len(answers):,} known label{'s' if answers[1:] else ''}"
        return label_coverage.by_answers(answers, task, basis)
    return None


def _guesses(
    task: Task, encoder: Encoder, vectors: np.ndarray, members: Sequence[np.ndarray]
) -> list[label_coverage.Fit]:
    wording = {label: text for label in task.labels if (text := topic(task, label))}
    if not wording:
        return [label_coverage.Fit(None, {}, "by description")] * len(members)
    mean = vectors.mean(axis=0)
    described = encoder.encode(list(wording.values()), scope=PRIVATE) - mean
    centres = np.array([vectors[rows].mean(axis=0) for rows in members]) - mean
    return label_coverage.by_descriptions(centres, dict(zip(wording, described, strict=True)))
