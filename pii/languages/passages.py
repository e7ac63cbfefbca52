"""Tell which language each part of a record is in, from that record alone."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

from pii.languages.language import UNKNOWN, Language, described, english, language_of
from pii.text.folding import OTHER_SCRIPT
from pii.text.patterns import CAPITAL, PARTICLE, word_set
from pii.text.phrases import plain
from pii.words import lexicon_sources, product_names
from pii.words.lexicon import cached_lists

# Words that stand alone, and so are no part of an address, a code or a key.
_WORD = re.compile(r"(?<![\w@./=-])[^\W\d_]+(?![\w@/=]|\.\w)")
_OTHER_WORD = re.compile(rf"{OTHER_SCRIPT}(?:{OTHER_SCRIPT}|[\u0900-\u0dff])*+")
_OPENS_SENTENCE = re.compile(r"(?:\A|[.!?:¿¡\"\n|])[ *-]*\Z")
_PARTICLES = re.compile(rf"(?<=\w )(?:{PARTICLE} ){{1,2}}(?={CAPITAL})")
_CAPITALS_ONLY = re.compile(rf"^(?:[^\w\n]|\d|{CAPITAL}[a-zß-ž]++)++$", re.MULTILINE)
_SENTENCE = re.compile(r".*?[.!?] |.+", re.DOTALL)
_NUMBER = re.compile(r" #?\d")
_BRANDS = frozenset(f"{product_names.PRODUCTS} {product_names.NAMESAKES}".split())
_PHRASE = re.compile(r"(?:\b[^\W\d_]{1,30}+ ){3}")
_BY_SCRIPT = {"HIRAGANA": "ja", "KATAKANA": "ja", "HANGUL": "ko", "CJK": "zh", "THAI": "th"}
# Evidence is a ratio of likelihoods, in tenths of a power of ten. English is assumed, and a
# described language is likelier than its neighbours.
_FOR_ENGLISH, _WITH_NO_ENGLISH_WORD, _FOR_DESCRIBED = 25, 10, 20
_FOR_THE_RECORDS_LANGUAGE, _FOR_A_LABEL = 60, 20
_LONGEST_NAME = 3  # words
FEW_WORDS = 24  # letters. In fewer, one language is easily taken for another.


class Passage(NamedTuple):
    start: int
    end: int
    language: Language


@cache
def _common_words() -> dict[str, str]:
    lists = cached_lists("common-words", lexicon_sources.common_words)
    return dict(zip(lists["words"].split("\n"), lists["weights"].split("\n"), strict=True))


@lru_cache(maxsize=8192)
def _parse_weights(line: str) -> dict[str, int]:
    parts = line.split()
    return dict(zip(parts[::2], map(int, parts[1::2]), strict=True))


def weights(word: str) -> dict[str, int]:
    """By how much the word is commoner than a rare one, in each language where it is common."""
    return _parse_weights(_common_words().get(word, ""))


@cache
def _labels() -> dict[str, str]:
    """The language of each label that only it has. A header may be all that shows a row's."""
    labels = {
        (label, code)
        for code, language in described().items()
        for kind, words in language.own_cues.labels.items()
        if code != "en" and kind != "ADDRESS"  # English letters go to a "Strasse" too
        for label in word_set(words)
        if len(label) > 5 and english().lexicon.usage(label).zipf < 2
    }
    counts = Counter(label for label, _ in labels)
    return {label: code for label, code in labels if counts[label] == 1}


@lru_cache(maxsize=4096)
def _script_of(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0].partition("-")[0]


def split_by_language(text: str) -> list[Passage]:
    """Cover the text. A line is in the record's language unless it is plainly in another.

    So is each sentence of an English line.
    """
    passages = _split(text)
    if any(passage.language.code != "en" for passage in passages):
        passages = _split(_without_names(text))  # which takes too long to do for every record
    return passages


def _without_names(text: str) -> str:
    """Neither "los angeles" nor "Juan de la Cruz" makes a text Spanish. Offsets are kept."""
    letters = list(_PARTICLES.sub(lambda found: " " * len(found[0]), text))
    lexicon = english().lexicon
    for line in _CAPITALS_ONLY.finditer(text):  # a signature, or a line of an address
        for word in _WORD.finditer(text, *line.span()):
            if lexicon.is_listed(word[0]):
                letters[word.start() : word.end()] = " " * len(word[0])
    for place, _ in lexicon.find_places(text):
        if " " in (name := text[place.start : place.end]) and "\n" not in name:
            letters[place.start : place.end] = " " * len(name)
    return "".join(letters)


