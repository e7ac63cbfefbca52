"""Pieces of regular expressions, and lists of words made into patterns."""

import re

from pii.text.phrases import plain

CAPITAL = r"(?-i:[^\W\d_a-zß-ÿ])"
LETTER = r"[^\W\d_]"
CAPITALISED = rf"{CAPITAL} {LETTER}{{1,30}}+ (?:['-]{LETTER}{{2,30}}+){{0,3}}"
FUNCTION_WORDS = """
    a about after all also am an and any are as at be because been before but by can could did do
    does each for from get go got had has have he her here him his how i if in into is it its just
    me more most my near no not now of off on once only onto or other our out over per please she
    should since so some than that the their them then there these they this those through till to
    too under until up us via was we were what when where which while who whose why with would you
    your"""


def any_of(words: str) -> str:
    """A pattern for any of the words, longest first. "_" in one stands for a space or none."""
    by_initial: dict[str, list[str]] = {}
    for word in sorted(dict.fromkeys(words.split()), key=len, reverse=True):
        # Trying each first letter once is several times faster than trying each word.
        initial = word[0] if word[0].isalpha() and word[1:2] not in ("?", "*", "{") else ""
        by_initial.setdefault(initial, []).append(word[len(initial) :].replace("_", "[ _-]?"))
    groups = (f"{initial}(?:{'|'.join(rests)})" for initial, rests in by_initial.items())
    return f"(?:{'|'.join(groups) or '(?!)'})"


def any_word(words: str) -> str:
    """As `any_of`, for a language's words, which are not patterns and may lose their accents."""
    spellings = (spelling for word in words.split() for spelling in (word, plain(word)))
    return any_of(" ".join(re.escape(word).replace("\\-", "-") for word in spellings))


def word_set(words: str) -> frozenset[str]:
    return frozenset(plain(word).replace("_", " ") for word in words.split())


def count_digits(value: str) -> int:
    return sum(map(str.isdigit, value))


# Matches nothing, and fails in front of a function word.
CONTENT = rf"(?!{any_of(FUNCTION_WORDS)}\b)"
PARTICLE = any_of("van von der den de del della di da du dos la le al el bin ibn ben ter mac")
