"""What may be a name where no model reads the language. It errs towards masking.

No guess finds every name, so a passage of more than a few words is masked whole. So is a shorter
one in Chinese, Japanese, Korean or Thai, where no capital and no space sets a name apart.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pii.entity_types import UNREAD
from pii.languages.language import Language, described
from pii.languages.nameless_words import is_nameless
from pii.languages.passages import Passage, count_letters, is_common, is_latin, opens_sentence
from pii.spans import Span
from pii.text.folding import OTHER_SCRIPT, UNSPACED_SCRIPTS

_SCORE = 0.3
_FEW_WORDS = 24  # letters. In fewer, English is too easily taken for another language.
_RUN = re.compile(rf"{OTHER_SCRIPT}(?:[ ·・'\u0900-\u0dff-]{{0,3}}?{OTHER_SCRIPT})*+")
_ONE_SCRIPT = re.compile(rf"{OTHER_SCRIPT}++|(?:(?!{OTHER_SCRIPT})[^\W\d_])++")
_UNMARKED = re.compile(f"[{UNSPACED_SCRIPTS}\uac00-\ud7a3]")
_NAME_LETTER = "[\u30a0-\u30ff\u3400-\u9fff\uac00-\ud7a3]"


def whole_passages(text: str, unread: Sequence[Passage]) -> Iterator[Span]:
    """A record that is partly read may be published, so it keeps no passage in another script.

    A span's source is "script" if only its script calls for it, and otherwise "language".
    """
    is_partly_read = sum(end - start for start, end, _ in unread) < len(text)
    for start, end, _ in unread:
        passage = text[start:end].rstrip()
        if count_letters(passage) >= _FEW_WORDS or (is_partly_read and not is_latin(passage)):
            yield Span(start, start + len(passage), UNREAD, 1.0, "language")
        elif _UNMARKED.search(passage) and not is_nameless(passage):
            yield Span(start, start + len(passage), UNREAD, 1.0, "script")


def guess_names(text: str, language: Language) -> Iterator[Span]:
    """Words with a capital, listed names and uncommon words."""
    for word in _ONE_SCRIPT.finditer(text):
        if _may_be_name(word, language):
            yield Span(*word.span(), "NAME", _SCORE, "capitals")


def _may_be_name(word: re.Match[str], language: Language) -> bool:
    lexicon, written = language.lexicon, word[0]
    if len(written) < 2 or _UNMARKED.match(written):
        return False
    if written.lower() == written.upper():  # a script with no capitals
        return lexicon.is_listed_name(written) or not is_common(written, language)
    if written.islower():
        is_plain = is_common(written, language) or lexicon.is_familiar(written)
        return lexicon.is_name(written) or not is_plain
    if lexicon.is_listed(written) and lexicon.usage(written).capitalised > 0.1:
        return True
    if language.capitalises_nouns or opens_sentence(word):
        if language.code in described():
            return lexicon.is_proper(written)
        return not is_common(written, language)
    return True


def credible(text: str, language: Language, spans: Iterable[Span]) -> Iterator[Span]:
    """Trim what English lists and models found to the words that may be names in this language."""
    lexicon = language.lexicon

    def may_be_name(word: str) -> bool:
        if re.match(OTHER_SCRIPT, word):
            return False
        if language.code in described():
            return lexicon.is_proper(word) and lexicon.is_name(word)
        return not word.islower() or (lexicon.is_listed(word) and not is_common(word, language))

    for span in spans:
        words = _ONE_SCRIPT.finditer(text, span.start, span.end)
        if names := [word for word in words if may_be_name(word[0])]:
            yield replace(span, start=names[0].start(), end=names[-1].end())


def find_other_scripts(text: str) -> Iterator[Span]:
    """Words that a model of Latin letters cannot read. A lone letter such as μ is a symbol."""
    for run in () if text.isascii() else _RUN.finditer(text):
        if len(run[0]) > 1 or re.match(_NAME_LETTER, run[0]):
            yield Span(*run.span(), "NAME", _SCORE, "script")
