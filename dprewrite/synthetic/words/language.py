"""Which language some texts are in, by public lists of word frequencies."""

import math
from collections import Counter
from collections.abc import Iterable
from functools import cache, partial

from corpus.errors import InputError
from dprewrite.label_topics_and_rest import TaskWording, prose
from dprewrite.synthetic.words.tokens import tokens

ENGLISH = "en"
PLAINLY = 0.8  # texts with this share of their words in a language's list are in that language
UNLISTED = 1e-7  # the frequency taken for any other word
SHORT = 20  # in words
EVERYDAY = 1e-4  # the frequency of an everyday word
CLEARLY = 10  # in log-odds. One word, such as "urgent", is often a little likelier in French


@cache
def languages() -> list[str]:
    from wordfreq import available_languages

    return sorted(available_languages("small"))


@cache
def frequencies(language: str) -> dict[str, float]:
    """The words that a language uses once in a million or more, with their shares of its text."""
    from wordfreq import get_frequency_dict

    if language not in languages():
        raise InputError(f"language must be one of {', '.join(languages())}; got {language!r}.")
    return get_frequency_dict(language, wordlist="small")


def language_of(texts: Iterable[str], *, assumed: str = ENGLISH) -> str:
    """The language under which the words are likeliest; `assumed` unless another does better."""
    words = _counted(texts)
    known = sum(count for word, count in words.items() if word in frequencies(assumed))
    if known >= PLAINLY * words.total():
        return assumed
    return max([assumed, *languages()], key=partial(_likelihood, words))


def language_of_task(task: TaskWording) -> str:
    """A short question needs a closer look, since "Was ist das Problem?" has only English words."""
    words = _counted([prose(task)])
    if (language := language_of([prose(task)])) != ENGLISH or words.total() > SHORT:
        return language
    if (english := _likelihood(words, ENGLISH)) >= words.total() * math.log(EVERYDAY):
        return ENGLISH  # without loading every language's list, which takes 200 MB
    best = max(languages(), key=partial(_likelihood, words))
    return best if _likelihood(words, best) - english > CLEARLY else ENGLISH


def _counted(texts: Iterable[str]) -> Counter[str]:
    return Counter(word for text in texts for word in tokens(text) if word.isalpha())


def _likelihood(words: Counter[str], language: str) -> float:
    shares = frequencies(language)
    return sum(count * math.log(shares.get(word, UNLISTED)) for word, count in words.items())
