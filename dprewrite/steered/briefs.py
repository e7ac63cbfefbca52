"""What each text is to be about. This is post-processing: it never sees private text."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import softmax

from dprewrite.active_learning import level_up
from dprewrite.screen import Screen
from dprewrite.steered.keywords import Keywords
from dprewrite.steered.lexicon import Lexicon, TextEncoder, unit_rows
from dprewrite.steered.topics import Topics
from dprewrite.task import TaskWording

LABEL_SHARE = 0.4  # of briefs that start from a label; the others start from a learnt word
TEXTS_A_WORD = 3  # the most briefs that start from a word, for each learnt word
MOST_WORDS = 800  # the heaviest learnt words that texts are written about
PUBLIC_WORDS = 20  # for each facet of a label, the nearest listed words stand in for learnt ones
PUBLIC_WEIGHT = 0.01  # against a learnt word's, which is about its number of records
EVERYDAY = (4.0, 5.3)  # the Zipf frequencies of the words for a label with no topic
FEW_WORDS = 50  # with so many learnt words, that label needs no others
VAGUE = 5.3  # words of a greater Zipf frequency make poor topics
FLATTEN = 0.4  # 0 would give every learnt word as many texts, and 1 would mirror the corpus
USED = 0.4  # the odds of a word that an earlier round has covered
# Log-odds, for each unit of cosine:
ON_TOPIC = 3  # of starting from a word, by its nearness to any label
NEAR, LEAD = 20, 10  # of a word for a facet, and by its lead over the other labels
LIKE_VOTED = 10  # of a word for a label, by its nearness to the texts that the crowd gave it
SURE = 25  # of a label for a word
OTHER_TOPIC = 0.15  # in cosine: a companion that is this much nearer to another label stays out
OPENED_SHARE, PAIRED_SHARE = 0.7, 0.85
MODELS, AGREED = 2, 0.9  # earlier texts shown for a label, and the crowd's least certainty


@dataclass(frozen=True)
class Brief:
    """One text to write: with these `words`, starting with `opening`, and fitting `label`."""

    label: str | None
    words: tuple[str, ...]
    opening: str = ""
    like: tuple[str, ...] = ()
    """Published texts to which the crowd gave that label."""
    covers_label: bool = False
    """Whether it is there to cover its label, and not its first word."""

    @property
    def start(self) -> str:
        """The opening as it is written."""
        words = self.opening.capitalize().split()
        return " ".join("I" if word == "i" else word for word in words)


@dataclass(frozen=True)
class Voted:
    """The texts of earlier rounds, and their class probabilities: NaN where nobody gave a label."""

    texts: Sequence[str] = ()
    posteriors: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))

    def agreed(self, column: int) -> list[str]:
        return [t for t, p in zip(self.texts, self.posteriors, strict=True) if p[column] >= AGREED]

    def directions(self, encoder: TextEncoder, labels: int) -> np.ndarray:
        """For each label, which way its texts lie from the others'; zeros for one with none."""
        vectors = encoder.encode(self.texts)
        weights = np.nan_to_num(self.posteriors).reshape(len(vectors), labels).T
        is_seen = (weights >= AGREED).any(axis=1, keepdims=True)
        means = weights @ vectors / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
        centre = np.sum(means * is_seen, axis=0) / max(is_seen.sum(), 1)
        return unit_rows(means - centre) * is_seen


