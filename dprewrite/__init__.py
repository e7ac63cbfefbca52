"""Differentially private rewriting of texts, and the accounting of what it costs."""

from dprewrite.accounting import Guarantee, compose, explain
from dprewrite.active_learning import next_batch
from dprewrite.adept import Adept
from dprewrite.nearest import Nearest
from dprewrite.public_text import check_public_texts

__all__ = [
    "Adept",
    "Guarantee",
    "Nearest",
    "check_public_texts",
    "compose",
    "explain",
    "next_batch",
]
