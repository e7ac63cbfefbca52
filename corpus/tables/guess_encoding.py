"""Ask chardet for the encoding of a file that is not UTF-8, and judge whether to believe it.

A garbled name would slip past PII removal, so an unsure guess must stop the reading. Of the 608
files of `benchmarks.operations.encoding_peers`, chardet alone misreads 116, or 76 if it must be
as confident as here. With these rules 1 is misread, and 149 need their encoding named.
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from corpus.errors import InputError

# What Windows, DOS and macOS save. Choosing among all that it knows, chardet errs more often.
CANDIDATES = (
    *("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be", "mac-roman"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("big5hkscs", "gb18030", "cp932", "euc_jis_2004", "cp949", "cp850", "iso8859-2", "koi8-r"),
)
_LEAST_CONFIDENCE = 0.2
_LEAD = 1.5  # a sure guess has so many times the confidence of any rival
_WORD = re.compile(r"[^\s!-@\[-`{-~’“”„«»£€…–—°•®™©\xa0]+")
_LANGUAGES = dict.fromkeys(("cp1252", "mac-roman"), "en fr de es pt it nl da sv fi")
_LANGUAGES |= {"cp1250": "pl cs sk hu sl sh", "cp1254": "tr", "cp1257": "lt lv"}


def ranked_encodings(sample: bytes, path: Path) -> list[tuple[str, float]]:
    """The possible encodings with chardet's confidence in each, the likeliest first."""
    import chardet

    options: Any = {"include_encodings": CANDIDATES, "compat_names": False}
    found = chardet.detect_all(sample, ignore_threshold=True, **options)
    if found[0]["encoding"] is None:
        raise InputError(
            f"{path} is not text, but {found[0]['mime_type']}. "
            "Unpack it, correct its extension, or save it as CSV."
        )
    return [(str(each["encoding"]), each["confidence"]) for each in found]


def guess_encoding(passages: Iterable[bytes], path: Path) -> tuple[str, bool]:
    """The likeliest encoding of these passages, and whether it is sure.

    Encodings that give the same text are no rivals. Windows-1252 is the commonest by far, so it
    need only be unbeaten, or give known words where the best gives others. Another needs a clear
    lead, or to give nothing but known words.
    """
    sample = b"\n".join(map(_around_accents, passages))
    ranked = ranked_encodings(sample, path)
    texts = {name: sample.decode(name, "replace") for name, _ in ranked}
    (best, confidence), western = ranked[0], texts.get("cp1252", "")
    rival = next((own for name, own in ranked if texts[name] != texts[best]), 0)
    leads = confidence >= _LEAD * rival
    if any(texts[name] == western for name, own in ranked if own == confidence):
        # Turkish and Baltic letters pass for Icelandic ones.
        return "cp1252", leads or set(western).isdisjoint("ÞþÐð")
    words, western_words = set(_WORD.findall(texts[best])), set(_WORD.findall(western))
    if _share_known(western_words - words, "cp1252") >= 0.5:  # as "Muñoz" is, beside "Muńoz"
        return "cp1252", True
    return best, (leads and confidence >= _LEAST_CONFIDENCE) or _share_known(words, best) == 1


def _share_known(words: set[str], encoding: str) -> float:
    """Of the accented words, in the encoding's languages. A short one could be known by chance."""
    from wordfreq import word_frequency

    codes = _LANGUAGES.get(encoding, "").split()
    known = [
        word.isalpha() and any(word_frequency(word, code, "small") for code in codes)
        for word in words
        if len(word) > 3 and not word.isascii()
    ]
    return sum(known) / max(len(known), 1)


def _around_accents(passage: bytes) -> bytes:
    """Whole lines of English would drown the few names that tell one encoding from another."""
    words = passage.split()
    near = (b"".join(words[max(n - 3, 0) : n + 4]) for n in range(len(words)))
    return b" ".join(word for word, span in zip(words, near, strict=True) if not span.isascii())
