"""The rewriters, one class each. A new one subclasses `Rewriter`, and sets its `name`."""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
