"""Short values that change whenever some files do."""

import hashlib
import os
from pathlib import Path


def digest_files(path: Path, pattern: str = "*") -> str:
    """Of a file's content, or of the names and contents of a folder's files, at any depth."""
    digest = hashlib.sha256()
    for found in [path] if path.is_file() else sorted(filter(Path.is_file, path.rglob(pattern))):
        with found.open("rb") as file:
            digest.update(os.fsencode(found.relative_to(path).as_posix()))
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def stamp(path: Path) -> list[int] | None:
    """A file's size and the time of its last change; None if it is not there."""
    return [path.stat().st_size, path.stat().st_mtime_ns] if path.exists() else None
