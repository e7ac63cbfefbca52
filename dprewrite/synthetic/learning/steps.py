"""The steps of a draw: the records' style, their words, their openings, and which go together.

Private text is read only through a `Histogram`. Which keys a unit offers to it depends on the
unit's own texts, on public tables, and on the noisy output of the steps before.
"""

import math
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
from scipy.special import softmax

from dprewrite.synthetic.keywords import OPENS, USUAL_LENGTH
from dprewrite.synthetic.learning.epsilon_split import LEAST_SCORE, Stages, combined_sigma
from dprewrite.synthetic.learning.histogram import Key, Stage
from dprewrite.synthetic.learning.tell_keys_from_noise import chances_of_being_real
from dprewrite.synthetic.words.label_vectors import Topics
from dprewrite.synthetic.words.language import language_of, languages
from dprewrite.synthetic.words.tokens import tokens

Histogram = Callable[[Iterable[Iterable[Key]], Mapping[Key, float], Stage], dict[Key, float]]
"""`noisy_histogram`, with its source of noise."""
Worded = Sequence[Sequence[Sequence[str]]]
"""For each unit, for each of its records, the record's different words in order."""

LENGTHS = (5, 10, 20, 40)  # in words
BEYOND_DOUBT = 4  # in σ
PAIRED_WORDS = 5  # of one record, which so offers ten pairs
MOST_PAIRED, MOST_PAIRS = 2000, 100_000  # exact noise takes about a second for 15,000 keys
KINSHIP = 8  # log-odds, for each unit of cosine, that one word stands in for another


def learn_style(
    units: Sequence[Sequence[str]],
    assumed: str,
    stage: Stage,
    histogram: Histogram,
    *,
    may_differ: bool,
) -> tuple[str, int]:
    """The records' language, which is `assumed` unless another clearly leads, and their length."""

    def keys(unit: Sequence[str]) -> list[Key]:
        words = max(sum(len(tokens(text)) for text in unit) / len(unit), 1)
        length = min(LENGTHS, key=lambda length: abs(math.log(length / words)))
        return [(str(length),), (language_of(unit, assumed=assumed) if may_differ else assumed,)]

    listed: dict[Key, float] = {(str(key),): 1 for key in (*LENGTHS, *languages())}
    noisy = {key: x for (key,), x in histogram(map(keys, units), listed, stage).items()}
    margin = BEYOND_DOUBT * stage.sigma
    leader = max(languages(), key=noisy.__getitem__)
    is_other = may_differ and noisy[leader] - noisy[assumed] > math.sqrt(2) * margin
    length = max(LENGTHS, key=lambda length: noisy[str(length)])
    return leader if is_other else assumed, length if noisy[str(length)] > margin else USUAL_LENGTH


def learn_words(
    units: Worded, topics: Topics, stages: Stages, histogram: Histogram
) -> dict[str, float]:
    """In two passes. The second leaves out what the first found, so weight moves to rarer words.

    A listed word is judged on both passes together, each weighted by its precision.
    """
    names = topics.lexicon.words
    emphasis = dict(zip(names, topics.emphasis(names).tolist(), strict=True))
    clues = np.column_stack([topics.lexicon.zipfs(names), topics.nearness(names)])

    def one_pass(found: Container[str], stage: Stage) -> tuple[np.ndarray, dict[str, float]]:
        """The weights of the listed words, and of the others that passed the threshold."""
        keys = ([(w,) for record in unit for w in record if w not in found] for unit in units)
        listed: dict[Key, float] = {(w,): x for w, x in emphasis.items() if w not in found}
        noisy = histogram(keys, listed, stage)
        unlisted = {key[0]: weight for key, weight in noisy.items() if key not in listed}
        return np.array([noisy.get((word,), 0) for word in names]), unlisted

    def accepted(
        rows: np.ndarray, weights: np.ndarray, sigma: float, chance: float
    ) -> dict[str, float]:
        """Those of these listed words that are real with at least this chance."""
        scores = weights[rows] / sigma
        is_real = (chances_of_being_real(scores, clues[rows]) > chance) & (scores > LEAST_SCORE)
        return {names[row]: float(weights[row]) for row in rows[is_real]}

    first, second, sigma = stages.common_words, stages.rarer_words, combined_sigma(stages)
    early, words = one_pass((), first)
    words |= accepted(np.arange(len(names)), early, first.sigma, 0.9)
    late, unlisted = one_pass(words, second)
    both = sigma**2 * (early / first.sigma**2 + late / second.sigma**2)
    left = np.flatnonzero([word not in words for word in names])
    return words | unlisted | accepted(left, both, sigma, 0.5)


