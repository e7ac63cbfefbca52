"""CPS-LSTM on Chinese resumes and privacy policies, with each way of fusing the lexicon.

python -m benchmarks.taggers.chinese [DATA] [--task resumes] [--fusion attention]
"""

import argparse
import os
import time
from pathlib import Path

from pii.taggers import Settings, read_examples, score, train_tagger
from pii.taggers.settings import FUSIONS

# Training, validation and test files. The policies have no training split: a tenth of their
# development split is held out for validation, and the rest is trained on.
TASKS = {
    "resumes": ("zh_resume_train", "zh_resume_dev", "zh_resume_test"),
    "policies": ("zh_privacy_policies_dev", None, "zh_privacy_policies_test"),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=os.environ.get("CROWDVEIL_DATA"))
    parser.add_argument("--task", choices=TASKS, action="append")
    parser.add_argument("--fusion", choices=FUSIONS, action="append")
    args = parser.parse_args()
    for task in args.task or TASKS:
        training, validation, test = (
            name and read_examples(args.data / "ner" / f"{name}.jsonl") for name in TASKS[task]
        )
        for fusion in args.fusion or FUSIONS:
            start = time.process_time()
            settings = Settings(model="cps-lstm", fusion=fusion)
            tagger = train_tagger(training, settings, validation=validation)
            seconds = time.process_time() - start
            scores = score(test, tagger.predict_many(example.text for example in test))
            spans = scores.spans
            print(
                f"{task} {fusion}: precision {spans.precision:.3f} recall {spans.recall:.3f} "
                f"F1 {spans.f1:.3f}; trained in {seconds:.0f} s of CPU"
            )
            print("  validation F1:", *(f"{f1:.3f}" for f1 in tagger.history))
            print("  by type:", *(f"{kind} {c.f1:.3f}" for kind, c in scores.by_type.items()))


if __name__ == "__main__":
    main()
