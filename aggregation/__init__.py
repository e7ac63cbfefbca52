"""Votes to labels, transfer to private records, and scores."""

import importlib
from typing import TYPE_CHECKING, Any

from aggregation.methods import check_method, needs_target

if TYPE_CHECKING:
    from aggregation.files import read_votes
    from aggregation.result import Aggregate
    from aggregation.schemes import aggregate
    from aggregation.scores import Scores, compare, score

__all__ = [
    "Aggregate",
    "Scores",
    "aggregate",
    "check_method",
    "compare",
    "needs_target",
    "read_votes",
    "score",
]

# These modules import pandas, so each is loaded when one of its names is first used.
_MODULES = {
    "files": ("read_votes",),
    "result": ("Aggregate",),
    "schemes": ("aggregate",),
    "scores": ("Scores", "compare", "score"),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
