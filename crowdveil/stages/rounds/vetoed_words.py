"""Find the owner's words in a text."""

import unicodedata
from collections.abc import Callable, Iterable

import regex

# In these scripts words are not set apart, so a word may start or end anywhere.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]"
_EDGE = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"
_ENDING = "(?:e?s|e?d|ing)"
_SHORT_END = "[^aeiou][aeiou][^aeiouwxy]"  # of a word that may double its last letter


def word_finder(words: Iterable[str]) -> Callable[[str], bool]:
    """Finds whole words and phrases, whatever their case, accents and punctuation.

    A word is learnt under one of its forms, and a writer inflects it. So "hernia" and "hernias"
    find each other, as do "add", "added" and "adding".
    """
    choices = "|".join(map(_pattern, words))
    pattern = regex.compile(f"{_EDGE}(?:{choices}){_EDGE}", regex.VERSION1)
    return lambda text: bool(choices and pattern.search(_plain(text)))


def _pattern(phrase: str) -> str:
    return r"\W+".join(map(_any_form, _plain(phrase).split()))


def _any_form(word: str) -> str:
    guesses = {word[:-cut] + end for cut in range(1, 5) for end in ("", "e", "y")}
    bases = {base for base in guesses if len(base) > 2 and word in _inflections(base)}
    bases.add(regex.sub(r"(?<=\p{L}{3})s$", "", word))
    forms = [f"{regex.escape(base)}{_ENDING}?" for base in bases]
    forms += [regex.escape(form) for base in bases for form in _inflections(base)]
    return f"(?:{'|'.join(forms)})"


def _inflections(base: str) -> list[str]:
    """As English spells them, so that "noted" leads back to "note", and never to "not"."""
    if regex.search(".[^aeiou]y$", base):
        return [f"{base[:-1]}ies", f"{base[:-1]}ied", f"{base}ing"]
    stems = [base.removesuffix("e")]
    if regex.search(f"{_SHORT_END}$", base):
        has_two_syllables = regex.search("[aeiou]", base[:-3])
        stems = [base + base[-1], base] if has_two_syllables else [base + base[-1]]
    plural = f"{base}es" if regex.search("(?:[osxz]|[cs]h)$", base) else f"{base}s"
    spoken = [stem for stem in stems if len(base) > 2 and regex.search("[aeiouy]", stem)]
    return [plural, *(stem + ending for stem in spoken for ending in ("ed", "ing"))]


def _plain(text: str) -> str:
    folded = unicodedata.normalize("NFKD", text).casefold().replace("’", "'")
    return " ".join(regex.sub("[\u0300-\u036f]", "", folded).split())
