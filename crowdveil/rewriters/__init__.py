"""The rewriters, one class each. A new one subclasses `Rewriter`, and sets its `name`."""

import importlib
import pkgutil

from crowdveil.rewriters.base import Draw, Material, Rewriter

__all__ = ["Draw", "Material", "Rewriter"]

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
