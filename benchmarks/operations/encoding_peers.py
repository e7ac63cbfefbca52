"""How many files that are not Unicode are read right, refused, or misread in silence.

    python -m benchmarks.operations.encoding_peers

It sets crowdveil's reader beside one call to chardet, alone and with a least confidence. The files
are generated: English tickets with Faker's names of one country, or lines of a language's common
words, saved in an encoding of that country.
"""

import logging
import random
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import chardet
from faker import Faker
from wordfreq import top_n_list

from corpus.errors import InputError
from corpus.tables.encodings import decode_text
from corpus.tables.guess_encoding import CANDIDATES

ENCODINGS = {
    "cp1252": ["de_DE", "fr_FR", "es_ES", "pt_BR", "sv_SE", "da_DK"],
    "mac-roman": ["de_DE", "fr_FR"],
    "cp1250": ["pl_PL", "cs_CZ", "hu_HU"],
    "iso8859-2": ["pl_PL"],
    "cp850": ["fr_FR"],
    "koi8-r": ["ru_RU"],
    "big5hkscs": ["zh_TW"],
    "cp1251": ["ru_RU"],
    "cp1253": ["el_GR"],
    "cp1254": ["tr_TR"],
    "cp1257": ["lt_LT"],
    "gb18030": ["zh_CN"],
    "cp932": ["ja_JP"],
    "cp949": ["ko_KR"],
}
ROWS = (1, 2, 5, 20, 100)
DRAWS = 3


def files(seed: int = 0) -> Iterator[tuple[str, str]]:
    """Each one's text, and its encoding."""
    draw = random.Random(seed)
    for encoding, locales in ENCODINGS.items():
        for locale in locales:
            (people := Faker(locale)).seed_instance(seed)
            for language in ("en", locale[:2]):
                words = top_n_list(language, 3000)
                for rows in ROWS * DRAWS:
                    lines = (" ".join(draw.choices(words, k=12)) for _ in range(rows))
                    text = "".join(f"{people.name()},{line}\n" for line in lines)
                    if not (text := text.encode(encoding, "ignore").decode(encoding)).isascii():
                        yield f"name,text\n{text}", encoding


def by_chardet(least_confidence: float) -> Callable[[Path], str]:
    def read(path: Path) -> str:
        found = chardet.detect(path.read_bytes(), include_encodings=CANDIDATES, compat_names=False)
        if not found["encoding"] or found["confidence"] < least_confidence:
            raise InputError("unsure")
        return path.read_bytes().decode(found["encoding"], "replace")

    return read


READERS = {"crowdveil": decode_text, "chardet": by_chardet(0), "chardet, 0.2": by_chardet(0.2)}


def outcome(read: Callable[[Path], str], path: Path, text: str) -> str:
    try:
        return "right" if read(path) == text else "misread"
    except InputError:
        return "refused"


def main() -> None:
    counts: dict[str, Counter[str]] = {name: Counter() for name in READERS}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "a.csv"
        for text, encoding in files():
            path.write_bytes(text.encode(encoding))
            for name, read in READERS.items():
                counts[name][outcome(read, path, text)] += 1
    for name, found in counts.items():
        print(f"{name:14}", ", ".join(f"{found[k]} {k}" for k in ("right", "refused", "misread")))


if __name__ == "__main__":
    logging.disable()
    main()
