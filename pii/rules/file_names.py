"""Names in the names of documents and folders, and in hashtags: "Okoro_Tamsin_payslip.pdf"."""

import re
from collections.abc import Iterator

from pii.spans import Span
from pii.text.patterns import any_of, word_set
from pii.words.lexicon import NameLexicon

_ENDING = any_of(
    """pdf docx? odt rtf txt pages xlsx? ods csv pptx? jpe?g png gif heic tiff? dcm mp3 mp4 m4a wav
    mov zip eml msg vcf"""
)
_PATH = re.compile(rf"(?<![\w./\\+-]) [\w./\\+-]{{3,300}} (?=\.{_ENDING}\b)", re.VERBOSE | re.I)
_PART = re.compile(r"[^\W\d_a-zß-ÿ]?[a-zß-ž]++|[^\W\d_a-zß-ž]+(?![a-zß-ž])")
_HASHTAG = re.compile(r"(?<![\w&])#[ ]?(\w{6,100}+)")
_PAPERS = word_set(
    """cv resume passport payslip paystub licence license contract application letter photo
    headshot signature id visa transcript certificate referral discharge results consent"""
)


def find_in_file_names(text: str, lexicon: NameLexicon) -> Iterator[Span]:
    """The model sees a file's name as one long word, so the lists of names decide."""
    for path in _PATH.finditer(text):
        parts = list(_PART.finditer(text, *path.span()))
        words = [part[0].lower() for part in parts]
        is_personal = not _PAPERS.isdisjoint(words)
        for index, word in enumerate(words):
            if len(word) < 3 or word in _PAPERS:
                continue
            beside = words[max(0, index - 1) : index] + words[index + 1 : index + 2]
            is_rare = lexicon.usage(word).zipf < 2 and not lexicon.is_only_a_word(word)
            is_listed = lexicon.is_listed_name(word) and lexicon.usage(word).zipf < 5.8
            if (
                lexicon.is_name(word)
                or (is_rare and (is_personal or any(map(lexicon.is_given_name, beside))))
                or (
                    is_listed and any(_pairs(word, other, is_personal, lexicon) for other in beside)
                )
            ):
                yield Span(*parts[index].span(), "NAME", 0.6, "gazetteer")


def find_in_hashtags(text: str, lexicon: NameLexicon) -> Iterator[Span]:
    """The models read "#PrayForTamsin" as one word too. It goes whole if a part is a name."""
    for tag in _HASHTAG.finditer(text):
        parts = [part.lower() for part in _PART.findall(tag[1])]
        names = (p for p in parts if len(p) > 3 and lexicon.is_listed(p) and lexicon.is_proper(p))
        if len(parts) > 1 and any(names):
            yield Span(*tag.span(1), "NAME", 0.6, "gazetteer")


def _pairs(word: str, other: str, is_personal: bool, lexicon: NameLexicon) -> bool:
    """Names that are also words, as in "hope-baker-cv", need a sign of being a person's."""
    has_given_name = lexicon.is_given_name(word) or lexicon.is_given_name(other)
    return lexicon.is_name(other) or (
        lexicon.is_listed_name(other) and other not in _PAPERS and (is_personal or has_given_name)
    )
