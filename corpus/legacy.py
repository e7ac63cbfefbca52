"""Judge whether bytes that are not UTF-8 are Windows-1252, and name the encoding if they are not.

Detectors that count letters cannot tell the Latin encodings apart in English text with a few
foreign names, which is where a wrong guess hides a name from PII removal. So those are told apart
by looking the words up in wordfreq's lists, and charset-normalizer names the other scripts.
"""

import re
from collections import Counter
from collections.abc import Collection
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
    "|[À-ÿ]{4}|[ÂÃ][^A-Z]|â€"  # another script, or UTF-8
    "|[\ufffd¤¦¨¯¸ƒˆ˜]"
)
# Windows-1252 is accepted if it has this many words in its favour for each one against.
_MARGIN = 10


def rival(words: Collection[bytes], sample: bytes) -> str | None:
    """None if these words are Windows-1252; else a likelier encoding, or "" if unknown.

    `sample` is running text from the file, since other scripts do not divide into such words.
    """
    good, bad = 0, 0
    better: Counter[str] = Counter()
    for word in words:
        western = word.decode(WESTERN, "replace")
        is_misspelt = bool(_MISSPELT.search(western))
        if not is_misspelt and _is_known(western, _WESTERN_LANGUAGES):
            good += 1
            continue
        found = [
            encoding
            for encoding, languages in _RIVALS.items()
            if (other := word.decode(encoding, "replace")) != western
            and _is_word(other)
            and _is_known(other, languages)
        ]
        better.update(found)
        bad += bool(found) or is_misspelt
    if bad * _MARGIN <= good:
        return None
    if better and 3 * max(better.values()) >= bad:
        return better.most_common(1)[0][0]
    return _other_script(sample)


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

    best = from_bytes(sample, cp_isolation=_OTHER_SCRIPTS).best()
    return best.encoding if best and sum(byte > 127 for byte in sample) > len(sample) / 2 else ""