def _split(text: str) -> list[Passage]:
    lines = list(re.finditer(r".*\n|.+", text))
    evidence = [_evidence(line[0]) for line in lines]
    total: Counter[str] = Counter()
    for line, counts in zip(lines, evidence, strict=True):
        total.update(counts if is_latin(line[0]) else ())
    if total and not total["en"] and _likeliest(total) in described():
        total["en"] = _WITH_NO_ENGLISH_WORD
    else:
        total["en"] += _FOR_ENGLISH
    main = _likeliest(total)
    parts, mostly_latin = [], not text.isascii() and is_latin(text)
    for line, counts in zip(lines, evidence, strict=True):
        code = _unless_plainly_another(main, counts)
        if not is_latin(line[0]):
            may_be_a_name = mostly_latin and _scripts(line[0]).total() <= _LONGEST_NAME
            code = code if may_be_a_name else _in_another_script(line[0])
        sentences = list(_SENTENCE.finditer(text, *line.span()))
        if code == "en" and len(sentences) > 1:
            parts += [(_unless_plainly_another(code, _evidence(s[0])), s) for s in sentences]
        else:
            parts.append((code, line))
    passages = []
    for code, group in groupby(parts, key=lambda pair: pair[0]):
        run = [part for _, part in group]
        passages.append(Passage(run[0].start(), run[-1].end(), language_of(code)))
    return passages


def _unless_plainly_another(code: str, evidence: Counter[str]) -> str:
    if max(evidence.values(), default=0) - evidence[code] <= _FOR_THE_RECORDS_LANGUAGE:
        return code
    own = _likeliest(evidence)
    return own if evidence[own] - evidence[code] > _FOR_THE_RECORDS_LANGUAGE else code


def main_language(passages: list[Passage]) -> Language:
    lengths: Counter[Language] = Counter()
    for start, end, language in passages:
        lengths[language] += end - start
    return lengths.most_common(1)[0][0] if lengths else language_of("en")


def _likeliest(evidence: Counter[str]) -> str:
    known = described()
    return max(evidence, key=lambda code: (evidence[code] + _FOR_DESCRIBED * (code in known), code))


def _evidence(line: str) -> Counter[str]:
    sums: dict[str, int] = defaultdict(int)  # a Counter is slower to fill
    for word in dict.fromkeys(_telling_words(line)):
        for code, weight in weights(word).items():
            sums[code] += weight
    evidence = Counter(sums)
    for label in _labels().keys() & map(plain, _WORD.findall(line)):
        evidence[_labels()[label]] += _FOR_A_LABEL
    return evidence


def _telling_words(line: str) -> Iterator[str]:
    """Not those that may be names or codes: "Los Angeles, CA" does not make a text Spanish."""
    is_shouted = line.isupper() and _PHRASE.search(line)
    for word in _WORD.finditer(line):
        written = word[0]
        is_code = written.isupper() and len(written) < 4 and written != "I" and not is_shouted
        may_be_name = written.istitle() and (
            _NUMBER.match(line, word.end()) or not opens_sentence(word)  # "Suite 12" is no French
        )
        if not (is_code or may_be_name or (key := plain(written)) in _BRANDS):
            yield key


def opens_sentence(word: re.Match[str]) -> bool:
    return opens_sentence_at(word.string, word.start())


def opens_sentence_at(text: str, start: int) -> bool:
    return bool(_OPENS_SENTENCE.search(text, max(0, start - 8), start))


def _scripts(text: str) -> Counter[str]:
    """How many words each script has. Where there are no spaces, two letters make a word."""
    scripts: Counter[str] = Counter()
    for word in _WORD.findall(_OTHER_WORD.sub(r" \g<0> ", text)):
        unspaced = [script for script in map(_script_of, word) if script in _BY_SCRIPT]
        scripts.update(unspaced[::2] or [_script_of(word[0])])
    return scripts


def count_letters(text: str) -> int:
    """Those of words, and not of addresses or codes."""
    return sum(map(len, _WORD.findall(text)))


def is_latin(text: str) -> bool:
    """Whether most of the words are in Latin letters."""
    if text.isascii() or not _OTHER_WORD.search(text):
        return True
    return 2 * (scripts := _scripts(text))["LATIN"] >= scripts.total()


def _in_another_script(line: str) -> str:
    scripts = _scripts(line)
    if code := next((code for script, code in _BY_SCRIPT.items() if script in scripts), None):
        return code
    others = _evidence(" ".join(_OTHER_WORD.findall(line)))
    return _likeliest(others) if others else UNKNOWN
