"""How well found spans agree with annotated ones.

Scores are over character offsets, so that detectors with different tokens can be compared.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from pii.spans import Span, coverage
from pii.taggers.examples import Example
from pii.taggers.units import split_words


def _share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


@dataclass(frozen=True)
class Counts:
    right: int = 0
    found: int = 0
    gold: int = 0

    @property
    def precision(self) -> float:
        return _share(self.right, self.found)

    @property
    def recall(self) -> float:
        return _share(self.right, self.gold)

    @property
    def f1(self) -> float:
        return self.f_score(1)

    def f_score(self, beta: float) -> float:
        """Recall counts `beta` times as much as precision."""
        return _share((1 + beta**2) * self.right, beta**2 * self.gold + self.found)


@dataclass(frozen=True)
class WordLeaks:
    """Words, whatever their type. A sensitive word leaks if any annotated part of it is left."""

    sensitive: int = 0
    leaked: int = 0
    other: int = 0
    overmasked: int = 0

    @property
    def leak_rate(self) -> float:
        return _share(self.leaked, self.sensitive)

    @property
    def overmask_rate(self) -> float:
        return _share(self.overmasked, self.other)


@dataclass(frozen=True)
class TaggerScores:
    """`spans` needs the same start, end and type; `words` only the same type for a word."""

    spans: Counts
    words: Counts
    exposure: WordLeaks
    by_type: dict[str, Counts]
    by_source: dict[str, tuple[Counts, WordLeaks]]


def score(
    examples: Sequence[Example],
    found: Iterable[Sequence[Span]],
    *,
    rename: Callable[[str], str | None] = str,
) -> TaggerScores:
    """Micro-averaged scores.

    `rename` maps the types of both sides. Where it gives None, the spans count only in `exposure`.
    """
    by_type: dict[str, Counter[str]] = defaultdict(Counter)
    by_source: dict[str, Counter[str]] = defaultdict(Counter)
    exposure: dict[str, Counter[str]] = defaultdict(Counter)
    by_word: Counter[str] = Counter()
    for example, spans in zip(examples, found, strict=True):
        words = [(a, b) for a, b in split_words(example.text) if example.text[a].isalnum()]
        exposure[example.source].update(_exposure(example, spans, words))
        gold, guess = (
            {(s.start, s.end, kind) for s in side if (kind := rename(s.type))}
            for side in (example.spans, spans)
        )
        for outcome, members in (("right", gold & guess), ("found", guess), ("gold", gold)):
            by_source[example.source][outcome] += len(members)
            for _, _, kind in members:
                by_type[kind][outcome] += 1
        wanted, got = _typed_words(gold, words), _typed_words(guess, words)
        by_word.update(right=len(wanted & got), found=len(got), gold=len(wanted))
    return TaggerScores(
        Counts(**sum(by_type.values(), Counter())),
        Counts(**by_word),
        WordLeaks(**sum(exposure.values(), Counter())),
        {kind: Counts(**by_type[kind]) for kind in sorted(by_type)},
        {
            name: (Counts(**by_source[name]), WordLeaks(**exposure[name]))
            for name in sorted(exposure)
        },
    )


def _typed_words(
    spans: set[tuple[int, int, str]], words: Sequence[tuple[int, int]]
) -> set[tuple[int, str]]:
    word_at = {at: start for start, end in words for at in range(start, end)}
    return {(word_at[at], kind) for a, b, kind in spans for at in range(a, b) if at in word_at}


def _exposure(
    example: Example, spans: Sequence[Span], words: Sequence[tuple[int, int]]
) -> Counter[str]:
    gold, masked = coverage(len(example.text), example.spans), coverage(len(example.text), spans)
    counts: Counter[str] = Counter()
    for start, end in words:
        if any(gold[start:end]):
            counts["sensitive"] += 1
            counts["leaked"] += any(gold[at] > masked[at] for at in range(start, end))
        else:
            counts["other"] += 1
            counts["overmasked"] += any(masked[start:end])
    return counts
