"""The paper's word counts: indicator words, the commonest words, and words changed."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from importlib.resources import files
from itertools import pairwise

from corpus.errors import require

BINS = {
    **{str(count): count for count in range(7)},
    "7–11": 11,
    "12–16": 16,
    "17–21": 21,
    "22+": float("inf"),
}
"""The heatmap's columns, and the most words changed that each one holds."""

_CONTRACTED = {"don", "doesn", "didn", "isn", "wasn", "won", "wouldn", "ll", "ve"}


def words(text: str) -> list[str]:
    """Lowercase words, split at apostrophes however those are spaced. A placeholder is one."""
    return [word if word[0] == "<" else word.lower() for word in re.findall(r"<[A-Z]+>|\w+", text)]


def count_indicators(texts: Iterable[str], indicators: Collection[str]) -> int:
    """How often these words, or pairs of words, occur."""
    count = 0
    for found in map(words, texts):
        pairs = map(" ".join, pairwise(found))
        count += sum(phrase in indicators for phrase in (*found, *pairs))
    return count


def negative_words() -> set[str]:
    """VADER's words whose mean rating stays negative with two standard deviations added."""
    lexicon = files(require("vaderSentiment", extra="sweep")) / "vader_lexicon.txt"
    rows = (line.split("\t") for line in lexicon.read_text(encoding="utf-8").splitlines() if line)
    return {word for word, mean, deviation, _ in rows if float(mean) + 2 * float(deviation) < 0}


def commonest_words(texts: Iterable[str], count: int = 25) -> list[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    stop_words = ENGLISH_STOP_WORDS | _CONTRACTED
    found = (word for text in texts for word in words(text))
    counts = Counter(word for word in found if len(word) > 1 and word not in stop_words)
    return [word for word, _ in counts.most_common(count)]


def words_changed(original: str, rewrite: str) -> int:
    """How many of the original's words the rewrite lacks, in any position."""
    return (Counter(words(original)) - Counter(words(rewrite))).total()


def changed_shares(originals: Sequence[str], rewrites: Sequence[str]) -> dict[str, float]:
    """The percentage of records in each of `BINS`."""
    counts = Counter(
        next(name for name, most in BINS.items() if changed <= most)
        for changed in map(words_changed, originals, rewrites)
    )
    return {name: 100 * counts[name] / len(originals) for name in BINS}
