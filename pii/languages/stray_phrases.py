"""A few words of another language, too few to change the language of their sentence."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

from pii.languages.language import UNKNOWN, Language, english, language_of
from pii.languages.passages import FEW_WORDS, Passage, count_letters, weights
from pii.text.phrases import plain
from pii.words.product_names import PRODUCTS, PROGRAMS

_CLAUSE = re.compile(r"(?<![\w'])[^\W\d_]++(?: [^\W\d_]++(?!['@]|[-.]\w))++")
_SHORT_SENTENCE = re.compile(
    r"(?:^|(?<=[.!?] ))[^\W\d_]++(?:,? [^\W\d_]++){1,3}(?=[.!?]*+\r?$|[.!?] )", re.MULTILINE
)
_RARE_ZIPF = 3.0
_ENOUGH, _MARGIN = 20, 10  # of evidence, in the units of `weights`
_SHORT, _FOR_A_SHORT_WORD = 4, 10  # slang of so few letters is some language's word by chance
_EVERYDAY = 15  # the weight of a word that is one in every 6,000
_AROUND = 6  # words on each side of a telling one
_VERY_FEW = 3  # words
_PRODUCTS = frozenset(f"{PRODUCTS} {PROGRAMS}".split())
# Letters that no described language has.
_FOREIGN_LETTER = re.compile(r"[åæøðþýăčďđěğıőřšşșťțůűžơưāēīūėįųģķļņ\u1ea0-\u1ef9]")


def find_stray_phrases(
    text: str, language: Language, readable: Collection[str]
) -> Iterator[Passage]:
    """The phrases of a passage in `language` that are in none of the `readable` languages.

    Each has a word that tells so, and takes in the neighbours that may belong to it. It takes a
    whole clause that is too short to show any other language.
    """
    is_a_guess = language is not english() and count_letters(text) < FEW_WORDS
    for sentence in _SHORT_SENTENCE.finditer(text):
        if _may_hide_a_name(sentence[0].replace(",", "").split(" "), language, readable):
            yield Passage(*sentence.span(), language_of(UNKNOWN))
    for clause in _CLAUSE.finditer(text):
        words = clause[0].split(" ")
        starts = list(accumulate((len(word) + 1 for word in words), initial=clause.start()))
        for index, word in enumerate(words):
            may_tell = word.islower() or (index == 0 and word.istitle() and not words[1].istitle())
            if not (may_tell and _is_strange(word, language)):
                continue
            codes = _languages_told(word, readable)
            is_unknown = not (weights(plain(word)) or language.lexicon.is_listed(word))
            is_short = len(word) <= _SHORT and not _FOREIGN_LETTER.search(word)
            tells_alone = (codes and not is_short) or (is_a_guess and is_unknown)
            if tells_alone and _shows_no_language(words, language):
                yield Passage(*clause.span(), language_of(codes[0] if codes else UNKNOWN))
            elif codes:
                weight, first, last, code = max(_phrase(words, index, c, language) for c in codes)
                if first < last and (
                    weight >= _ENOUGH + _FOR_A_SHORT_WORD * is_short or is_a_guess
                ):
                    yield Passage(starts[first], starts[last + 1] - 1, language_of(code))


def _shows_no_language(words: Sequence[str], language: Language) -> bool:
    """They are very few, and none is a long word of the language that is nobody's name."""
    lexicon = language.lexicon
    return len(words) <= _VERY_FEW and not any(
        len(word) > _SHORT
        and language.code in weights(plain(word))
        and not lexicon.is_listed_name(word)
        for word in words
        if not _is_strange(word, language)
    )


def _may_hide_a_name(words: Sequence[str], language: Language, readable: Collection[str]) -> bool:
    """Of "mvh love" or "tack, love": only words that are also names show the language."""
    lexicon = language.lexicon
    longer = [word for word in words if len(word) > 2]
    known = [word for word in longer if not _is_foreign(word, language, readable)]
    return (
        len(known) < len(longer)
        and any(map(str.islower, known))
        and all(map(lexicon.is_listed_name, known))
    )


def _is_foreign(word: str, language: Language, readable: Collection[str]) -> bool:
    """Unknown in the language, or uncommon in it and an everyday word of one that is not read."""
    lexicon, common = language.lexicon, weights(plain(word))
    if lexicon.usage(word).zipf < 2 and _is_strange(word, language):
        return True
    if language.code in common or (lexicon.is_listed(word) and lexicon.is_proper(word)):  # "oslo"
        return False
    return any(weight >= _EVERYDAY for code, weight in common.items() if code not in readable)


@lru_cache(maxsize=8192)
def _is_strange(word: str, language: Language) -> bool:
    """Rare in the language and in English, no product, and no name that opens a sentence."""
    lexicons = (language.lexicon, english().lexicon)
    if word.lower() in _PRODUCTS or (word.istitle() and language.lexicon.is_listed(word)):
        return False
    return bool(_FOREIGN_LETTER.search(word)) or not any(
        len(word) < 3 or lexicon.usage(word).zipf >= _RARE_ZIPF or lexicon.is_only_a_word(word)
        for lexicon in lexicons
    )


def _languages_told(word: str, readable: Collection[str]) -> list[str]:
    """The unread languages in which the word is much commoner than in the others, best first."""
    common = weights(plain(word))
    read = [weight + _MARGIN for code, weight in common.items() if code in readable]
    least = 0 if _FOREIGN_LETTER.search(word) else max(read, default=0)
    codes = (code for code, weight in common.items() if code not in readable and weight >= least)
    return sorted(codes, key=lambda code: -common[code])


def _phrase(
    words: Sequence[str], index: int, code: str, language: Language
) -> tuple[int, int, int, str]:
    """The evidence for a phrase in the language `code` around a word, and its first and last."""
    first = index - _reach(words[max(0, index - _AROUND) : index][::-1], code, language)
    last = index + _reach(words[index + 1 : index + 1 + _AROUND], code, language)
    telling = (w for i, w in enumerate(words[first : last + 1], first) if w.islower() or i == index)
    return sum(max(0, _leaning(word, code, language)) for word in telling), first, last, code


def _reach(neighbours: Sequence[str], code: str, language: Language) -> int:
    """How many of the words, nearest first, may be part of the phrase or be a name in it."""
    count = 0
    for index, word in enumerate(neighbours):
        leaning = _leaning(word, code, language)
        may_be_name = leaning == 0 or language.lexicon.is_listed_name(word)
        if leaning > 0 or (index == count and may_be_name):
            count = index + 1
        elif index > count:  # one word alone, between two of the phrase, is part of it
            break
    return count + (count == len(neighbours) - 1)


def _leaning(word: str, code: str, language: Language) -> int:
    """By how much the word is commoner in the language `code` than in the passage's."""
    common = weights(plain(word))
    return common.get(code, 0) - (
        0 if _FOREIGN_LETTER.search(word) else common.get(language.code, 0)
    )
