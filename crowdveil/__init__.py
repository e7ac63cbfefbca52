"""Crowd labels for texts that strangers may not see. Start with `Project`."""

import importlib
from typing import TYPE_CHECKING, Any

from corpus.errors import CrowdveilError, InputError

if TYPE_CHECKING:
    from crowdveil.api.project import Project
    from crowdveil.exported_model.predict_files_and_frames import load_model
    from crowdveil.rewriters.privacy_table import Draw, Rewriter
    from crowdveil.settings.crowd.every_backend import Backend
    from crowdveil.topics.explore import explore

__all__ = [
    "Backend",
    "CrowdveilError",
    "Draw",
    "InputError",
    "Project",
    "Rewriter",
    "explore",
    "load_model",
]

# Each module is loaded when one of its names is first used, which keeps `crowdveil --help` quick.
_MODULES = {
    "Backend": "settings.crowd.every_backend",
    "Draw": "rewriters.privacy_table",
    "Project": "api.project",
    "Rewriter": "rewriters.privacy_table",
    "explore": "topics.explore",
    "load_model": "exported_model.predict_files_and_frames",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
