"""Files that appear whole or not at all, and that take the place of no input."""

import errno
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from corpus.errors import InputError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """Yield a scratch file, readable by its owner only, that replaces `path` on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".part")
    os.close(handle)
    scratch = Path(name)
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    except OSError as error:
        if error.errno in NO_ROOM and not error.filename:
            error.filename = str(path)  # a failed write names no file
        raise
    finally:
        scratch.unlink(missing_ok=True)


def remove_scratch_files(folder: Path) -> None:
    """Delete what killed processes left half written, at any depth. Nothing may be writing."""
    for path in folder.rglob(".*.part"):
        path.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def refuse_overwriting(inputs: list[Path | None], outputs: list[Path | None]) -> None:
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(f"{path} is named twice, and would be overwritten. Name another file.")
        taken.add(path.resolve())
