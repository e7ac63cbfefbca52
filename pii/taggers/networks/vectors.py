"""Static word vectors, in the text format of GloVe, word2vec and fastText."""

from pathlib import Path

import numpy as np

from corpus.errors import InputError
from corpus.tables.encodings import detect_encoding, numbered_lines
from pii.taggers.units import plain

MOST_WORDS = 100_000


def read_vectors(path: Path) -> tuple[list[str], np.ndarray]:
    """The first words, which such files sort by frequency, with vectors scaled to unit variance."""
    vectors: dict[str, np.ndarray] = {}
    width = 0
    for number, line in numbered_lines(path, detect_encoding(path)):
        cells = line.rstrip().split(" ")
        if not line.strip() or (number == 1 and len(cells) == 2 and "".join(cells).isdigit()):
            continue
        width = width or len(cells) - 1
        try:
            vector = np.array(cells[1:][-width:], dtype=np.float32)
        except ValueError:
            vector = np.empty(0, dtype=np.float32)
        if not 0 < len(vector) == width or not np.isfinite(vector).all():
            raise InputError(
                f"{path}, row {number}: expected a word and as many numbers as on the first row, "
                "with spaces between. Use a vectors file in text form, not a binary one."
            )
        vectors.setdefault(plain(" ".join(cells[:-width])), vector)
        if len(vectors) == MOST_WORDS:
            break
    if not vectors:
        raise InputError(f"{path} holds no vectors. Put a word and its numbers on each line.")
    table = np.stack(list(vectors.values()))
    return list(vectors), table / (table.std() or 1)
