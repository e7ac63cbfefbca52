"""The small model beside its teachers, on the labelled texts that its training held out.

    python -m benchmarks.pii.small_model [DATA]

A word counts as found if a model, with no rule or word list, gives it even odds of being in a name
or a place. Words in an organisation's name count neither way.
"""

import time

from benchmarks.pii.sets import parser
from pii.distil.sources import CASED_TEACHER, UNCASED_TEACHER, Sample, labelled_samples, split
from pii.ner.model_loading import load_model
from pii.ner.small import load_small_model
from pii.ner.transformer import ModelReader

WANTED = ("NAME", "LOCATION")


def score(reader: ModelReader, samples: list[Sample], *, lower: bool) -> str:
    hits = misses = extras = 0
    for sample in samples:
        pieces = [(piece.text.lower() if lower else piece.text, piece.type) for piece in sample]
        text = "".join(words for words, _ in pieces)
        types = [kind for words, kind in pieces for _ in words]
        for word in reader.read(text):
            if text[word.start].isalnum():
                found, kind = word.probability >= 0.5, types[word.start]
                hits += found and kind in WANTED
                misses += not found and kind in WANTED
                extras += found and not kind
    return f"{hits / (hits + misses):.2f} / {hits / max(1, hits + extras):.2f}"


def main() -> None:
    _, held_out = split(labelled_samples(parser(__doc__).parse_args().data))
    models = {name: load_model(name) for name in (CASED_TEACHER, UNCASED_TEACHER)}
    print("Recall / precision, as written and in lower case:", ", ".join(held_out))
    for name, model in {"small": load_small_model(), **models}.items():
        reader, start = ModelReader(model, WANTED), time.process_time()
        scores = [score(reader, s, lower=low) for s in held_out.values() for low in (False, True)]
        print(f"{name:28}", *scores, f"{time.process_time() - start:.1f} s", sep="   ")


if __name__ == "__main__":
    main()
