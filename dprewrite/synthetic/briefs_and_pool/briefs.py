"""What each text is to be about: a topic of the corpus, or a label."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Literal

import numpy as np
from scipy.special import softmax

from dprewrite.active_learning import level_up, next_batch
from dprewrite.label_topics_and_rest import TaskWording, describe
from dprewrite.synthetic.briefs_and_pool.word_graph import Allowed, WordGraph
from dprewrite.synthetic.keywords import USUAL_LENGTH, Keywords
from dprewrite.synthetic.words.label_vectors import Topics, behind, suits
from dprewrite.synthetic.words.language import ENGLISH

LABEL_SHARE = 0.35  # of the briefs, which start from a label; the others start from a learnt word
CANDIDATES = 3  # walks for each that is written, among which the votes choose
MOST_TRIES = 3  # for each walk that is needed, since many repeat an earlier one
WORDS = (3, 5)  # the fewest and the most that a walk tries for
A_SENTENCE = 15  # in words; a few words are only a fragment of any longer record
OFF_TOPIC = 0.3  # in cosine: a word that is this far from every label favours none of them
PUBLIC_WORDS = 20  # for each facet of a label, the nearest listed words stand in for learnt ones
FOREIGN_PUBLIC_WORDS = 5  # the same outside English, where the encoder knows single words badly
FAMILIAR = 0.1  # in cosine: what it counts for that such a word is ten times as common
EVERYDAY = (4.5, 5.3)  # the Zipf frequencies of the public words for a label with no topic
NEAR = 20  # log-odds of a word for a facet, for each unit of cosine
UNCOMMON = 5  # the Zipf frequency under which a writer tends to leave a word out
MOST_IN_PROMPT = 12  # labels; a small writer gains nothing from a longer list
AGREED = 0.9  # the crowd's least certainty of a text that counts for its label

WriterKind = Literal["cards", "small", "large"]
"""Cards show a brief's words as they are. A small model needs help that a large one does not."""


@dataclass(frozen=True)
class Brief:
    """One text to write: with these `words`, starting with `opening`, and fitting `label`."""

    label: str | None
    words: tuple[str, ...]
    opening: str = ""
    like: tuple[str, ...] = ()
    """Published texts to which the crowd gave that label."""
    length: int = USUAL_LENGTH
    """In words."""
    setting: tuple[str, ...] = ()
    """Words that say what all the records are about, and nothing of their labels."""
    stressed: tuple[str, ...] = ()
    """Those of the `words` without which the text would tell nothing new."""
    is_loose: bool = False
    """Whether sense counts for more than any of the words, which need not belong together."""

    @property
    def card(self) -> str:
        """The words as one text, for an encoder."""
        return " ".join(self.words)

    @property
    def is_fragment(self) -> bool:
        return self.length > A_SENTENCE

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

    @property
    def disputed(self) -> list[str]:
        """Those for which the crowd agreed on no label, however often it was asked."""
        columns = range(self.posteriors.shape[1])
        settled = {text for column in columns for text in self.agreed(column)}
        return [text for text in dict.fromkeys(self.texts) if text not in settled]


