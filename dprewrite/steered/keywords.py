"""Learn, under differential privacy, the words of a corpus that bear on a task.

Private text is read only through `noisy_histogram`. Which keys a unit offers to each histogram
depends on its own words, the public `Steering`, and the noisy histograms before it.
"""

import heapq
import json
import math
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Self

import numpy as np

from dprewrite.steered.language import ENGLISH
from dprewrite.steered.lexicon import RARE, Lexicon
from dprewrite.steered.topics import Topics
from dprewrite.synthetic.histogram import FULL_EMPHASIS, Key, Stage, standing_out
from dprewrite.synthetic.tokens import is_unspaced, split_sentences
from dprewrite.task import TaskWording

# For each pass over words: its share of the budget, how many words a short record offers, and the
# share of the accepted words that may be only noise. A false word costs one text; a missed one can
# cost a topic.
WORD_PASSES = ((15, 3, 0.02), (30, 2, 0.02), (35, 2, 0.3))
OPENING_SHARE, PAIR_SHARE = 5, 15
SHARES = (
    *((share, True) for share, _, _ in WORD_PASSES),
    (OPENING_SHARE, True),
    (PAIR_SHARE, False),
)
"""Each histogram's share of the budget, and whether it takes keys that are not listed."""

LONG_RECORD = 4  # a long record offers one in so many of its words
MOST_WORDS = 30
COMPANIONS = 3
LISTED_PAIRS = 8000
PAIRED_WORDS = 2000
FALSE_PAIRS = 0.04
RARITY = 0.04  # in cosine: what being ten times rarer in public text adds to a word's priority
UNLISTED_NEARNESS = 0.1
NEARNESS_IN_ZIPF = 6  # a listed word's odds of occurring rise with its nearness as with frequency
COMMON_START = 5.0  # the least Zipf frequency of the first word of an opening
_GREETINGS = frozenset({"hi", "hello", "hey", "dear", "good", "thanks", "thank"})

Histogram = Callable[[Iterable[Iterable[Key]], Mapping[Key, int], Stage], dict[Key, float]]
"""`noisy_histogram`, with its source of noise."""


@dataclass(frozen=True)
class Keywords:
    """What was learnt, with noisy weights. All of it is differentially private."""

    words: dict[str, float] = field(default_factory=dict)
    openings: dict[str, float] = field(default_factory=dict)
    """The first two words of records."""
    pairs: list[tuple[str, str, float]] = field(default_factory=list)
    """Two words, or a word and an opening, that occur in the same records."""
    language: str = ENGLISH

    def without(self, is_unwanted: Callable[[str], bool]) -> Self:
        return replace(
            self,
            words={word: x for word, x in self.words.items() if not is_unwanted(word)},
            openings={start: x for start, x in self.openings.items() if not is_unwanted(start)},
            pairs=[pair for pair in self.pairs if not any(map(is_unwanted, pair[:2]))],
        )

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        found = json.loads(text)
        return cls(**found | {"pairs": [tuple(pair) for pair in found["pairs"]]})


@dataclass(frozen=True, repr=False)
class Offer:
    """One unit's keywords, the most wanted first, and how its first record opens. Private."""

    words: list[str]
    opening: str | None


