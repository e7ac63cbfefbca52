"""How many ways of saving one table each CSV reader gets right, refuses, or misreads in silence.

    pip install clevercsv duckdb
    python -m benchmarks.operations.table_peers

Each library finds the dialect by itself, and is told only to keep every value as text. Empty rows,
empty columns and spaces around a value are not held against it. The files are invented, and were
written with crowdveil's reader in view.
"""

import tempfile
from collections import Counter
from pathlib import Path

import clevercsv
import duckdb
import pandas as pd

from corpus.tables.table import open_table

TEXTS = ["Refund please, it broke", 'She said "no";\nthen left', "NA", "Where is it?"] * 5
HEAD = "id¦text¶"  # "¦" stands for the separator, and "¶" for the end of a row
BODY = "".join('{:03}¦"{}"¶'.format(n, text.replace('"', '""')) for n, text in enumerate(TEXTS))
BARE = ["fine", '"never again', "it broke", 'the screen is 31"', "thanks"]
COMMAS = ["well, no", "yes, it broke", "hello, anyone"]
FILES = {
    "plain": (HEAD + BODY, TEXTS),
    "a title": ("Tickets for March¶" + HEAD + BODY, TEXTS),
    "padded titles": ("Tickets¦¶Exported¦2024-03-01¶¦¶" + HEAD + BODY, TEXTS),
    "Excel's sep= line": ("sep=¦¶" + HEAD + BODY, TEXTS),
    "empty rows": ("¶" + HEAD + BODY.replace("¶", "¶¦¶¶"), TEXTS),
    "empty columns": ((HEAD + BODY).replace("¶", "¦¦¶"), TEXTS),
    "spaces after separators": ((HEAD + BODY).replace("¦", "¦ "), TEXTS),
    "joined files": ((HEAD + BODY) * 2, TEXTS * 2),
    "a total": (HEAD + BODY + "Total¦¶", TEXTS),
    "one column with commas": ("¶".join(["text", *COMMAS, ""]), COMMAS),
    "two stray quotes": (HEAD + "".join(f"{n}¦{text}¶" for n, text in enumerate(BARE)), BARE),
}


def column(rows: list) -> list[str]:
    """The texts below the first row, which must name them."""
    header, *rest = [[(cell or "").strip() for cell in row] for row in rows if any(row)]
    return [row[header.index("text")] for row in rest]


def by_pandas(path: Path) -> list[str]:
    frame = pd.read_csv(path, sep=None, engine="python", dtype=str, keep_default_na=False)
    return column([list(frame.columns), *frame.fillna("").to_numpy().tolist()])


def by_duckdb(path: Path) -> list[str]:
    table = duckdb.read_csv(str(path), all_varchar=True, header=True)
    return column([table.columns, *table.fetchall()])


READERS = {
    "crowdveil": lambda path: [row.text("text") for row in open_table(path, expect=["text"])],
    "CleverCSV": lambda path: column(clevercsv.read_table(path, encoding="utf-8")),
    "DuckDB": by_duckdb,
    "pandas": by_pandas,
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for reader, read in READERS.items():
            outcomes, misread = Counter(), set()
            for name, (content, texts) in FILES.items():
                for separator in ",;\t|" if "¦" in content else ",":
                    path.write_text(content.replace("¦", separator).replace("¶", "\n"))
                    try:
                        outcome = "right" if read(path) == texts else "misread"
                    except Exception:
                        outcome = "refused"
                    outcomes[outcome] += 1
                    misread |= {name} if outcome == "misread" else set()
            print(reader, dict(outcomes), "misread:", ", ".join(sorted(misread)) or "none")


if __name__ == "__main__":
    main()
