"""What public word lists say of a word: whether it is ordinary, a name or a place."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, lru_cache, partial
from importlib.metadata import version
from itertools import zip_longest
from typing import Any, NamedTuple

from corpus.cache_folder import cache_dir
from corpus.safe_writing import write_text
from pii.spans import Span
from pii.text.phrases import Phrases, plain
from pii.words import lexicon_sources

FORMAT = 5
# Keeps "O'Neill" and "don't" whole, and leaves off the "'s" and "'ll" that follow a name.
WORD = re.compile(r"[^\W\d_]+(?:'(?!(?:s|d|m|ll|re|ve)\b)[^\W\d_]+)?", re.IGNORECASE)
_CAMEL_PART = re.compile(r".[^A-Z]*")
_TERM = re.compile(
    r"""\w{3} (?: plasty | tomy | scopy | graphy | aemia | sarcoma | carcinoma | bacter | coccus
                | cillin | mycin | azole | statin | sartan | opril | olol | dipine | [iu]mab )\Z""",
    re.VERBOSE,
)
_LARGE_CITY = 100_000


class WordUsage(NamedTuple):
    zipf: float  # log10 of uses per billion words: 3 is rare, 6 is everywhere
    capitalised: float  # the share of those uses that have a capital


_UNKNOWN = WordUsage(0.0, 1.0)


class NameLexicon:
    def __init__(self, lists: dict[str, Any]) -> None:
        self._words: dict[str, WordUsage] = {}
        for zipf, capitalised, words in lists["words"]:
            self._words.update(dict.fromkeys(words.split(), WordUsage(zipf, capitalised)))
        self._nouns = frozenset(lists["nouns"])
        self._dictionary = self._nouns.union(lists["other_words"])
        self._given_names = frozenset(lists["given_names"])
        self._names = self._given_names.union(lists["surnames"])
        self._populations: dict[str, int] = lists["places"]
        self._places = Phrases(self._populations)
        self.usage = lru_cache(maxsize=8192)(self._usage)

    def _usage(self, word: str) -> WordUsage:
        key = plain(word)
        if key.endswith("n't"):
            return WordUsage(5.0, 0.0)
        if key not in self._words and len(parts := _CAMEL_PART.findall(word)) > 1:
            usages = [self._words.get(part.lower(), _UNKNOWN) for part in parts]
            if all(zipf >= 3.5 and capitalised < 0.3 for zipf, capitalised in usages):
                return WordUsage(3.5, 0.0)  # "AccountNumber"
        return self._words.get(key, _UNKNOWN)

    def is_familiar(self, word: str) -> bool:
        return self.usage(word).zipf >= 2.5 and not self.is_name(word)

    def is_only_a_noun(self, word: str) -> bool:
        return plain(word) in self._nouns and self.usage(word).zipf < 5

    def is_nationality(self, word: str) -> bool:
        """Such as "Canadian". A rarer adjective, such as "Dorian", may be a name."""
        if not (key := plain(word)).endswith(("ian", "can", "ish", "ese")) or self.is_listed(key):
            return False
        return key in self._dictionary and key not in self._nouns and self.usage(key).zipf >= 4

    def is_inflected(self, word: str) -> bool:
        """Such as "events" or "investigating", in lower case and not known as a name."""
        if not (len(word) > 5 and word.endswith(("s", "ing", "ed")) and word.islower()):
            return False
        return self.usage(word).zipf >= 2 and not (self.is_proper(word) or self.is_listed(word))

    def is_listed_name(self, word: str) -> bool:
        return plain(word) in self._names

    def is_given_name(self, word: str) -> bool:
        return plain(word) in self._given_names and self.usage(word).capitalised >= 0.1

    def is_only_a_word(self, word: str) -> bool:
        """In the dictionary or made like a medical term, and not known as a name or a place."""
        key, (zipf, capitalised) = plain(word), self.usage(word)
        is_word = not self._dictionary.isdisjoint((key, key.removesuffix("s")))
        is_known_proper = zipf >= 2 and capitalised >= 0.5
        return (is_word or bool(_TERM.search(key))) and not (is_known_proper or self.is_listed(key))

    def is_only_a_name(self, word: str) -> bool:
        return plain(word) in self._names and plain(word) not in self._populations

    def is_listed(self, word: str) -> bool:
        return plain(word) in self._names or plain(word) in self._populations

    def is_proper(self, word: str) -> bool:
        """Usually capitalised, and not just for opening sentences as "thanks" is; or unknown."""
        zipf, capitalised = self.usage(word)
        return capitalised >= 0.5 and (zipf < 4.5 or (capitalised >= 0.8 and zipf < 5.3))

    def is_name(self, word: str) -> bool:
        """Would be read as a name wherever one may stand."""
        usage = self.usage(word)
        if word.islower():
            return self.is_listed_name(word) and self.is_proper(word)
        is_acronym = word.isupper() and len(word) <= 4
        return (usage.zipf < 2.5 and not is_acronym) or (
            self.is_listed_name(word) and usage.capitalised >= 0.3
        )

    def could_be_entity(self, word: str) -> bool:
        """Whether the word is worth a model's time."""
        zipf, capitalised = self.usage(word)
        if len(word) == 1 or (len(word) == 2 and (word.islower() or not self.is_proper(word))):
            return False
        if self.is_proper(word) or zipf < 2:
            return True
        if word.islower():
            return plain(word) in self._given_names and capitalised >= 0.25
        if self.is_listed(word):
            return capitalised >= 0.1 and zipf < 5.2
        return capitalised >= 0.3 and zipf < 4.2

    def find_places(self, text: str) -> Iterator[tuple[Span, bool]]:
        """Each listed place, and whether it is beyond doubt."""
        for start, end, key in self._places.find(text):
            written = text[start:end]
            large = self._populations[key] >= _LARGE_CITY
            if " " in key:
                sure = large or written.istitle() or any(map(self.is_proper, key.split()))
            else:
                capitalised = self.usage(key).capitalised
                sure = large and len(key) > 3 and capitalised >= 0.7 and key not in self._names
            if sure or " " in key:
                yield Span(start, end, "LOCATION", 0.8, "gazetteer"), sure

    def find_sure(self, text: str) -> Iterator[Span]:
        """The places and names that are hardly ever anything else."""
        yield from (span for span, sure in self.find_places(text) if sure)
        words = list(WORD.finditer(text))
        for word, following in zip_longest(words, words[1:]):
            key = plain(word[0])
            if key not in self._given_names or not self.is_proper(key):
                continue
            zipf, capitalised = self.usage(key)
            if following and text[word.end() : following.start()] == " ":
                surname = following[0]
                if capitalised >= 0.75 and self.is_name(surname) and self.is_proper(surname):
                    yield Span(word.start(), following.end(), "NAME", 0.7, "gazetteer")
                    continue
            if (
                capitalised >= 0.85
                and zipf >= 2.5
                and len(key) > 3
                and key not in self._populations
            ):
                yield Span(word.start(), word.end(), "NAME", 0.55, "gazetteer")


def cached_lists(name: str, build: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    """Built once from the installed packages, then read from the cache."""
    sources = " ".join(map(version, lexicon_sources.PACKAGES))
    digest = hashlib.sha256(sources.encode()).hexdigest()[:12]
    path = cache_dir("pii") / f"{name}-{FORMAT}-{digest}.json"
    with suppress(FileNotFoundError, ValueError):
        return json.loads(path.read_bytes())
    lists = build()
    write_text(path, json.dumps(lists, separators=(",", ":")))
    return lists


@cache
def load_lexicon(code: str, locale: str) -> NameLexicon:
    """The lexicon of the language with this code, and this locale of Faker's."""
    names = cached_lists("names", lexicon_sources.names_and_places)
    if code == "en":
        return NameLexicon(names | cached_lists("words-en", lexicon_sources.english_words))
    build = partial(
        lexicon_sources.other_words, code, locale, names, load_lexicon("en", "en_US").usage
    )
    return NameLexicon(names | cached_lists(f"words-{code}", build))
