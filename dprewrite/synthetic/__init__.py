"""Synthetic sentences from differentially private statistics of a whole corpus."""

from dprewrite.synthetic.synthesizer import CorpusTooSmallError, Synthesizer

__all__ = ["CorpusTooSmallError", "Synthesizer"]
