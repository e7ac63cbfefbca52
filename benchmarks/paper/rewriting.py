"""The paper's pipelines, run on one corpus: the slow half of the work."""

from dataclasses import dataclass
from functools import cache

from corpus.paper_datasets import Dataset
from dprewrite import Adept
from dprewrite.adept.mechanism import DIAMETER, NoiseKind, calibrate
from dprewrite.noise_scale import gaussian_epsilon
from pii import Redactor

DELTA = 1e-4
VERSIONS = 3

Texts = dict[str, list[list[str]]]
"""For each pipeline, for each of its versions, a text for each record."""


@dataclass(frozen=True)
class Rewriting:
    """A pipeline that ends in adept. As in the paper, `epsilon` is asked of each version alone."""

    noise: NoiseKind
    epsilon: float
    versions: int = 1
    after_pii: bool = False

    def true_epsilon(self, versions: int = 1) -> float:
        """What that many versions cost together, at the same δ."""
        sigma = calibrate(self.noise, self.epsilon, DELTA).scale
        return gaussian_epsilon(sigma, DELTA, sensitivity=DIAMETER, releases=versions)


REWRITINGS = {
    "PII+DP": Rewriting("textbook", 10_000, after_pii=True),
    "DP-only": Rewriting("textbook", 10_000),
    "DP-only, lower ε": Rewriting("textbook", 3_333, VERSIONS),
    # Not in the paper. Its noise barely disturbs a latent as small as adept's; this noise does.
    "DP-only, calibrated": Rewriting("gaussian", 50, VERSIONS),
}


def rewrite(dataset: Dataset, seed: int) -> Texts:
    """Adept has no sentence encoder here, as the paper's has none. Its training is cached."""
    redactor = Redactor("paper")

    @cache
    def split(name: str, redacted: bool) -> list[str]:
        texts = [record.text for record in getattr(dataset, name)]
        return [redaction.text for redaction in redactor.redact(texts)] if redacted else texts

    texts = {"original": [split("crowd", False)], "PII-only": [split("crowd", True)]}
    for name, rewriting in REWRITINGS.items():
        adept = Adept(epsilon=rewriting.epsilon, delta=DELTA, noise=rewriting.noise, seed=seed)
        redacted = rewriting.after_pii
        adept.fit(split("pretrain", redacted), validation=split("validation", redacted))
        texts[name] = [
            [text for (text,) in adept.rewrite(split("crowd", redacted))]
            for _ in range(rewriting.versions)
        ]
    return texts
