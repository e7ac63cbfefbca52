"""Votes to labels, transfer to private records, and scores.

Transfer is `aggregation.transfer.transfer`.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from aggregation.methods.run_method_by_name import aggregate
    from aggregation.methods.sklearn_wrappers import MACE, Aggregator, DawidSkene
    from aggregation.scores.against_gold import compare, score
    from aggregation.scores.krippendorff_alpha import krippendorff_alpha
    from aggregation.votes.vote_files import read_votes
    from aggregation.votes.wide_table import read_wide, write_wide

__all__ = [
    "MACE",
    "Aggregator",
    "DawidSkene",
    "aggregate",
    "compare",
    "krippendorff_alpha",
    "read_votes",
    "read_wide",
    "score",
    "write_wide",
]

# These modules import pandas or scipy, so each is loaded when one of its names is first used.
_MODULES = {
    "scores.krippendorff_alpha": ("krippendorff_alpha",),
    "methods.sklearn_wrappers": ("MACE", "Aggregator", "DawidSkene"),
    "votes.vote_files": ("read_votes",),
    "methods.run_method_by_name": ("aggregate",),
    "scores.against_gold": ("compare", "score"),
    "votes.wide_table": ("read_wide", "write_wide"),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
