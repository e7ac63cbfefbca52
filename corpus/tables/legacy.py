"""Judge whether bytes that are not UTF-8 are Windows-1252, and name the encoding if they are not.

Detectors that count letters cannot tell the Latin encodings apart in English text with a few
foreign names, which is where a wrong guess hides a name from PII removal. So those are told apart
by looking the words up in wordfreq's lists, and charset-normalizer names the other scripts.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache

WESTERN = "windows-1252"
_WESTERN_LANGUAGES = ("en", "fr", "de", "es", "pt", "it", "nl", "da", "nb", "sv", "fi", "is", "ca")
_CENTRAL_LANGUAGES = ("pl", "cs", "sk", "hu", "ro", "sl", "sh")
_RIVALS = {
    "windows-1250": _CENTRAL_LANGUAGES,
    "mac-roman": _WESTERN_LANGUAGES,
    "windows-1254": ("tr",),
    "windows-1257": ("lt", "lv"),
    "iso-8859-2": _CENTRAL_LANGUAGES,
    "cp850": _WESTERN_LANGUAGES,
}
_OTHER_SCRIPTS = [
    *("cp1251", "koi8_r", "cp1253", "cp1255", "cp1256", "cp874"),
    *("big5", "gb18030", "cp932", "euc_jp", "cp949"),
]
WORD = re.compile(rb"(?<![A-Za-z])[A-Za-z]*[\x80-\xff][A-Za-z\x80-\xff]*")
_LOWER, _UPPER = "a-zß-öø-ÿœšž", "A-ZÀ-ÖØ-ÞŒŠŽŸ"
_MISSPELT = re.compile(
    f"[{_LOWER}][À-ÖØ-ÞŒŠŽŸ]"  # JosŽ
    f"|[{_LOWER}{_UPPER}][^{_LOWER}{_UPPER}’‘“”´–—…·•×°®™«»\xa0\xad][{_LOWER}{_UPPER}]"  # Wa³êsa
    f"|^[£¥ª³¹¼¾][{_LOWER}]{{2}}"  # £ukasz
    "|[À-ÿ]{4}|[ÂÃ][^A-Z]|â€"  # another script, or UTF-8
    "|[\ufffd¤¦¨¯¸ƒˆ˜]"
)
# Windows-1252 is accepted if it has this many words in its favour for each one against.
_MARGIN = 10
# Another reading of an unknown word counts if its trigrams are about e times as common.
_CLEARLY = 1.0
_LEAST_SAMPLE = 12  # bytes outside ASCII; from fewer, the script that is named is often wrong


def rival(words: Collection[bytes], sample: bytes) -> str | None:
    """None if these words are Windows-1252; else a likelier encoding, or "" if unknown.

    `sample` is running text from the file, since other scripts do not divide into such words.
    """
    good: list[bytes] = []
    bad = 0
    better: Counter[str] = Counter()
    for word in words:
        western = word.decode(WESTERN, "replace")
        is_misspelt = bool(_MISSPELT.search(western))
        if not is_misspelt and _is_known(western, _WESTERN_LANGUAGES):
            good.append(word)
            continue
        found = _better_readings(word, western)
        better.update(found)
        bad += bool(found) or is_misspelt
    best, votes = better.most_common(1)[0] if better else (WESTERN, 0)
    if is_named := votes and 3 * votes >= bad:
        # "café" is the same in Windows-1250, and so says nothing against it.
        good = [word for word in good if word.decode(best, "replace") != word.decode(WESTERN)]
    if bad * _MARGIN <= len(good):
        return None
    return best if is_named else _other_script(sample)


def _better_readings(word: bytes, western: str) -> list[str]:
    """The encodings in which this is a known word or, for a rare name, spelt like known ones."""
    others = {
        encoding: other
        for encoding in _RIVALS
        if (other := word.decode(encoding, "replace")) != western and _is_word(other)
    }
    if known := [name for name, other in others.items() if _is_known(other, _RIVALS[name])]:
        return known
    to_beat = _familiarity(western, _WESTERN_LANGUAGES) + _CLEARLY if others else 0
    return [name for name, other in others.items() if _familiarity(other, _RIVALS[name]) > to_beat]


def _familiarity(text: str, languages: tuple[str, ...]) -> float:
    """The mean log count of the word's accented trigrams, in the language where that is highest."""
    trigrams = list(_trigrams(text.casefold()))
    counts = map(_trigram_counts, languages)
    return max(sum(math.log1p(count[t]) for t in trigrams) for count in counts) / (
        len(trigrams) or 1
    )


def _trigrams(word: str) -> Iterator[str]:
    padded = f" {word} "
    return (t for start in range(len(word)) if not (t := padded[start : start + 3]).isascii())


@cache
def _trigram_counts(language: str) -> Counter[str]:
    return Counter(
        t for word in _vocabulary(language) if not word.isascii() for t in _trigrams(word)
    )


def _is_word(text: str) -> bool:
    """Short words are known by chance, and "ItÆs" is no word though "itæs" may be."""
    return len(text) > 3 and text.isalpha() and (text[1:].islower() or text.isupper())


def _is_known(text: str, languages: tuple[str, ...]) -> bool:
    word = text.strip("‘’“”„«»¿¡…–—•®™©\xa0").replace("’", "'").casefold()
    return any(word in _vocabulary(language) for language in languages)


@cache
def _vocabulary(language: str) -> frozenset[str]:
    from wordfreq import iter_wordlist

    return frozenset(iter_wordlist(language, "small"))


def _other_script(sample: bytes) -> str:
    from charset_normalizer import from_bytes

    if sum(byte > 127 for byte in sample) < max(len(sample) / 2, _LEAST_SAMPLE):
        return ""
    best = from_bytes(sample, cp_isolation=_OTHER_SCRIPTS).best()
    return best.encoding if best else ""
