"""The errors whose messages are safe to show: they never quote a private text or id."""

import importlib
from types import ModuleType


class CrowdveilError(Exception):
    """A failure described without private text. Any other exception's message is withheld."""


class InputError(CrowdveilError, ValueError):
    """Bad input or settings. The message names the file, the row and the remedy."""


class Unreachable(CrowdveilError):
    """The service is down or busy. Nothing is lost, and the same call may work later."""


def require(module: str, *, extra: str) -> ModuleType:
    """Import an optional dependency, or name the command that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InputError(
            f"This needs {module}, which is not installed. "
            f'In a clone of crowdveil, run: pip install ".[{extra}]"'
        ) from None


def check_floors(settings: object, **floors: int) -> None:
    """Each named attribute must be None, or finite and at least its floor."""
    for name, floor in floors.items():
        value = getattr(settings, name)
        if value is not None and not floor <= value < float("inf"):
            raise InputError(f"{name} must be a finite number from {floor} up, not {value}.")
