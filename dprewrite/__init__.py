"""Differentially private rewriting of texts, and the accounting of what it costs."""

from dprewrite.accounting import Guarantee, compose, explain
from dprewrite.adept import Adept

__all__ = ["Adept", "Guarantee", "compose", "explain"]
