"""Find files, and open one for reading, unpacked on the way if it is compressed with gzip."""

import glob
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from tqdm import tqdm

from corpus.errors import InputError
from corpus.progress import is_counting, progress
from corpus.tables.size_limits import too_packed, unpacked_limit

_LARGE = 200_000  # bytes. Even a workbook of this size is read before a bar would show


def find_files(pattern: Path) -> list[Path]:
    """The file of this name, or those that the glob matches, in order of name."""
    pattern = Path(pattern)
    if pattern.exists() or not any(mark in str(pattern) for mark in "*?["):
        return [pattern]
    # A folder that exists is taken as it is spelt, brackets and all.
    root = next(parent for parent in pattern.parents if parent.is_dir())
    # Unlike Path.glob, this leaves out hidden files, such as an output that is half written.
    names = glob.glob(str(pattern.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207
    paths = [root / name for name in sorted(names)]
    if files := [path for path in paths if path.is_file() and not path.name.startswith("~$")]:
        return files
    raise InputError(f"No file matches {pattern}. Check the path.")


def extension(path: Path) -> str:
    """`.csv`, for `a.CSV` and for `a.csv.gz`."""
    return (path.with_suffix("") if is_gzip(path) else path).suffix.lower()


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def open_binary(path: Path) -> Iterator[BinaryIO]:
    """A large file gets a bar that follows its reader, whatever the format."""
    with ExitStack() as stack:
        try:
            if path.exists() and not path.is_file():
                raise InputError(f"{path} is a folder or a pipe. Name a file.")
            raw, size = stack.enter_context(_Followed(path)), path.stat().st_size
            if size > _LARGE and not is_counting():
                raw.bar = stack.enter_context(progress("Reading a file", size, ticks=False))
            file: Any = io.BufferedReader(raw)
            # Browsers unpack a download and keep its name.
            if is_gzip(path) and file.peek(2).startswith(b"\x1f\x8b"):
                file = io.BufferedReader(_Unpacked(path, file))
        except OSError as error:
            raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
        yield stack.enter_context(file)


class _Followed(io.FileIO):
    bar: tqdm | None = None

    def readinto(self, buffer: Any) -> int:
        size = super().readinto(buffer)
        if self.bar is not None:
            self.bar.update(self.tell() - self.bar.n)
        return size


class _Unpacked(io.RawIOBase):
    def __init__(self, path: Path, file: BinaryIO) -> None:
        self._path, self._file = path, file
        self._unpacked = gzip.GzipFile(fileobj=file)
        self._room = unpacked_limit(path)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._unpacked.readinto(buffer)
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise InputError(f"{self._path} is cut short or damaged. Copy it again.") from None
        self._room -= size
        if self._room < 0:
            raise too_packed(self._path)
        return size

    def close(self) -> None:
        self._unpacked.close()
        self._file.close()
        super().close()
