"""Crowd labels for texts that strangers may not see. Start with `Project`."""

import importlib
from typing import TYPE_CHECKING, Any

from corpus.errors import CrowdveilError, InputError

if TYPE_CHECKING:
    from crowdveil.backends import Backend, Workplace
    from crowdveil.model import Model, load_model
    from crowdveil.project import Project
    from crowdveil.report.preview import Preview
    from crowdveil.report.result import Result
    from crowdveil.rewriters import Draw, Material, Rewriter

__all__ = [
    "Backend",
    "CrowdveilError",
    "Draw",
    "InputError",
    "Material",
    "Model",
    "Preview",
    "Project",
    "Result",
    "Rewriter",
    "Workplace",
    "load_model",
]

# Each module is loaded when one of its names is first used, which keeps `crowdveil --help` quick.
_MODULES = {
    "backends": ("Backend", "Workplace"),
    "model": ("Model", "load_model"),
    "project": ("Project",),
    "report.preview": ("Preview",),
    "report.result": ("Result",),
    "rewriters": ("Draw", "Material", "Rewriter"),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
