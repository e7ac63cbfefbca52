"""The P3P tagger on values, patterns and carrier text that it was not trained on.

python -m benchmarks.taggers.p3p [DATA] [--embeddings random] [--no-carrier] [--save DIR]
"""

import argparse
import os
import random
import time
import zlib
from collections import Counter
from dataclasses import replace
from pathlib import Path

from corpus.records import read_texts
from corpus.tables.table import open_table
from pii.taggers import score, train_tagger
from pii.taggers.p3p.injection import SETTINGS, Injector, fill, generate, sentences_of
from pii.taggers.p3p.marking import Marker
from pii.taggers.p3p.topics import read_topics

FOLDS, TEST_SIZE, PAIRS, REAL_SENTENCES = 5, 600, 100, 2000


def is_held_out(text, fold):
    return zlib.crc32(text.lower().encode()) % FOLDS == fold


def split_patterns(topics, fold):
    """A fifth of each topic's patterns, with all their variants. One that topics share is held
    out from all of them or from none.
    """
    uses = Counter(pattern for topic in topics for pattern in topic.patterns)
    held = set()
    for topic in topics:
        own = [pattern for pattern in topic.patterns if uses[pattern] == 1]
        held.update(random.Random(topic.name).sample(own, len(own))[fold::FOLDS])
    return (
        [replace(t, patterns=tuple(p for p in t.patterns if (p in held) == side)) for t in topics]
        for side in (False, True)
    )


def test_set(topics, filler, admit):
    injector = Injector(filler, seed=1, admit=admit)
    return [injector.example(topics[n % len(topics)]) for n in range(TEST_SIZE)]


def temporal_pairs(tagger, topics, filler, admit):
    """The share of strings that are found exactly, and typed rightly, in both introductions."""
    injector = Injector(filler, seed=2, admit=admit)
    pair = [topic for topic in topics if topic.name in ("password", "username")]
    examples = []
    for _ in range(PAIRS):
        value = injector.value(pair[0])
        for topic in pair:
            before, after = injector.frame(topic)
            examples.append(fill(before, value, after, topic))
    found = tagger.predict_many(example.text for example in examples)
    right = [score([e], [spans]).spans.right for e, spans in zip(examples, found, strict=True)]
    return sum(a and b for a, b in zip(right[::2], right[1::2], strict=True)) / PAIRS


def report_real_sentences(tagger, path):
    rows = random.Random(0).sample([row.cells for row in open_table(path)], REAL_SENTENCES)
    found = tagger.predict_many(row["text"] for row in rows)
    for label in (1, 0):
        fired = [
            bool(spans)
            for row, spans in zip(rows, found, strict=True)
            if row["information_disclosure"] == label
        ]
        print(f"information_disclosure={label}: fires on {sum(fired)} of {len(fired)} sentences")
    print("  spans by class:", Counter(s.type for spans in found for s in spans).most_common())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=os.environ.get("CROWDVEIL_DATA"))
    parser.add_argument("--embeddings", choices=["bert", "random"], default="bert")
    parser.add_argument("--no-carrier", action="store_true", help="train from nothing")
    parser.add_argument("--fold", type=int, choices=range(FOLDS), default=0)
    parser.add_argument("--save", type=Path)
    args = parser.parse_args()

    def new_value(text):
        return is_held_out(text, args.fold)

    def old_value(text):
        return not new_value(text)

    topics = read_topics()
    old_patterns, new_patterns = split_patterns(topics, args.fold)
    sentences = sentences_of(read_texts(args.data / "ner" / "carrier_dialogue.jsonl"))
    marker = Marker(topics)
    filler = [text for text in sentences if new_value(text) and not marker.mark(text)]
    carrier = [] if args.no_carrier else list(filter(old_value, sentences))

    start = time.process_time()
    examples = generate(carrier, topics=old_patterns, admit=old_value)
    tagger = train_tagger(examples, replace(SETTINGS, embeddings=args.embeddings))
    print(f"{Counter(e.source for e in examples)}; {time.process_time() - start:.0f} s of CPU")
    print("validation F1:", *(f"{f1:.3f}" for f1 in tagger.history))
    if args.save:
        tagger.save(args.save)
    for name, patterns, admit in (
        ("held-out values", old_patterns, new_value),
        ("held-out patterns", new_patterns, old_value),
        ("both held out", new_patterns, new_value),
    ):
        test = test_set(patterns, filler, admit)
        scores = score(test, tagger.predict_many(example.text for example in test))
        print(
            f"{name}: precision {scores.spans.precision:.3f} recall {scores.spans.recall:.3f} "
            f"F1 {scores.spans.f1:.3f}; by word {scores.words.f1:.3f}; "
            f"leak rate {scores.exposure.leak_rate:.3f}"
        )
        print("  by class:", *(f"{kind} {c.f1:.2f}" for kind, c in scores.by_type.items()))
    for name, patterns in (("known", old_patterns), ("held-out", new_patterns)):
        share = temporal_pairs(tagger, patterns, filler, new_value)
        print(f"password or user name, {name} patterns: both right in {share:.2f} of pairs")
    report_real_sentences(tagger, args.data / "ner" / "self_disclosure.jsonl")


if __name__ == "__main__":
    main()
