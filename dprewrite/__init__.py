"""Differentially private rewriting of texts, and the accounting of what it costs."""

from dprewrite.active_learning import next_batch
from dprewrite.adept.rewriter import Adept
from dprewrite.guarantee_in_words import explain
from dprewrite.guarantees import Guarantee

__all__ = ["Adept", "Guarantee", "explain", "next_batch"]