def learn_openings(
    units: Worded, words: Mapping[str, float], stage: Stage, histogram: Histogram
) -> dict[str, float]:
    """Which of the learnt words start many records."""
    keys = ([(record[0],) for record in unit if record] for unit in units)
    noisy = histogram(keys, {(word,): 1 for word in words}, stage)
    return {word + OPENS: x for (word,), x in noisy.items() if x > BEYOND_DOUBT * stage.sigma}


def learn_pairs(
    units: Worded, weights: Mapping[str, float], topics: Topics, stage: Stage, histogram: Histogram
) -> list[tuple[str, str, float]]:
    """Which of these words and openings occur together, with the expected weight of each pair."""
    names = sorted(weights, key=weights.__getitem__, reverse=True)[:MOST_PAIRED]
    if len(names) < 2:
        return []
    plain = [name.removesuffix(OPENS) for name in names]
    logs, emphasis = np.log([weights[name] for name in names]), topics.emphasis(plain)
    rows, columns = np.triu_indices(len(names), 1)
    likeliest = np.argsort(-(logs[rows] + logs[columns]), kind="stable")[:MOST_PAIRS]
    rows, columns = rows[likeliest], columns[likeliest]
    pairs = [_pair(names[row], names[column]) for row, column in zip(rows, columns, strict=True)]
    listed = dict(zip(pairs, np.sqrt(emphasis[rows] * emphasis[columns]).tolist(), strict=True))

    priority = dict(zip(names, emphasis.tolist(), strict=True))
    keys = ([pair for record in unit for pair in _pairs_of(record, priority)] for unit in units)
    noisy = histogram(keys, listed, stage)

    scores = np.array([noisy[pair] for pair in pairs]) / stage.sigma
    clues = _pair_clues(rows, columns, scores, logs, topics.lexicon.vectors(plain))
    chances = chances_of_being_real(scores, clues)
    expected = chances * np.maximum(scores, 1) * stage.sigma
    found = np.flatnonzero(chances > 0.5)
    return [(pairs[row][0], pairs[row][1], float(expected[row])) for row in found]


def _pairs_of(record: Sequence[str], priority: Mapping[str, float]) -> Iterator[Key]:
    """Every pair among the record's few most telling words."""
    opening = [word + OPENS for word in record[:1] if word + OPENS in priority]
    known = [word for word in [*opening, *record[len(opening) :]] if word in priority]
    telling = sorted(known, key=priority.__getitem__, reverse=True)[:PAIRED_WORDS]
    return (_pair(*pair) for pair in combinations(telling, 2))


def _pair(first: str, second: str) -> Key:
    return tuple(sorted((first, second)))


def _pair_clues(
    rows: np.ndarray, columns: np.ndarray, scores: np.ndarray, logs: np.ndarray, vectors: np.ndarray
) -> np.ndarray:
    """What makes a pair likely, apart from its own score.

    Its words are common, or near in meaning, or words like one of them clearly go with the other,
    or both clearly go with a third.
    """
    clear = np.zeros((len(logs), len(logs)), dtype=np.float32)
    clear[rows, columns] = clear[columns, rows] = scores * (scores > BEYOND_DOUBT)
    cosines = vectors @ vectors.T
    others = np.where(np.eye(len(logs)), -np.inf, cosines)
    by_kin = softmax(KINSHIP * others, axis=1) @ clear
    by_third = np.sqrt(clear) @ np.sqrt(clear)
    return np.column_stack(
        [
            logs[rows] + logs[columns],
            np.abs(logs[rows] - logs[columns]),
            cosines[rows, columns],
            np.log1p(by_kin[rows, columns] + by_kin[columns, rows]),
            np.log1p(by_third[rows, columns]),
        ]
    )
