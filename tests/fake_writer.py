"""A writer and a lexicon that load no model, for jobs with `synthetic` or `proxy`.

The fixture `quick_writer` puts them in place of the real ones, in the test's own process.
"""

import re
import zlib
from functools import cache

import numpy as np

from dprewrite.synthetic.words.language import frequencies
from dprewrite.synthetic.words.lexicon import Lexicon

FILLERS = ["today", "again", "now", "here", "soon", "too", "still", "first", "later", "anyway"]
EXTRA_WORDS = ["refund", "repair", "manual", "kettle", "lamp", "desk", "tent", "chair"]


class HashEncoder:
    """Texts are near if they share words."""

    def encode(self, texts):
        texts = list(texts)
        vectors = np.full((len(texts), 512), 1e-4, dtype=np.float32)
        for row, text in enumerate(texts):
            for word in re.findall(r"\w+", text.lower()):
                vectors[row, zlib.crc32(word.encode()) % 512] += len(word) ** 2
                vectors[row, zlib.adler32(word.encode()) % 512] += len(word) ** 2
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@cache
def small_lexicon(language="en", encoded_as=None):
    shares = frequencies(language)
    words = [word for word in shares if word.isalpha()][:600]
    words += [word for word in EXTRA_WORDS if word in shares]
    zipf = {word: float(np.log10(shares[word])) + 9 for word in words}
    return Lexicon(zipf, HashEncoder(), language=language)


class WordWriter:
    """Strings a brief's words together. `calls` keeps all that it was given."""

    kind = "small"

    def __init__(self):
        self.calls = []

    def check(self, task, count):
        pass

    def write(self, task, briefs, generator):
        self.calls.append((task, list(briefs)))
        return [
            " ".join([brief.start, *brief.words, *generator.permutation(FILLERS)[:3]])
            for brief in briefs
        ]
