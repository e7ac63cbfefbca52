"""ADePT (Krishna, Gupta and Dupuy 2021): encode a text, clip, add noise, decode."""

from dprewrite.adept.rewriter import Adept

__all__ = ["Adept"]
