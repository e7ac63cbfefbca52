"""Say what failed without quoting anything that a library may have put in its message."""

import os
import traceback
from pathlib import Path

from corpus.errors import CrowdveilError


def describe(error: BaseException) -> str:
    """Our own message as it is; of any other error, only its type and where it was raised."""
    if isinstance(error, CrowdveilError):
        return str(error)
    if isinstance(error, OSError) and error.errno:
        cause = os.strerror(error.errno)
    else:
        cause = getattr(error, "sqlite_errorname", "its message may quote private text")
    frames = [
        f"\n  {'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno} in {frame.name}"
        for frame in traceback.extract_tb(error.__traceback__)[-6:]
    ]
    return f"Stopped by {type(error).__name__} ({cause}), raised at:{''.join(frames)}"
