"""What is masked where no model reads the language. Any word there may be a name."""

import re
from collections.abc import Collection, Iterator, Sequence

from pii.entity_types import UNREAD
from pii.languages.nameless_words import find_nameless
from pii.languages.passages import FEW_WORDS, Passage, count_letters, is_latin
from pii.languages.stray_phrases import find_stray_phrases
from pii.spans import Span
from pii.text.folding import OTHER_SCRIPT

WHOLE_PASSAGE = "language"  # the source of a span that leaves nothing of its passage
_SCORE = 0.3
_RUN = re.compile(rf"{OTHER_SCRIPT}(?:[ ·・'\u0900-\u0dff-]{{0,3}}?{OTHER_SCRIPT})*+")
_NAME_LETTER = "[\u30a0-\u30ff\u3400-\u9fff\uac00-\ud7a3]"
_WORDS_OF_A_LINE = re.compile(r"\w(?:.*[\w\u0900-\u0dff])?")  # vowel signs are no letters


def find_unread(
    text: str, passages: Sequence[Passage], readable: Collection[str]
) -> Iterator[tuple[str, list[Span]]]:
    """The code and the spans of each passage or phrase whose language is not `readable`.

    A record that is partly read may be published, so it keeps no passage in another script.
    """
    is_partly_read = any(passage.language.code in readable for passage in passages)
    for start, end, language in passages:
        passage = text[start:end].rstrip()
        if language.code in readable:
            for left, right, stray in find_stray_phrases(passage, language, readable):
                yield stray.code, [Span(start + left, start + right, UNREAD, _SCORE, "phrase")]
        elif count_letters(passage) >= FEW_WORDS or (is_partly_read and not is_latin(passage)):
            yield language.code, [Span(start, start + len(passage), UNREAD, 1.0, WHOLE_PASSAGE)]
        else:
            yield language.code, [span.moved(start) for span in _all_but_the_nameless(passage)]


def _all_but_the_nameless(passage: str) -> Iterator[Span]:
    """Numbers go too, since the word that makes one a PIN cannot be read."""
    position = 0
    for start, end in (*find_nameless(passage), (len(passage), len(passage))):
        for words in _WORDS_OF_A_LINE.finditer(passage, position, start):
            yield Span(*words.span(), UNREAD, _SCORE, "phrase")
        position = end


def find_other_scripts(text: str) -> Iterator[Span]:
    """Words that a model of Latin letters cannot read. A lone letter such as μ is a symbol."""
    for run in () if text.isascii() else _RUN.finditer(text):
        if len(run[0]) > 1 or re.match(_NAME_LETTER, run[0]):
            yield Span(*run.span(), "NAME", _SCORE, "script")
