"""The folder for what can be made again."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_dir(name: str) -> Path:
    """A folder under $CROWDVEIL_CACHE or the user's cache, for what derives from public data."""
    root = Path(os.environ.get("CROWDVEIL_CACHE") or user_cache_path("crowdveil"))
    root.mkdir(parents=True, exist_ok=True, mode=0o700)
    (root / name).mkdir(exist_ok=True, mode=0o700)
    return root / name
