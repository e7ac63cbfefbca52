"""The text that escapes, entities and tags stand for, and where each character came from."""

import html
import json
import re
from collections.abc import Callable, Iterator
from urllib.parse import unquote

from corpus.tables.cells import clean
from pii.text.views import Edit, View

_MOST_LAYERS = 3  # JSON inside JSON, or "&amp;nbsp;"

# A stretch with no space that has a backslash. It is escaped text only if all of it can be.
_BACKSLASHED = re.compile(r"(?<!\S)[^\s\\]*+\\\S*")
_ESCAPE = re.compile(
    r"""\\(?: u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2} | u[\da-fA-F]{4}
            | (?P<bytes> x[\da-f]{2} (?:\\x[89ab][\da-f]){0,3} )
            | [nrt"'/\\] | (?P<other>.|\Z) )""",
    re.VERBOSE,
)
_PATH_OR_LOGIN = re.compile(r"""\b[A-Za-z]:\\[^\\n]|\A["']?(?:\\\\\w|[A-Z\d]{2,}\\[nrt][a-z])""")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,30});|&nbsp")
_ENCODED_WORD = re.compile(r"(?<!\S)(?=\S*?(?:%[\da-fA-F]{2}|=\w{1,40}\+))\S+")
_PERCENT = re.compile(
    r"""%[0-7][\da-f] | %[cd][\da-f]%[89ab][\da-f] | %e[\da-f](?:%[89ab][\da-f]){2}
      | %f[0-4](?:%[89ab][\da-f]){3} | (?:(?<!\d)|(?<=%20)) (?-i:%[C-F][\dA-F])
      | (?<=\w)\+(?=[\w%])(?![\w.+-]{0,64}(?:@|%40))""",
    re.VERBOSE | re.IGNORECASE,
)
# Of quoted-printable, only what plain text does not hold: a letter's bytes, and a cut in a word.
_PRINTABLE = re.compile(
    r"=[CD][\dA-F]=[89AB][\dA-F] | =E[\dA-F](?:=[89AB][\dA-F]){2} | (?<=[\w.@-])=\r?\n(?=[\w.@-])",
    re.VERBOSE,
)
_LINK = re.compile(r"://|www\.|\w\.[a-z]{2,24}/|\w/\w{1,60}\+", re.IGNORECASE)

_INLINE = "a abbr b big cite code del em font i ins mark s small span strong sub sup tt u wbr o:p"
_BLOCKS = """article aside blockquote body br button caption center dd div dl dt footer form h1 h2
    h3 h4 h5 h6 head header hr html img input label li link main meta nav ol option p pre section
    select table tbody textarea tfoot thead tr ul"""
_STANDS_FOR = dict.fromkeys(_INLINE.split(), "") | dict.fromkeys(_BLOCKS.split(), "\n")
_CELLS = ("td", "th")
_VALUE = r""" "[^"<>]*+" | '[^'<>]*+' | [^\s"'<>]++ """
_TAG = re.compile(
    rf"""<(?P<closing>/?) (?P<name>[a-z][a-z\d:]{{0,10}}+)
         (?:\s++(?:[\w:-]++\s*+=\s*+(?:{_VALUE})|checked|disabled|hidden|required|selected))*+
         \s*+/?> (?P<space>\s*+(?=</?t[dhr]\b))?""",
    re.VERBOSE | re.IGNORECASE,
)
_ATTRIBUTE = re.compile(rf"(?P<name>[\w:-]++) \s*+=\s*+ (?P<value>{_VALUE})", re.VERBOSE)
# How a thing looks says nothing of a person.
_LAYOUT = re.compile(
    r"class|(?:bg)?color|width|height|v?align|face|size|border|cell\w+|(?:col|row)span|dir|lang"
    r"|target|rel|type|style",
    re.IGNORECASE,
)
_BETWEEN_MEMBERS = re.compile(r"""(?<![\s\]}])[\s\]}]*+[,{][\s\[{]*+(?="[^"\n]{1,60}" ?:)""")


