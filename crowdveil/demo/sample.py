"""The bundled sample: synthetic support messages with invented personal details."""

import random
import re
import tomllib
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

from corpus import write_rows

QUESTION = "Which team should answer this message?"
SIZES = {"private": 200, "public": 500, "reader": 600}
SHARES = {"refund": 0.4, "repair": 0.3, "delivery": 0.2, "account": 0.1}


def sample_task() -> dict[str, Any]:
    return {"question": QUESTION, "labels": [*SHARES], "descriptions": _phrases()["descriptions"]}


def write_sample(folder: Path) -> None:
    """Write private.csv, public.csv, and reader.csv for the simulated workers to learn from.

    The public texts have no contact details, and lack a quarter of the ways to ask.
    """
    phrases = _phrases()
    public = phrases | {
        "closings": [c for c in phrases["closings"] if not re.search("phone|email", c)]
    }
    public["requests"] = {
        label: ways[: len(ways) * 3 // 4] for label, ways in phrases["requests"].items()
    }
    rng, seen = random.Random(0), set()
    for name, size in SIZES.items():
        rows: list[dict[str, str]] = []
        for text, label in _messages(public if name == "public" else phrases, rng):
            if text not in seen:
                seen.add(text)
                rows.append({"id": f"synthetic-{len(seen):04}", "text": text, "label": label})
            if len(rows) == size:
                break
        columns = ["text"] if name == "public" else ["id", "text", "label"]
        write_rows(folder / f"{name}.csv", columns, ({c: row[c] for c in columns} for row in rows))


def _phrases() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("phrases.toml").read_text("utf-8"))


def _messages(phrases: dict[str, Any], rng: random.Random) -> Iterator[tuple[str, str]]:
    while True:
        (label,) = rng.choices([*SHARES], [*SHARES.values()])
        requests = phrases["requests"][label]
        parts = map(
            rng.choice, (phrases["openings"], phrases["faults"], requests, phrases["closings"])
        )
        yield " ".join(filter(None, parts)).format(**_details(phrases["details"], rng)), label


def _details(choices: dict[str, list[str]], rng: random.Random) -> dict[str, str]:
    drawn = {kind: rng.choice(values) for kind, values in choices.items()}
    return drawn | {
        "name": f"{drawn['first']} {drawn['last']}",
        "email": f"{drawn['first']}.{drawn['last']}@example.org".lower(),
        "phone": f"(202) 555-01{rng.randrange(100):02}",
        "date": f"{rng.randint(1, 28)} {drawn['month']}",
        "time": f"{rng.randint(1, 6)} pm",
        "order": str(rng.randrange(100_000, 1_000_000)),
    }
