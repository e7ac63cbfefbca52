"""Texts to words and back, by fixed rules that see one text at a time."""

import re
import unicodedata
from collections.abc import Container, Iterator, Sequence

# No token looks like any of these three.
START, END, GAP = "<s>", "</s>", "<gap>"
LONGEST_WORD = 30

Sentence = tuple[str, ...]

# Chinese, Japanese and Thai are written without spaces, so there a character is a token.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
# Combining marks, and the Indic scripts, whose vowel signs \w does not match.
_LETTER = rf"(?:(?![{_UNSPACED}])[\w\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"
_TOKEN = re.compile(
    rf"""(?P<placeholder><[A-Z][A-Z0-9_]*>)
    |(?P<word>[{_UNSPACED}]|{_LETTER}+(?:(?:['-]|(?<=\d)[.:,/](?=\d)){_LETTER}+)*|[,&%$€£])
    |(?P<stop>[.!?;。।\n])""",
    re.VERBOSE,
)
_ABBREVIATIONS = frozenset({"dr", "mr", "mrs", "ms", "st", "vs"})
_NO_SPACE = re.compile(rf" (?=[,%])|(?<=[$€£]) |(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])")


def split_sentences(text: str) -> list[Sentence]:
    """Lower-case words, by sentence. Placeholders such as <PERSON> are kept as words."""
    sentences: list[list[str]] = [[]]
    for match in _TOKEN.finditer(unicodedata.normalize("NFKC", text).replace("’", "'")):
        token, words = match.group(), sentences[-1]
        if match.lastgroup != "stop":
            words.append(token.lower() if match.lastgroup == "word" else token)
        elif words and not (token == "." and _is_abbreviation(words[-1])):
            sentences.append([])
    return [tuple(words) for words in sentences if words]


def is_unspaced(token: str) -> bool:
    return re.match(f"[{_UNSPACED}]", token) is not None


def _is_abbreviation(word: str) -> bool:
    return word in _ABBREVIATIONS or (len(word) == 1 and word.isascii() and word.isalpha())


def ngrams(sentence: Sentence, order: int, vocabulary: Container[str]) -> Iterator[Sentence]:
    """The sentence's n-grams, with its ends marked and each run of unknown words as one GAP."""
    tokens = [START]
    for word in sentence:
        if word in vocabulary:
            tokens.append(word)
        elif tokens[-1] != GAP:
            tokens.append(GAP)
    tokens.append(END)
    return zip(*(tokens[offset:] for offset in range(order)), strict=False)


def render(words: Sequence[str]) -> str:
    """Words as a person would write them."""
    text = " ".join("…" if word == GAP else word for word in words)
    text = re.sub(r"\bi(?=$|[ '])", "I", _NO_SPACE.sub("", text))
    return text[:1].upper() + text[1:]
