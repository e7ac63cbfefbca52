"""Say what failed without quoting anything that a library may have put in its message."""

import errno
import os
import re
import traceback
from pathlib import Path

from corpus.errors import CrowdveilError
from corpus.models.load_transformer import FREE_THE_GPU, is_full_gpu
from corpus.safe_writing import NO_ROOM
from corpus.sqlite.connection import StorageError

_UNWRITABLE = (errno.EACCES, errno.EPERM, errno.EROFS)
_SCRATCH = re.compile(r"^\.(.+)\.\w+\.part$")


def explained(error: BaseException) -> BaseException:
    """A full disk or GPU, or a forbidden file, as our own error, with the place and the remedy."""
    if is_full_gpu(error):
        return CrowdveilError(f"The GPU ran out of memory. {FREE_THE_GPU}")
    if not isinstance(error, OSError) or error.errno not in (*NO_ROOM, *_UNWRITABLE):
        return error
    place = "A file"
    if isinstance(error.filename, str | os.PathLike):
        path = Path(error.filename)
        place = str(path.parent / _SCRATCH.sub(r"\1", path.name))
    elif error.errno not in NO_ROOM:
        return error  # it may not be about a file at all
    cause = os.strerror(error.errno).lower()
    if error.errno in NO_ROOM:
        return StorageError(
            f"{place} cannot be written: {cause}. Free some space, and run the command again."
        )
    return StorageError(
        f"{place} cannot be used: {cause}. Get access to it and its folder, or choose another "
        "place: run_dir names a run's folder, and $CROWDVEIL_CACHE the cache."
    )


def describe(error: BaseException) -> str:
    """Our own message as it is; of any other error, only its type and where it was raised."""
    error = explained(error)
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
