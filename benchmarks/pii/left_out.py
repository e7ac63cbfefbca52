"""`default` on the sets whose sources it learnt from, with each source left out of training.

    python -m benchmarks.pii.left_out [DATA] --work FOLDER

The multilingual model's layers are trained again without the source. The small model has learnt
from both sources, so those layers take its place too, and the figure lacks what a second model
adds. `--work` is the folder of `python -m pii.distil multilingual`.
"""

from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks.pii.recall import report
from benchmarks.pii.sets import parser, read_sets
from pii.distil.multilingual import SOURCES, train_layers
from pii.ner import model_choice
from pii.ner.multilingual import load_multilingual_model
from pii.taggers.detectors import open_detector


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--work", type=Path, required=True)
    args = arguments.parse_args()
    for name, rows in read_sets(args.data).items():
        if name in SOURCES:
            layers = args.work / f"without-{name}.safetensors"
            train_layers(args.data, args.work, layers, without=(name,))
            model = partial(load_multilingual_model, layers)
            model_choice.multilingual_reader.cache_clear()
            with patch.multiple(
                model_choice, load_small_model=model, load_multilingual_model=model
            ):
                report(open_detector("default"), {name: rows})


if __name__ == "__main__":
    main()
