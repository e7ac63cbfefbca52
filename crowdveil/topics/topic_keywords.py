"""The words and phrases that set each topic apart from the others."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise, product, starmap

from dprewrite.synthetic.words.language import frequencies, language_of
from dprewrite.synthetic.words.tokens import is_unspaced, joined, tokens

WORDS = 8
COMMONPLACE = 1e-3  # a word's share of its language: "the" is far above it
MOSTLY = 0.6  # a phrase stands for a word if it is in this share of the word's texts

Term = tuple[str, ...]


def telling_words(topics: Sequence[Sequence[str]], language: str) -> list[list[str]]:
    """For the texts of each topic. `language` is that of most, though a topic may have its own."""
    listed = [frequencies(language_of(texts, assumed=language)) for texts in topics]
    counts = [
        Counter(term for text in texts for term in _terms(text, shares))
        for texts, shares in zip(topics, listed, strict=True)
    ]
    overall: Counter[Term] = Counter()
    for own in counts:
        overall.update(own)
    total, found = sum(map(len, topics)), []
    for texts, own, shares in zip(topics, counts, listed, strict=True):
        fewest = min(2, max(own.values(), default=0))
        scores = {
            # The term's part in the divergence of the topic from the corpus.
            term: count * math.log1p(count / len(texts) / (overall[term] / total)) ** 2 * weight
            for term, count in own.items()
            if count >= fewest and (weight := _rarity(term, shares))
        }
        found.append(_without_repeats(sorted(scores, key=lambda t: (-scores[t], t)), own))
    return found


def _terms(text: str, listed: Mapping[str, float]) -> set[Term]:
    """The text's words, and its pairs of neighbouring words."""
    words = list(joined(tokens(text), listed))
    pairs = set(pairwise(words))
    return {(word,) for word in words} | pairs


def _rarity(term: Term, listed: Mapping[str, float]) -> float:
    """A weight that falls as the term's commonest word gets more common in the language.

    It is 0 for a term with a word such as "the", so no language needs a stop list. The limit is
    looser for a word alone, such as "time", than for a word in a phrase.
    """
    commonness = max(listed.get(word, 0) for word in term) / COMMONPLACE
    if any(word.isdecimal() for word in term) or commonness > (1 if term[1:] else 2.5):
        return 0
    return 1 / (1 + commonness**2)


def _alike(first: str, second: str) -> bool:
    """Whether they are forms of one word, as "bill" and "bills" are."""
    short, long = sorted((first, second), key=len)
    return short == long or (len(short) > 3 >= len(long) - len(short) and long.startswith(short))


def _without_repeats(ranked: Sequence[Term], counts: Mapping[Term, int]) -> list[str]:
    """No word twice. A word that mostly comes in one phrase gives its place to that."""
    chosen: list[Term] = []
    for term in ranked[: 8 * WORDS]:
        rivals = [other for other in chosen if any(starmap(_alike, product(other, term)))]
        if not rivals:
            chosen.append(term)
        elif len(term) > 1 and all(
            len(other) == 1 and counts[term] >= MOSTLY * counts[other] for other in rivals
        ):
            chosen[chosen.index(rivals[0])] = term
            chosen = [other for other in chosen if other not in rivals]
    return [("" if all(map(is_unspaced, term)) else " ").join(term) for term in chosen[:WORDS]]
