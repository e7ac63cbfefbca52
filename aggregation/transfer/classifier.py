"""A fitted classifier: all that is needed to label a new text, given its vector."""

from dataclasses import dataclass, field

import numpy as np
import safetensors
import safetensors.numpy

from aggregation.transfer.features import FeatureMap, Texts, words
from aggregation.transfer.prediction import StoredClassifier
from aggregation.transfer.softmax_solver import Floats

_CHUNK = 4096


@dataclass(frozen=True, eq=False)
class Classifier:
    features: FeatureMap
    coefficients: Floats = field(repr=False)
    """A row for each feature, then one of intercepts; a column for each class."""
    doubt: float
    """The share of probability that is spread evenly over the classes."""
    thresholds: Floats | None = field(default=None, repr=False)
    """If a text may have several labels: for each, the least probability at which it is given."""

    @property
    def classes(self) -> int:
        return self.coefficients.shape[1]

    def probabilities(self, given: Texts) -> Floats:
        """A row for each text, and a column for each class."""
        stored, found = StoredClassifier(self.arrays(), words), np.empty((len(given), self.classes))
        texts = given.wording
        for start in range(0, len(given), _CHUNK):
            rows = slice(start, start + _CHUNK)
            found[rows] = stored.probabilities(texts[rows], given.vectors[rows])
        return found

    def arrays(self) -> dict[str, np.ndarray]:
        vocabulary = "\n".join(self.features.vocabulary).encode()
        arrays: dict[str, np.ndarray] = {
            "centre": self.features.centre,
            "vocabulary": np.frombuffer(vocabulary, dtype=np.uint8),
            "idf": self.features.idf,
            "word_scale": np.array([self.features.word_scale]),
            "coefficients": np.ascontiguousarray(self.coefficients),
            "doubt": np.array([self.doubt]),
        }
        if self.thresholds is not None:
            arrays["thresholds"] = self.thresholds
        return arrays

    def to_bytes(self) -> bytes:
        """The arrays in the safetensors format, which holds no code."""
        return safetensors.numpy.save(self.arrays())

    @classmethod
    def from_bytes(cls, data: bytes) -> "Classifier":
        """Raises ValueError, which quotes none of the data, unless they are a whole classifier."""
        try:
            arrays = safetensors.numpy.load(data)
            vocabulary = arrays["vocabulary"].tobytes().decode().splitlines()
            centre, idf, coefficients = arrays["centre"], arrays["idf"], arrays["coefficients"]
            scale, doubt = float(arrays["word_scale"].item()), float(arrays["doubt"].item())
        except (safetensors.SafetensorError, KeyError, ValueError):
            raise ValueError("its arrays cannot be read") from None
        thresholds = arrays.get("thresholds")
        if not (
            (centre.ndim, idf.shape, coefficients.ndim) == (1, (len(set(vocabulary)),), 2)
            and len(coefficients) == len(centre) + len(vocabulary) + 1
            and all(np.isfinite(array).all() for array in arrays.values())
            and 0 <= doubt <= 1
            and (thresholds is None or thresholds.shape == coefficients.shape[1:])
        ):
            raise ValueError("its arrays do not fit together")
        return cls(FeatureMap(centre, vocabulary, idf, scale), coefficients, doubt, thresholds)
