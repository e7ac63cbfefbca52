"""The `[crowd]` table, with a class for each backend. The backends themselves are in `crowd`.

A new one subclasses `Backend`, and sets its `name`.
"""

import importlib
import pkgutil

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
