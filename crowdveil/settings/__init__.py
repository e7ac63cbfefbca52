"""The project file. Its `[privacy]` table is a `Rewriter`, and its `[crowd]` table a `Backend`."""

from crowdveil.settings.load import build_settings, load_settings
from crowdveil.settings.project import Settings

__all__ = ["Settings", "build_settings", "load_settings"]
