import re
from pathlib import Path

from corpus.tables.table import open_table


def rows(name):
    return [dict(row.cells) for row in open_table(Path(name))]


def check_masks(redactor, case):
    """The letters and digits in ⟦ ⟧ are masked, those in « » may be, and no others are."""
    text = re.sub("[⟦⟧«»]", "", case)
    [result] = redactor.redact([text])
    masked = {i for span in result.spans for i in range(span.start, span.end)}
    found = ["█" if i in masked and c.isalnum() else c for i, c in enumerate(text)]
    expected = []
    for piece in re.split("(⟦.*?⟧|«.*?»)", case, flags=re.DOTALL):
        if piece.startswith("«"):
            expected += found[len(expected) : len(expected) + len(piece) - 2]
        elif piece.startswith("⟦"):
            expected += ["█" if c.isalnum() else c for c in piece[1:-1]]
        else:
            expected += piece
    assert "".join(found) == "".join(expected)
    return result