class Briefer:
    """Plans a round. The votes so far turn it to the topics in doubt, and to the thin labels.

    It is for records so short that a few words say what each is about.
    """

    KEEPS_TO_FACETS = False
    """Whether a label's brief has only words near that label, and none that go with those."""

    def __init__(
        self,
        task: TaskWording,
        keywords: Keywords,
        topics: Topics,
        voted: Voted,
        may_show: Callable[[str], bool],
        writer: WriterKind,
    ) -> None:
        self._task, self._topics, self._voted, self._length = task, topics, voted, keywords.length
        public = filter(may_show, _public_words(task, topics, keywords))
        self._graph = WordGraph(keywords, list(public), topics.lexicon)
        cosines = topics.by_label(self._graph.vectors)
        self._behind, self._suits = behind(cosines), suits(cosines)
        self._is_off_topic = cosines.max(axis=1) < OFF_TOPIC
        self._walked: set[frozenset[int]] = set()
        self._agreed = [voted.agreed(column) for column in range(len(task.labels))]
        self._has_one_topic = topics.is_exhaustive and not task.multiple
        self._as_cards = writer == "cards"
        # New words pay only where they may be a label's. Cards are too few to leave any out.
        self._seeks_new = self._has_one_topic and not self._as_cards
        self._is_in_text = self._graph.occurs_in(voted.texts if self._seeks_new else ())
        is_unlisted = len(task.labels) > MOST_IN_PROMPT
        self._needs_hints = self._has_one_topic and is_unlisted and writer == "small"
        self._stands_alone = ~self._is_off_topic
        if not self._as_cards:  # a sentence can make something of "plug", but not of "able"
            is_rare = topics.lexicon.zipfs(self._graph.plain) < UNCOMMON
            self._stands_alone |= is_rare | (not topics.is_exhaustive)

    def plan(self, count: int, generator: np.random.Generator) -> list[Brief]:
        """The walks start from words that the crowd has seen little of."""
        wanted, seen = round((1 - LABEL_SHARE) * count), self._is_in_text.sum(axis=0)
        starts = self._graph.appeal * self._graph.is_learnt / (1 + seen)
        walks = self._new_walks(starts, CANDIDATES * wanted, generator)
        return self._fill_round(self._most_needed(walks, wanted), count, generator)

    def _fill_round(
        self, walks: list[list[int]], count: int, generator: np.random.Generator
    ) -> list[Brief]:
        """A brief for each walk, and the rest of `count` for the labels with the fewest texts."""
        briefs = [self._brief(None, rows) for rows in walks]
        if briefs and self._needs_hints:
            briefs = self._with_nearest_labels(briefs)
        order = generator.permutation(len(self._agreed))  # so that no label loses every tie
        shares = level_up(self._texts_so_far()[order], count - len(briefs))
        for column, own in zip(order, shares, strict=True):
            # One odd text would colour a whole round, so they stand in only for a missing topic.
            shown = 0 if column in self._topics.columns else 2
            like = tuple(generator.permutation(self._agreed[column])[:shown].tolist())
            briefs += self._from_label(column, own, like, generator)
        return briefs

    def _texts_so_far(self) -> np.ndarray:
        """How many each label has had. Where new words are sought, disputed ones count too.

        Otherwise a label that the writer conveys badly would take ever more of each round. One with
        no agreed text at all, such as a new label, still comes first.
        """
        agreed = np.array([len(texts) for texts in self._agreed])
        if not (self._seeks_new and (disputed := self._voted.disputed)):
            return agreed
        cosines = self._topics.of_texts(disputed)
        nearest = cosines.argmax(axis=1)[cosines.max(axis=1) >= OFF_TOPIC]
        return agreed + np.bincount(nearest, minlength=len(agreed)) * (agreed > 0)

    def _with_nearest_labels(self, briefs: list[Brief]) -> list[Brief]:
        """A writer that is shown no labels cannot know that "pound" is money here, not a weight."""
        labels, cosines = self._task.labels, self._topics.of_texts([b.card for b in briefs])
        return [
            brief if own.max() < OFF_TOPIC else replace(brief, label=labels[own.argmax()])
            for brief, own in zip(briefs, cosines, strict=True)
        ]

    def _new_walks(
        self, starts: np.ndarray, count: int, generator: np.random.Generator
    ) -> list[list[int]]:
        """Up to `count`, in random order, given the odds of starting from each node."""
        graph = self._graph
        walks: list[list[int]] = []
        if self._topics.is_exhaustive:
            # A faint word such as "dot" may be noise, and alone gives a text with no answer.
            starts = starts * (graph.is_established | ~self._is_off_topic)
        tries = MOST_TRIES * count if self._seeks_new else count
        for start in generator.permutation(_spread(starts, tries, generator)).tolist():
            if len(walks) == count:
                break
            rows = self._walk(start, self._may_join, generator)
            if self._says_something(rows) and self._is_new(rows):
                self._walked.add(frozenset(rows))
                walks.append(rows)
        return walks

    def _is_new(self, rows: list[int]) -> bool:
        """Whether this round has no such walk, and no text of an earlier one has all its words."""
        is_published = self._is_in_text[:, rows].all(axis=1).any()
        return not is_published and frozenset(rows) not in self._walked

    def _most_needed(self, walks: list[list[int]], count: int) -> list[list[int]]:
        if not walks:
            return []
        asked = len(self._voted.texts)
        encode = self._topics.lexicon.encoder.encode
        vectors = encode([*self._voted.texts, *map(self._graph.card, walks)])
        chosen = next_batch(
            vectors,
            range(asked),
            self._voted.posteriors,
            total=asked + count,
            size=count,
            multiple=self._task.multiple,
            descriptions=encode([describe(self._task, label) for label in self._task.labels]),
        )
        return [walks[row - asked] for row in chosen]

    def _says_something(self, rows: list[int]) -> bool:
        """It takes two words that have a meaning of their own, or one that can stand alone."""
        telling = np.array(rows)[~self._graph.is_commonplace[rows]]
        return len(telling) > 1 or bool(self._stands_alone[telling].any())

    def _from_label(
        self, column: int, count: int, like: tuple[str, ...], generator: np.random.Generator
    ) -> list[Brief]:
        """Each facet of the label gets as many. A label with none gets words far from them all."""
        graph, topics = self._graph, self._topics
        suited, gap = self._suits[:, column], self._behind[:, column, None]
        facets = topics.by_facet(graph.vectors)[:, topics.columns == column]
        nearness = facets - gap / 2 if facets.size else -gap / 4
        is_bare = self.KEEPS_TO_FACETS and facets.size > 0
        appeal = graph.even_appeal if is_bare else graph.appeal
        odds = softmax(np.log(appeal + 1e-12)[:, None] + NEAR * nearness, axis=0).sum(axis=1)
        briefs = []
        for start in _spread(odds, count, generator):
            rows = [start] if is_bare else self._walk(start, lambda _: suited, generator)
            if len(rows) == 1 and facets.size:  # a second word varies the texts of one brief
                rows += _spread(odds, 1, generator)
            briefs.append(self._brief(self._task.labels[column], rows, like))
        if self._as_cards and facets.size and briefs:  # no writer will turn them to the label
            near = self._topics.of_texts([brief.card for brief in briefs])
            return list(compress(briefs, near[:, column] == near.max(axis=1))) or briefs
        return briefs

    def _walk(self, start: int, allowed: Allowed, generator: np.random.Generator) -> list[int]:
        size = int(generator.integers(WORDS[0], WORDS[1] + 1))
        return self._graph.walk(start, size, allowed, generator)

    def _may_join(self, rows: list[int]) -> np.ndarray:
        """Two words that many short records share, such as "change" and "oil", are one topic."""
        return self._of_one_label(rows) | self._graph.firmly_linked(rows)

    def _of_one_label(self, rows: list[int]) -> np.ndarray:
        """The words that suit a label which all these suit. "Mute" and "coffee" have no answer."""
        shared = self._suits[rows].all(axis=0)
        return (self._suits @ shared) | self._task.multiple

    def _brief(self, label: str | None, rows: Sequence[int], like: tuple[str, ...] = ()) -> Brief:
        graph = self._graph
        opening = next((graph.plain[row] for row in rows if graph.is_opening[row]), "")
        words = dict.fromkeys(graph.plain[row] for row in rows if graph.plain[row] != opening)
        # "dim, light" is often written as "Turn the light on", unless a label says what is meant.
        is_rare = self._topics.lexicon.zipfs(list(words)) < UNCOMMON
        stressed = tuple(compress(words, is_rare)) if label is None else ()
        return Brief(label, tuple(words) or (opening,), opening, like, self._length, (), stressed)


def _public_words(task: TaskWording, topics: Topics, keywords: Keywords) -> list[str]:
    lexicon = topics.lexicon
    familiar = FAMILIAR * np.minimum(lexicon.zipfs(lexicon.words), EVERYDAY[1])
    nearness = topics.by_facet(lexicon.vectors(lexicon.words)) + familiar[:, None]
    count = PUBLIC_WORDS if keywords.language == ENGLISH else FOREIGN_PUBLIC_WORDS
    words = [lexicon.words[row] for row in np.argsort(-nearness, axis=0)[:count].ravel()]
    if keywords.language != ENGLISH:
        words += lexicon.keywords(" ".join(task.descriptions.values()))
    if not (topics.is_exhaustive or keywords.pairs):
        words += [word for word in lexicon.words if EVERYDAY[0] < lexicon.zipf[word] < EVERYDAY[1]]
    return words


def _spread(odds: np.ndarray, count: int, generator: np.random.Generator) -> list[int]:
    """Systematic sampling: each row is drawn within one of its expected number of times."""
    if count == 0 or not odds.any():
        return []
    points = (np.arange(count) + generator.random()) / count
    return np.searchsorted(np.cumsum(odds / odds.sum())[:-1], points, side="right").tolist()
