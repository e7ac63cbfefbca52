"""Differentially private rewriting of texts, and the accounting of what it costs."""

from dprewrite.accounting import Guarantee, compose, explain

__all__ = ["Guarantee", "compose", "explain"]
