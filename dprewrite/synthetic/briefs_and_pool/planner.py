"""Plan a round: what each text is to be about, a topic of the corpus or a label."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from scipy.special import softmax

from dprewrite.active_learning import level_up, next_batch
from dprewrite.label_topics_and_rest import TaskWording, describe
from dprewrite.synthetic.briefs_and_pool.briefs import MOST_IN_PROMPT, Brief, Voted, WriterKind
from dprewrite.synthetic.briefs_and_pool.public_words import public_words
from dprewrite.synthetic.briefs_and_pool.word_graph import Allowed, WordGraph
from dprewrite.synthetic.keywords import Keywords
from dprewrite.synthetic.words.label_vectors import Topics, behind, suits

CORPUS_SHARE = 0.65  # of the briefs, which start from a learnt word; the others start from a label
CANDIDATES = 3  # walks for each that is written, among which the votes choose
MOST_TRIES = 3  # for each walk that is needed, since many repeat an earlier one
WORDS = 4  # the most that a walk has
OFF_TOPIC = 0.3  # in cosine: a word that is this far from every label favours none of them
NEAR = 20  # log-odds of a word for a facet, for each unit of cosine
UNCOMMON = 5  # the Zipf frequency under which a writer tends to leave a word out


class Planner:
    """The votes so far turn it to the topics in doubt, and to the labels with few texts.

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
        self._task, self._topics, self._voted, self._writer = task, topics, voted, writer
        self._length = keywords.length
        public = filter(may_show, public_words(task, topics, keywords))
        self._graph = WordGraph(keywords, list(public), topics.lexicon)
        cosines = topics.by_label(self._graph.vectors)
        self._behind, self._suits = behind(cosines), suits(cosines)
        self._is_off_topic = cosines.max(axis=1) < OFF_TOPIC
        self._walked: set[frozenset[int]] = set()
        self._agreed = [voted.agreed(column) for column in range(len(task.labels))]
        self._agreed_counts = np.array([len(texts) for texts in self._agreed])
        self._has_one_topic = topics.is_exhaustive and not task.multiple
        # New words pay only where they may be a label's. Cards are too few to leave any out.
        self._seeks_new = self._has_one_topic and writer != "cards"
        self._is_in_text = self._graph.occurs_in(voted.texts if self._seeks_new else ())
        self._is_uncommon = topics.lexicon.zipfs(self._graph.plain) < UNCOMMON

    def plan(self, count: int, generator: np.random.Generator) -> list[Brief]:
        """Where new words are sought, the walks start from those that the crowd has seen least."""
        wanted, seen = round(CORPUS_SHARE * count), self._is_in_text.sum(axis=0)
        starts = self._graph.appeal * self._graph.is_learnt / (1 + seen)
        walks = self._new_walks(starts, CANDIDATES * wanted, generator)
        return self._fill_round(self._most_needed(walks, wanted), count, generator)

    def _fill_round(
        self, walks: list[list[int]], count: int, generator: np.random.Generator
    ) -> list[Brief]:
        """A brief for each walk, and the rest of `count` for the labels with the fewest texts."""
        briefs = [self._brief(None, rows) for rows in walks]
        is_shown_no_labels = self._writer == "small" and len(self._task.labels) > MOST_IN_PROMPT
        if briefs and self._has_one_topic and is_shown_no_labels:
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
        agreed = self._agreed_counts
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
        """At first those that cover the others, and later those that the votes leave in doubt."""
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
        """It takes two words with a meaning of their own, or one that is near a label.

        A writer can also make something of one uncommon word, such as "plug" but not "able", and
        of any word if a label takes all the rest.
        """
        telling = [row for row in rows if not self._graph.is_commonplace[row]]
        if len(telling) != 1:
            return len(telling) > 1
        (word,) = telling
        if not self._is_off_topic[word]:
            return True
        is_usable = self._is_uncommon[word] or not self._topics.is_exhaustive
        return is_usable and self._writer != "cards"

    def _from_label(
        self, column: int, count: int, like: tuple[str, ...], generator: np.random.Generator
    ) -> list[Brief]:
        has_facets, suited = column in self._topics.columns, self._suits[:, column]
        is_bare = self.KEEPS_TO_FACETS and has_facets
        odds = self._odds(column, self._graph.even_appeal if is_bare else self._graph.appeal)
        briefs = []
        for start in _spread(odds, count, generator):
            rows = [start] if is_bare else self._walk(start, lambda _: suited, generator)
            if len(rows) == 1 and has_facets:  # a second word varies the texts of one brief
                rows += _spread(odds, 1, generator)
            briefs.append(self._brief(self._task.labels[column], rows, like))
        if self._writer == "cards" and has_facets and briefs:  # nothing turns a card to its label
            near = self._topics.of_texts([brief.card for brief in briefs])
            return list(compress(briefs, near[:, column] == near.max(axis=1))) or briefs
        return briefs

    def _odds(self, column: int, appeal: np.ndarray) -> np.ndarray:
        """The odds that a label's brief starts from each word. Each facet gets as many briefs.

        A word gains by being near a facet, and loses by being nearer to another label. So a label
        with no facet gets the words that are far from every label.
        """
        topics, gap = self._topics, self._behind[:, column, None]
        facets = topics.by_facet(self._graph.vectors)[:, topics.columns == column]
        nearness = facets - gap / 2 if facets.size else -gap / 4
        return softmax(np.log(appeal + 1e-12)[:, None] + NEAR * nearness, axis=0).sum(axis=1)

    def _walk(self, start: int, allowed: Allowed, generator: np.random.Generator) -> list[int]:
        return self._graph.walk(start, WORDS, allowed, generator)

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
        uncommon = {graph.plain[row] for row in rows if self._is_uncommon[row]}
        stressed = tuple(word for word in words if word in uncommon) if label is None else ()
        return Brief(label, tuple(words) or (opening,), opening, like, self._length, (), stressed)


def _spread(odds: np.ndarray, count: int, generator: np.random.Generator) -> list[int]:
    """Systematic sampling: each row is drawn within one of its expected number of times."""
    if count == 0 or not odds.any():
        return []
    points = (np.arange(count) + generator.random()) / count
    return np.searchsorted(np.cumsum(odds / odds.sum())[:-1], points, side="right").tolist()
