"""Differentially private rewriting of texts, and the accounting of what it costs."""

from dprewrite.accounting import Guarantee, explain
from dprewrite.active_learning import next_batch
from dprewrite.adept import Adept

__all__ = ["Adept", "Guarantee", "explain", "next_batch"]
