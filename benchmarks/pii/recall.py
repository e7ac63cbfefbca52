"""Recall and precision of a preset by set, and its recall by the kind of identifier.

    python -m benchmarks.pii.recall [DATA] [--preset default] [--sets leaks_languages] [--lower]

Recall is over the words inside `must_mask` spans: one is a hit only if all of it is masked, under
any type. Precision is over the masked words; those in other annotated spans count neither way.
"""

import re
from collections import Counter
from statistics import mean

from benchmarks.pii.sets import parser, read_sets
from pii import Redactor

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


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--preset", default="default")
    arguments.add_argument("--sets", default="leaks", help="the folder of DATA to score")
    arguments.add_argument("--lower", action="store_true", help="put the texts in lower case")
    args = arguments.parse_args()
    redactor = Redactor(args.preset)
    words: Counter[str] = Counter()
    hits: Counter[str] = Counter()
    scores = []
    for name, rows in read_sets(args.data, args.sets).items():
        extra = 0
        texts = (in_lower_case(row["text"]) if args.lower else row["text"] for row in rows)
        for row, result in zip(rows, redactor.redact(texts), strict=True):
            masked = {i for span in result.spans for i in range(span.start, span.end)}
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


if __name__ == "__main__":
    main()
