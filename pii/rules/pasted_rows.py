"""Pasted rows, where a header or a neighbouring card number tells what a cell is."""

import re
from collections.abc import Iterable, Iterator

from pii.languages.language import Language
from pii.rules.fields import IN_WORDS, Headers, is_value
from pii.spans import Span

Cell = tuple[int, int]

_FLAGS = re.VERBOSE | re.IGNORECASE
_DELIMITERS = (r"\t", r"\|", ";", ",", "  +")
_CELL = {
    delimiter: re.compile(rf"""(?:\A|{delimiter})( ?"[^"]{{0,200}}"|(?:(?!{delimiter}).)*+)""")
    for delimiter in _DELIMITERS
}
_RULING = re.compile(r"[\s|:+=-]*")
_PADDING = " \t\r\"'*"
_INSERT = re.compile(
    r"""\( (?P<columns>[^()]{1,2000}+) \) \s{0,9} values
        (?P<rows> (?:[\s,]{0,9} \( [^()]{1,2000}+ \))++ )""",
    _FLAGS,
)
_SQL_CELL = re.compile(r"""(?:'(?:[^']|'')*+'|[^,'])++""")
_LONGEST_VALUE = 120
_EXPIRY_OR_CODE = r"(?P<DATE> (?:0?[1-9]|1[0-2]) [/|-] (?:20)?\d\d ) | (?P<PIN> \d{3,4} )"
_AFTER_CARD = re.compile(
    rf"""["']? (?:[ ]?[,;|/\t][ ]{{0,2}}|[ ]|\r?\n) (?:(?:exp\w{{0,7}}|cv\w{{1,2}})[ :.]{{1,3}})?
         ["']? (?:{_EXPIRY_OR_CODE}) (?![\w%]|[.:-]\d)""",
    _FLAGS,
)
_CARD_CELL = re.compile(
    rf"""(?:^|[,;|\t]) [ "']{{0,3}} (?:{_EXPIRY_OR_CODE})
         (?=[ "']{{0,3}}(?:[,;|\t\r]|$))""",
    _FLAGS | re.MULTILINE,
)
_MONEY = re.compile(r"[ ]?(?:[$€£]|(?:dollar|euro|pound|usd|eur|gbp)s?\b)", _FLAGS)
_LONGEST_ROW = 200


def beside_cards(text: str, spans: Iterable[Span]) -> Iterator[Span]:
    """The security code and the expiry date that follow a card's number, or share its row."""
    for card in (span for span in spans if span.source == "rule:card"):
        start = text.rfind("\n", max(0, card.start - _LONGEST_ROW), card.start)
        end = text.find("\n", card.end, card.end + _LONGEST_ROW)
        fields = [
            *_CARD_CELL.finditer(text, max(start, card.start - _LONGEST_ROW, 0), card.start),
            *_CARD_CELL.finditer(text, card.end, end if end > 0 else card.end + _LONGEST_ROW),
            *_following(text, card.end),
        ]
        for field in fields:
            kind = str(field.lastgroup)
            yield Span(*field.span(kind), kind, 0.8, "rule:row")


def _following(text: str, position: int) -> list[re.Match[str]]:
    fields: list[re.Match[str]] = []
    while len(fields) < 3 and (field := _AFTER_CARD.match(text, position)):
        fields.append(field)
        position = field.end()
    is_an_amount = len(fields) == 1 and fields[0]["PIN"] and _MONEY.match(text, position)
    return [] if is_an_amount else fields


class Rows:
    def __init__(self, language: Language) -> None:
        self._language, self._headers = language, Headers(language.cues)

    def find(self, text: str) -> Iterator[Span]:
        lines = [line for line in re.finditer(".+", text) if not _RULING.fullmatch(line[0])]
        cells = list(self._inserted(text))
        for delimiter in _DELIMITERS:
            if re.search(delimiter, text):
                rows = [_cells(line, delimiter) for line in lines]
                cells += self._typed(text, rows, delimiter in (r"\t", r"\|"))
        for kind, (start, end) in cells:
            if end - start <= _LONGEST_VALUE and is_value(kind, text[start:end]):
                yield Span(start, end, kind, 0.85, "rule:row")

    def _inserted(self, text: str) -> Iterator[tuple[str, Cell]]:
        """The values of SQL's INSERT, by their columns."""
        for insert in _INSERT.finditer(text):
            header = [self._type_of(name.strip(' \r\n`"')) for name in insert["columns"].split(",")]
            for row in re.compile(r"\(([^()]*)\)").finditer(text, *insert.span("rows")):
                cells = (_trimmed(c[0], c.end()) for c in _SQL_CELL.finditer(text, *row.span(1)))
                yield from _under(header, cells)

    def _typed(self, text: str, rows: list[list[Cell]], ruled: bool) -> Iterator[tuple[str, Cell]]:
        """Each cell under a label, or in a ruled table of two columns, beside one."""
        header: list[str | None] = []
        unlabelled: list[Cell] = []  # the row before, if it had no label
        for row in rows:
            cells = [text[start:end] for start, end in row]
            kinds = [self._type_of(cell) for cell in cells] if len(row) > 1 else []
            filled = [index for index, cell in enumerate(cells) if cell]
            labelled = [index for index, kind in enumerate(kinds) if kind]
            # "Name | Status" is a header, and "Name | Ferreira" is a label with its value.
            if ruled and len(filled) == 2 and labelled == filled[:1]:
                kind, value = str(kinds[filled[0]]), cells[filled[1]]
                if not all(map(self._language.lexicon.is_familiar, value.split())):
                    header = []
                    yield kind, row[filled[1]]
                    continue
                if len(row) == len(unlabelled) and not header:  # it may be either
                    yield kind, row[filled[1]]
            unlabelled = [] if labelled else row
            if len(row) != len(header) and _is_ragged_row(text, list(_under(header, row))):
                yield from _under(header, row)
            elif len(row) != len(header):
                header = kinds if labelled and len(filled) > 1 and _is_header(cells) else []
            elif len(labelled) < 2 or not _is_header(cells):
                yield from _under(header, row)
            else:
                header = kinds

    def _type_of(self, cell: str) -> str | None:
        return self._headers.type_of(cell.rpartition(": ")[2])  # "Here it is: name,dob"


def _cells(line: re.Match[str], delimiter: str) -> list[Cell]:
    return [
        _trimmed(cell[1], line.start() + cell.end(1)) for cell in _CELL[delimiter].finditer(line[0])
    ]


def _trimmed(cell: str, end: int) -> Cell:
    start = end - len(cell.lstrip(_PADDING))
    return start, start + len(cell.strip(_PADDING))


def _under(header: list[str | None], row: Iterable[Cell]) -> Iterator[tuple[str, Cell]]:
    return ((kind, cell) for kind, cell in zip(header, row, strict=False) if kind)


def _is_ragged_row(text: str, typed: list[tuple[str, Cell]]) -> bool:
    """A row with too few or too many cells has a number where one belongs. Prose has none."""
    return len(typed) > 1 and any(
        kind not in IN_WORDS and re.fullmatch(r"[\w+(/.-]{0,4}\d[\d ()/.-]*", text[start:end])
        for kind, (start, end) in typed
    )


def _is_header(cells: list[str]) -> bool:
    labels = [cells[0].rpartition(": ")[2], *cells[1:]]
    return all(len(cell.split()) <= 4 and not re.search(r"\d{3}|[?!@]", cell) for cell in labels)
