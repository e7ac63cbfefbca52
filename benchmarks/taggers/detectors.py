"""Detectors on the test split of a corpus that is unified from the English sources at hand.

This is not PIIBench, whose records are others and far more. Nothing is trained on it: the
training parts of TAB and WNUT 2017 are left out, since the presets' model learnt from them.

python -m benchmarks.taggers.detectors [DATA] [-d DETECTOR ...]
"""

import argparse
import os
from pathlib import Path

from pii.taggers import read_examples, score
from pii.taggers.detectors import open_detector
from pii.taggers.piibench_types import canonical, family
from pii.taggers.report import format_table
from pii.taggers.unify import unify

DETECTORS = ("paper", "default", "strict", "spacy", "spacy:en_core_web_lg", "presidio")
MIN_MENTIONS = 10  # PIIBench's 500 is for a corpus some 400 times as large
# ATIS and SNIPS annotate the slots of a request. Those not mapped here are not PII.
SLOTS = {
    **dict.fromkeys(["*city_name", "*state_name", "*airport_name", "*poi"], "LOC"),
    **dict.fromkeys(["*day_name", "*month_name", "*day_number", "*date.year"], "DATE"),
    **dict.fromkeys(["*_time.time", "*.start_time", "*.end_time"], "TIME"),
    **{"timeRange": "DATE_TIME", "artist": "PERSON", "airline_name": "ORG"},
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=os.environ.get("CROWDVEIL_DATA"))
    parser.add_argument("-d", "--detector", action="append")
    args = parser.parse_args()
    paths = sorted((args.data / "leaks").glob("*.jsonl"))
    sources = {path.stem: read_examples(path) for path in paths}
    slots = {s.type for name in ("atis", "snips") for e in sources[name] for s in e.spans}
    mapping = SLOTS | {slot: "O" for slot in slots if canonical(slot, SLOTS) is None}
    corpus = unify(sources, label_map=mapping, min_mentions=MIN_MENTIONS)
    test = corpus.splits["test"]
    print({name: len(split) for name, split in corpus.splits.items()}, "records")
    print(f"{len(corpus.mentions)} types kept, {len(corpus.suppressed)} suppressed;", end=" ")
    print(sum(len(example.spans) for example in test), "spans in the test split")
    overall, by_source, by_type = [], {}, {}
    for name in args.detector or DETECTORS:
        detect = open_detector(name)
        scores = score(test, (detect(example.text) for example in test), rename=family)
        spans, exposure = scores.spans, scores.exposure
        overall.append(
            {"detector": name, "precision": spans.precision, "recall": spans.recall}
            | {"F1": spans.f1, "leaked": exposure.leak_rate, "overmasked": exposure.overmask_rate}
        )
        for source, (counts, _) in scores.by_source.items():
            by_source.setdefault(source, {"F1 by source": source})[name] = counts.f1
        for kind, counts in scores.by_type.items():
            if counts.gold:
                by_type.setdefault(kind, {"F1 by type": kind, "gold": counts.gold})[name] = (
                    counts.f1
                )
    for rows in (overall, list(by_source.values()), list(by_type.values())):
        print("\n" + format_table(list(rows[0]), rows))


if __name__ == "__main__":
    main()