def decode(text: str) -> View:
    """Undo backslash escapes, HTML's tags and entities, percent-encoding and quoted-printable."""
    view = View(text)
    layers: tuple[tuple[str, Callable[[str], Iterator[Edit]]], ...] = (
        ('"', _members),
        ("\\", _escapes),
        ("<", _tags),
        ("&", _entities),
        ("%=", _percents),
        ("=", _quoted_printable),
    )
    for _ in range(_MOST_LAYERS):
        before = view
        for triggers, find_edits in layers:
            if any(trigger in view.text for trigger in triggers):
                view = view.edited(find_edits(view.text))
        if view is before:
            break
    return view


def _members(text: str) -> Iterator[Edit]:
    """Each member of a JSON object gets a line of its own."""
    for gap in _BETWEEN_MEMBERS.finditer(text):
        yield Edit(*gap.span(), "\n", is_markup=True)


def _escapes(text: str) -> Iterator[Edit]:
    for word in _BACKSLASHED.finditer(text):
        escapes = list(_ESCAPE.finditer(text, *word.span()))
        if _PATH_OR_LOGIN.search(word[0]) or any(e["other"] is not None for e in escapes):
            continue
        for escape in escapes:
            if escape["bytes"]:
                character = _from_bytes(escape[0].replace("\\x", ""))
            else:
                character = "'" if escape[0] == "\\'" else json.loads(f'"{escape[0]}"')
            yield Edit(*escape.span(), clean(character))


def _from_bytes(digits: str) -> str:
    """UTF-8, or else the Latin-1 of older systems."""
    try:
        return bytes.fromhex(digits).decode()
    except UnicodeDecodeError:
        return bytes.fromhex(digits).decode("latin-1")


def _entities(text: str) -> Iterator[Edit]:
    for entity in _ENTITY.finditer(text):
        if len(character := html.unescape(entity[0])) == 1:
            yield Edit(*entity.span(), character)


def _percents(text: str) -> Iterator[Edit]:
    for word in _ENCODED_WORD.finditer(text):
        is_link, is_query = _LINK.search(word[0]), re.search(r"[?&]\w{1,40}=", word[0])
        for code in _PERCENT.finditer(text, *word.span()):
            if code[0] != "+":
                character = clean(_from_bytes(code[0].replace("%", "")))
                ends_link = character.isspace() or character in '<>"'
                yield Edit(*code.span(), "_" if is_link and ends_link else character)
            elif is_query and not is_link:
                yield Edit(*code.span(), " ")


def _quoted_printable(text: str) -> Iterator[Edit]:
    for code in _PRINTABLE.finditer(text):
        yield Edit(*code.span(), clean(unquote(code[0].strip().rstrip("=").replace("=", "%"))))


def _tags(text: str) -> Iterator[Edit]:
    """HTML's tags become the breaks that they show as. Attributes move to lines at the end.

    Other tags stay, since one such as <AccountNumber> says what it holds.
    """
    attributes: list[re.Match[str]] = []
    for tag in _TAG.finditer(text):
        name = tag["name"].lower()
        if name in _CELLS:
            yield Edit(*tag.span(), "\t" * (not tag["closing"]), is_markup=True)
        elif name in _STANDS_FOR:
            yield Edit(*tag.span(), _STANDS_FOR[name], is_markup=True)
        else:
            continue
        attributes += _ATTRIBUTE.finditer(text, *tag.span())
    for attribute in attributes:
        is_style = attribute["name"].lower() == "style"
        if not _LAYOUT.fullmatch(attribute["name"]) or (is_style and "url" in attribute["value"]):
            start, end = attribute.span("value")
            quoted = text[start] in "\"'"
            yield Edit(len(text), len(text), f"\n\n{attribute['name']}: ", is_markup=True)
            yield Edit(len(text), len(text), copies=range(start + quoted, end - quoted))