class Briefer:
    """Plans texts of one topic each. `voted` turns it to the classes and words that are thin."""

    def __init__(
        self, task: TaskWording, keywords: Keywords, lexicon: Lexicon, topics: Topics, voted: Voted
    ) -> None:
        self._labels, self._topics, self._voted = task.labels, topics, voted
        allows = Screen(task).allows
        heaviest = Counter(keywords.words).most_common(MOST_WORDS)
        learnt = {word: weight for word, weight in heaviest if allows(word)}
        public = filter(allows, _public_words(lexicon, topics, len(learnt)))
        weights = learnt | {word: PUBLIC_WEIGHT for word in public if word not in learnt}
        self._words, self._learnt = list(weights), len(learnt)
        self._weights = np.array(list(weights.values()))
        vectors = lexicon.vectors(self._words)
        self._by_facet, self._by_label = topics.by_facet(vectors), topics.by_label(vectors)
        self._by_votes = vectors @ voted.directions(lexicon.encoder, len(task.labels)).T
        used = {word for text in voted.texts for word in lexicon.keywords(text)}
        vagueness = np.array([max(lexicon.zipf.get(word, 0) - VAGUE, 0) for word in weights])
        self._appeal = self._weights**FLATTEN * 10 ** (-2 * vagueness)
        self._fresh = np.array([USED if word in used else 1 for word in weights])

        rows = {word: row for row, word in enumerate(learnt)}
        self._companions: dict[int, dict[int, float]] = defaultdict(dict)
        self._openings: dict[int, dict[str, float]] = defaultdict(dict)
        for *pair, weight in keywords.pairs:
            for word, other in (pair, pair[::-1]):
                if word in rows and other in rows:
                    self._companions[rows[word]][rows[other]] = weight
                elif word in rows and other in keywords.openings and allows(other):
                    self._openings[rows[word]][other] = weight

    def plan(self, count: int, generator: np.random.Generator) -> list[Brief]:
        from_words = min(round((1 - LABEL_SHARE) * count), TEXTS_A_WORD * self._learnt)
        odds = self._appeal * self._fresh * np.exp(ON_TOPIC * self._by_label.max(axis=1))
        rows = _spread(odds[: self._learnt], from_words, generator)
        briefs = [self._from_word(row, generator) for row in rows]
        agreed = [self._voted.agreed(column) for column in range(len(self._labels))]
        counts = np.array([len(texts) for texts in agreed])
        order = generator.permutation(len(counts))  # so that no label loses every tie
        for column, share in zip(order, level_up(counts[order], count - len(briefs)), strict=True):
            # One odd text would colour a whole round, so they stand in only for a missing topic.
            shown = 0 if column in self._topics.columns else MODELS
            like = generator.permutation(agreed[column])[:shown].tolist()
            briefs += self._from_label(column, share, tuple(like), generator)
        return briefs

    def _from_word(self, row: int, generator: np.random.Generator) -> Brief:
        """An opening such as "how many" can decide the label, so a brief gets one or the other.

        Where one label takes all the rest, any text has an answer, and none is suggested.
        """
        rows = [row, *_draw(self._companions[row], generator.binomial(2, PAIRED_SHARE), generator)]
        words = tuple(self._words[own] for own in rows)
        openings = next(filter(None, (self._openings[own] for own in rows)), {})
        if opening := _draw(openings, generator.binomial(1, OPENED_SHARE), generator):
            return Brief(None, words, opening[0])
        if not self._topics.is_exhaustive:
            return Brief(None, words)
        nearness = self._by_label[row] + self._by_label[rows].mean(axis=0)
        logs = SURE * nearness / 2 + LIKE_VOTED * self._by_votes[rows].mean(axis=0)
        column = generator.choice(len(logs), p=softmax(logs.astype(float)))
        return Brief(self._labels[column], words)

    def _from_label(
        self, column: int, count: int, like: tuple[str, ...], generator: np.random.Generator
    ) -> list[Brief]:
        """Each facet of the label gets as many. A label with none gets words far from them all."""
        behind = self._by_label.max(axis=1) - self._by_label[:, column]
        lead = self._by_label[:, column] - np.delete(self._by_label, column, axis=1).max(axis=1)
        facets = self._by_facet[:, self._topics.columns == column]
        logs = (np.log(self._appeal) + LIKE_VOTED * self._by_votes[:, column])[:, None]
        if facets.size:
            logs = logs + NEAR * facets + LEAD * np.minimum(lead, OTHER_TOPIC)[:, None]
        else:
            logs -= ON_TOPIC * behind[:, None]
        odds = softmax(logs, axis=0)
        briefs = []
        for row in _spread(odds.sum(axis=1), count, generator):
            # The second is the first's companion, which varies the texts of a label with few words.
            rows = [row]
            for _ in range(generator.binomial(2, PAIRED_SHARE)):
                near = self._companions[row] | self._companions[rows[-1]]
                fitting = {
                    r: x for r, x in near.items() if behind[r] < OTHER_TOPIC and r not in rows
                }
                rows += _draw(fitting, 1, generator)
            briefs.append(
                Brief(self._labels[column], tuple(self._words[r] for r in rows), "", like, True)
            )
        return briefs


def _public_words(lexicon: Lexicon, topics: Topics, learnt: int) -> list[str]:
    nearness = topics.by_facet(lexicon.vectors(lexicon.words))
    rows = np.argsort(-nearness, axis=0)[:PUBLIC_WORDS].ravel()
    words = [lexicon.words[row] for row in rows]
    if not topics.is_exhaustive and learnt < FEW_WORDS:
        words += [word for word in lexicon.words if EVERYDAY[0] < lexicon.zipf[word] < EVERYDAY[1]]
    return words


def _spread(odds: np.ndarray, count: int, generator: np.random.Generator) -> list[int]:
    """Systematic sampling: each row is drawn within one of its expected number of times."""
    if count == 0 or not odds.any():
        return []
    points = (np.arange(count) + generator.random()) / count
    return np.searchsorted(np.cumsum(odds / odds.sum())[:-1], points, side="right").tolist()


def _draw(weights: dict, count: int, generator: np.random.Generator) -> list:
    """Up to `count` different keys, the heavier ones somewhat more often."""
    keys = {key: generator.exponential() / weight**0.5 for key, weight in weights.items()}
    return sorted(keys, key=keys.__getitem__)[:count]
