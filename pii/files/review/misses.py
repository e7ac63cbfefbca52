"""What was left in a text, and deserves a second look."""

import re
from collections.abc import Sequence

from pii.languages.language import Language
from pii.languages.passages import opens_sentence
from pii.rules.false_positives import without_lookalikes
from pii.spans import Span, coverage, unite
from pii.text.folding import readable
from pii.words.lexicon import WORD

_CODE = re.compile(r"(?<![\w$€£.,])(?:\w{0,40}\d{4}\w{0,40}+(?![.,]\d)|[\w.]{1,64}@[\w.]{0,64}\w)")


def likely_misses(text: str, replaced: Sequence[Span], language: Language) -> list[Span]:
    """Words that may be names, long numbers and what has an @, as spans with no type."""
    view, lexicon = readable(text), language.lexicon
    found = [Span(*code.span(), "", source="rule:code") for code in _CODE.finditer(view.text)]
    for word in WORD.finditer(view.text):
        written = word[0]
        if written.istitle():
            is_listed = lexicon.is_listed(written) and not opens_sentence(word)
            doubtful = is_listed or lexicon.is_proper(written)
        else:
            doubtful = lexicon.is_listed(written) and lexicon.is_proper(written)
        if doubtful and len(written) > 2:
            found.append(Span(*word.span(), "", source="capitals"))
    found = without_lookalikes(view.text, found, language)
    taken = coverage(len(text), replaced)
    pieces = (piece for span in found for piece in view.restore(span))
    return unite(piece for piece in pieces if not any(taken[piece.start : piece.end]))
