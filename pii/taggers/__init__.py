"""Trainable detectors. PyTorch is imported only when one is trained or loaded."""

from pii.taggers.annotations import read_examples
from pii.taggers.scoring import score
from pii.taggers.settings import Settings
from pii.taggers.tagger import load_tagger, train_tagger

__all__ = ["Settings", "load_tagger", "read_examples", "score", "train_tagger"]
