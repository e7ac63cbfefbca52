"""DistilBERT, tuned on court cases, beside the default preset on other court cases.

Recall and precision are by word, as `benchmarks.pii.recall` counts them.

python -m benchmarks.taggers.transformer [DATA] [--folder DIR] [--train-only]
"""

import argparse
import os
import time
from dataclasses import replace
from pathlib import Path

from corpus.tables.table import open_table
from pii import Redactor
from pii.taggers import Settings, load_tagger, read_examples, score, train_tagger

# One pass over short windows, with half of the layers frozen: a few minutes on one core.
SETTINGS = Settings(
    model="transformer", epochs=1, window=96, batch_size=4, freeze=3, learning_rate=2e-4
)


def report(name, test, must, found):
    needed, everything = score(must, found).exposure, score(test, found).exposure
    masked = needed.sensitive - needed.leaked
    precision = masked / (masked + everything.overmasked)
    print(f"{name}: recall {1 - needed.leak_rate:.3f} precision {precision:.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=os.environ.get("CROWDVEIL_DATA"))
    parser.add_argument("--folder", type=Path, help="keep the tagger here, or reuse it from here")
    parser.add_argument("--train-only", action="store_true")
    args = parser.parse_args()
    training = read_examples(args.data / "ner" / "tab_train.jsonl")
    test = read_examples(path := args.data / "leaks" / "tab.jsonl")
    if {example.text for example in training} & {example.text for example in test}:
        parser.error("a test document is in the training file")
    if args.folder and args.folder.exists():
        tagger = load_tagger(args.folder)
    else:
        start = time.process_time()
        tagger = train_tagger(training, SETTINGS)
        print(f"trained in {time.process_time() - start:.0f} s of CPU")
        if args.folder:
            tagger.save(args.folder)
    if args.train_only:
        return

    must = []
    for example, row in zip(test, open_table(path), strict=True):
        needed = {(s["start"], s["end"]) for s in row.cells["spans"] if s["must_mask"]}
        spans = tuple(span for span in example.spans if (span.start, span.end) in needed)
        must.append(replace(example, spans=spans))
    tuned = [tagger.predict(example.text) for example in test]
    default = [result.spans for result in Redactor().redact(example.text for example in test)]
    report("default", test, must, default)
    report("DistilBERT", test, must, tuned)
    report("both", test, must, [[*a, *b] for a, b in zip(default, tuned, strict=True)])
    exact = score(test, tuned).spans
    print(f"DistilBERT, exact spans of all types: F1 {exact.f1:.3f} F5 {exact.f_score(5):.3f}")


if __name__ == "__main__":
    main()
