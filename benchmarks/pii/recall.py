"""Recall and precision of a detector by set, and its recall by the kind of identifier.

    python -m benchmarks.pii.recall [DATA] [--detector default] [--sets leaks_languages] [--lower]

A detector is a preset, `presidio`, or a token-classification model's name on the hub. Such a model
runs alone, and masks each word that it gives even odds of being of any type.

Recall is over the words inside `must_mask` spans: one is a hit only if all of it is masked, under
any type. Precision is over the masked words; those in other annotated spans count neither way.
"""

import re
from collections import Counter
from statistics import mean
from typing import Any

from benchmarks.pii.sets import parser, read_sets
from pii.entity_types import type_of_label
from pii.ner.model_loading import load_model
from pii.ner.transformer import ModelReader, join
from pii.taggers.detectors import Detector, open_detector

# The sets name their types in their own ways. The first pattern that fits decides.
KINDS = {
    "User names and secrets": r"user_name|password|pin$|cvv|security_code|api_key|cookie",
    "E-mail addresses": r"email",
    "URLs, IP and MAC addresses": r"url|domain|ip_|ipv|mac_",
    "Phone numbers": r"phone|fax",
    "Street addresses, postcodes, coordinates": r"street|zip|postcode|latlng|coordinate",
    "Places": r"city|state|country|county|airport|poi|gpe|^loc",
    "Dates, times, ages": r"date|time|day|^age",
    "Names": r"name|person|artist",
    "Cards, accounts, other identifiers": r"",
}


def kind_of(label: str | None) -> str:
    if label is None:
        return "untyped"
    return next(kind for kind, pattern in KINDS.items() if re.search(pattern, label.lower()))


def in_lower_case(text: str) -> str:
    """Offsets are kept, though the lower case of "İ" is two characters."""
    return "".join(letter.lower()[0] for letter in text)


def model_alone(name: str) -> Detector:
    model = load_model(name)
    reader = ModelReader(model, set(filter(None, map(type_of_label, model.labels))))
    return lambda text: [*join(text, (w for w in reader.read(text) if w.probability >= 0.5))]


def report(detect: Detector, sets: dict[str, list[dict[str, Any]]], *, lower: bool = False) -> None:
    words: Counter[str] = Counter()
    hits: Counter[str] = Counter()
    scores = []
    for name, rows in sets.items():
        extra = 0
        for row in rows:
            found = detect(in_lower_case(row["text"]) if lower else row["text"])
            masked = {i for span in found for i in range(span.start, span.end)}
            gold = [(range(span["start"], span["end"]), span) for span in row["spans"]]
            known = {i for where, _ in gold for i in where}
            must = {i: span.get("type") for where, span in gold if span["must_mask"] for i in where}
            for match in re.finditer(r"\w+", row["text"]):
                word = set(range(*match.span()))
                if needed := word & must.keys():
                    for key in (name, kind_of(must[min(needed)])):
                        words[key] += 1
                        hits[key] += needed <= masked
                else:
                    extra += bool(word & masked and not word & known)
        scores.append((hits[name] / words[name], hits[name] / max(1, hits[name] + extra)))
        print(f"{name:42} recall {scores[-1][0]:.3f}  precision {scores[-1][1]:.3f}")
    recall, precision = map(mean, zip(*scores, strict=True))
    print(f"{'mean':42} recall {recall:.3f}  precision {precision:.3f}\n")
    for kind in KINDS:
        if words[kind]:
            print(f"{kind:42} recall {hits[kind] / words[kind]:.3f}  of {words[kind]:,} words")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--detector", default="default")
    arguments.add_argument("--sets", default="leaks", help="the folder of DATA to score")
    arguments.add_argument("--every", type=int, default=1, help="take every Nth text")
    arguments.add_argument("--lower", action="store_true", help="put the texts in lower case")
    args = arguments.parse_args()
    sets = {name: rows[:: args.every] for name, rows in read_sets(args.data, args.sets).items()}
    detect = (model_alone if "/" in args.detector else open_detector)(args.detector)
    report(detect, sets, lower=args.lower)


if __name__ == "__main__":
    main()
