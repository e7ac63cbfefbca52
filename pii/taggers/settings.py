"""What to train, and how."""

import math
from dataclasses import dataclass, fields, replace
from typing import Any

from corpus.errors import InputError
from pii.detection.options import check_choice

EMBEDDINGS = ("random", "static", "bert")
FEATURES = ("shape", "pos", "chars", "ic")
FUSIONS = ("attention", "average", "none")
CLASS_WEIGHTS = ("sqrt", "inverse", "none")
SMALL_BERT = "sentence-transformers/all-MiniLM-L6-v2"

_SHARED = {"patience": 3, "batch_size": 32, "learning_rate": 6e-3}
_WORDS = _SHARED | {
    "epochs": 10,
    "window": 128,
    "hidden": 128,
    "embeddings": "random",
    "features": ("shape", "chars"),
    "encoder": None,
    "vectors": None,
}
# A model takes only the settings that it has a default for.
_DEFAULTS: dict[str, dict[str, Any]] = {
    "bilstm-crf": _WORDS,
    "lstm": _WORDS | {"class_weights": "sqrt"},
    "gru": _WORDS | {"class_weights": "sqrt"},
    "cps-lstm": _SHARED | {"epochs": 10, "window": 100, "hidden": 96, "fusion": "attention"},
    "transformer": _SHARED
    | {
        "epochs": 4,
        "window": 256,
        "batch_size": 8,
        "learning_rate": 5e-5,
        "encoder": "distilbert/distilbert-base-uncased",
        "freeze": 0,
        "class_weights": "sqrt",
    },
}
MODELS = tuple(_DEFAULTS)
_CHOICES = {"embeddings": EMBEDDINGS, "fusion": FUSIONS, "class_weights": CLASS_WEIGHTS}
_LEAST = {"epochs": 1, "patience": 1, "batch_size": 1, "window": 16, "hidden": 1, "freeze": 0}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A setting left out takes the model's default; one that the model has no use for is refused.

    docs/reference/commands.md lists them all.
    """

    model: str = "bilstm-crf"
    embeddings: str | None = None
    features: tuple[str, ...] | None = None
    encoder: str | None = None
    vectors: str | None = None
    fusion: str | None = None
    freeze: int | None = None
    class_weights: str | None = None
    hidden: int | None = None
    window: int | None = None
    epochs: int | None = None
    patience: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("model", self.model, MODELS)
        for name in (field.name for field in fields(self)):
            value = getattr(self, name)
            if value is None or name in ("model", "seed"):
                continue
            if name not in _DEFAULTS[self.model]:
                raise InputError(f"The {self.model} model has no setting {name}. Leave it out.")
            if name in _CHOICES:
                check_choice(f"choice of {name}", value, _CHOICES[name])
            if name in _LEAST and not (isinstance(value, int) and value >= _LEAST[name]):
                raise InputError(f"{name} is a whole number from {_LEAST[name]}; got {value!r}.")
        for feature in self.features or ():
            check_choice("feature", feature, FEATURES)
        if self.learning_rate is not None and not 0 < self.learning_rate < math.inf:
            raise InputError(f"learning_rate must be above 0; got {self.learning_rate}.")
        if (self.embeddings == "static") != (self.vectors is not None):
            raise InputError("Static embeddings and a vectors file go together. Give both.")
        if self.encoder and self.model != "transformer" and self.embeddings != "bert":
            raise InputError("Only the transformer model and bert embeddings use an encoder.")

    def with_defaults(self) -> "Settings":
        defaults = _DEFAULTS[self.model]
        if self.embeddings == "bert":
            defaults = defaults | {"encoder": SMALL_BERT}
        return replace(self, **{k: v for k, v in defaults.items() if getattr(self, k) is None})