class Steering:
    """The task's preferences among words. It is fixed before any record is read."""

    def __init__(self, task: TaskWording, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        words = lexicon.words
        nearness = Topics(task, lexicon.encoder).by_label(lexicon.vectors(words)).max(axis=1)
        zipf = np.array([lexicon.zipf[word] for word in words])
        self._priority = dict(zip(words, _priority(nearness, zipf).tolist(), strict=True))
        self._unlisted = float(_priority(np.array(UNLISTED_NEARNESS), np.array(RARE)))
        likeliest = np.argsort(-(NEARNESS_IN_ZIPF * nearness + zipf), kind="stable")
        self.listed = [words[row] for row in likeliest]

    def offer(self, texts: Sequence[str]) -> Offer:
        """By table look-ups alone: no model reads a record."""
        records = [[word for part in split_sentences(text) for word in part] for text in texts]
        words = dict.fromkeys(word for text in texts for word in self.lexicon.keywords(text))
        ranked = sorted(words, key=lambda word: -self._priority.get(word, self._unlisted))
        return Offer(ranked, next(filter(None, map(self._opening, records)), None))

    def _opening(self, record: Sequence[str]) -> str | None:
        stems = [token.partition("'")[0] for token in record[:2]]
        if len(record) <= 2 or any(s not in self.lexicon.zipf or is_unspaced(s) for s in stems):
            return None
        if self.lexicon.zipf[stems[0]] < COMMON_START or stems[0] in _GREETINGS:
            return None
        return " ".join(record[:2])


def _priority(nearness: np.ndarray, zipf: np.ndarray) -> np.ndarray:
    return nearness - RARITY * np.clip(zipf, RARE + 0.5, 7)


def learn_keywords(
    offers: Sequence[Offer], steering: Steering, stages: Sequence[Stage], histogram: Histogram
) -> Keywords:
    """One histogram for each of `stages`, which are those of `SHARES`."""
    *word_stages, opening_stage, pair_stage = stages
    words = _learn_words(offers, steering.listed, word_stages, histogram)

    starts = ([(offer.opening,)] if offer.opening else [] for offer in offers)
    openings = {key[0]: x for key, x in histogram(starts, {}, opening_stage).items()}

    listed = dict.fromkeys(_likely_pairs(words, openings, steering.lexicon), FULL_EMPHASIS)
    keys = (_pairs(offer, words, openings) for offer in offers)
    noisy = histogram(keys, listed, pair_stage)
    found = standing_out({key: noisy[key] / pair_stage.sigma for key in listed}, FALSE_PAIRS)
    pairs = [(key[0], key[1], noisy[key]) for key in found]
    return Keywords(words, openings, pairs, steering.lexicon.language)


def _learn_words(
    offers: Sequence[Offer], likeliest: Sequence[str], stages: Sequence[Stage], histogram: Histogram
) -> dict[str, float]:
    """Each pass leaves out the words found so far, so a record's weight moves to its rarer ones.

    A listed word is judged on all the passes together, each weighted by its precision.
    """
    words: dict[str, float] = {}
    evidence: dict[Key, float] = {(word,): 0.0 for word in likeliest}
    precision = 0.0
    for stage, (_, least, false_share) in zip(stages, WORD_PASSES, strict=True):
        listed = {key: FULL_EMPHASIS for key in evidence if key[0] not in words}
        keys = (_new_words(offer, words, least) for offer in offers)
        noisy = histogram(keys, listed, stage)
        precision += stage.sigma**-2
        evidence = {key: evidence[key] + noisy[key] / stage.sigma**2 for key in listed}
        scores = {key: total / math.sqrt(precision) for key, total in evidence.items()}
        words |= {key[0]: weight for key, weight in noisy.items() if key not in listed}
        words |= {key[0]: evidence[key] / precision for key in standing_out(scores, false_share)}
    return words


def _new_words(offer: Offer, found: Container[str], least: int) -> list[Key]:
    new: list[Key] = [(word,) for word in offer.words if word not in found]
    return new[: min(max(least, len(new) // LONG_RECORD), MOST_WORDS)]


def _pairs(offer: Offer, words: Container[str], openings: Container[str]) -> list[Key]:
    """The unit's most wanted word, with its opening and with its next few words."""
    known = [word for word in offer.words if word in words]
    others = [offer.opening] if offer.opening and offer.opening in openings else []
    return [_pair(known[0], other) for other in (others + known[1:])[:COMPANIONS] if known]


def _pair(first: str, second: str) -> Key:
    return tuple(sorted((first, second)))


def _likely_pairs(
    words: Mapping[str, float], openings: Mapping[str, float], lexicon: Lexicon
) -> list[Key]:
    """Likeliest first: both are common in the corpus, and near in meaning."""
    names = heapq.nlargest(PAIRED_WORDS, words, key=words.__getitem__)
    vectors, logs = lexicon.vectors(names), np.log([words[word] for word in names])
    odds = logs[:, None] + logs + NEARNESS_IN_ZIPF * vectors @ vectors.T
    rows, columns = np.tril_indices(len(names), -1)
    best = np.argsort(-odds[rows, columns], kind="stable")[:LISTED_PAIRS]
    scores = {
        _pair(names[row], names[column]): float(odds[row, column])
        for row, column in zip(rows[best], columns[best], strict=True)
    }
    for opening, weight in openings.items():
        scores |= {_pair(word, opening): math.log(2 * weight * words[word]) for word in names}
    return heapq.nlargest(LISTED_PAIRS, scores, key=scores.__getitem__)
