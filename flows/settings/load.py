"""Read a project file, and put what is wrong with it in one plain message."""

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from corpus import InputError, decode_text
from flows.settings.base import Table
from flows.settings.project import Project

MAX_BYTES = 1_000_000


def load_project(path: Path | str) -> Project:
    path = Path(path).absolute()
    return build_project(read_toml(path), path)


def read_toml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"{path}: no such project file. `crowdveil init FILE` writes one.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: over {MAX_BYTES:,} bytes, too large for a project file.")
    try:
        return tomllib.loads(decode_text(path))
    except RecursionError:
        raise InputError(f"{path}: nested too deeply for a project file.") from None
    except ValueError as error:
        raise InputError(
            f"{path}: not valid TOML: {error}. Text needs straight quotes, and a path needs "
            "forward slashes or single quotes. `crowdveil init FILE` writes a project file."
        ) from None


def build_project(tables: Mapping[str, Any], path: Path) -> Project:
    """The project that a file at `path` with these tables would be."""
    if "file" in tables:
        raise InputError(f"{path}: file: unknown key. Did you mean data.path?")
    try:
        return Project.model_validate({**tables, "file": path}, context={"folder": path.parent})
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is the news.
        first = min(error.errors(), key=lambda detail: detail["type"] != "extra_forbidden")
        raise InputError(f"{path}: {_explain(first)}") from None


def _explain(error: ErrorDetails) -> str:
    keys = _keys(Project)
    location = [str(part) for part in error["loc"]]
    if error["type"] == "extra_forbidden":
        return f"{'.'.join(location)}: unknown key.{_suggestion(location, keys)}"
    while location and ".".join(location) not in keys:
        location.pop()
    message = error["msg"].removeprefix("Value error, ").replace("Input should", "should")
    if error["type"] == "missing":
        message = "is required; add it"
    elif error["type"] == "model_type":
        message = f"should be a table, headed [{location[-1]}]"
    elif error["type"] == "is_instance_of":
        message = "should be a path in quotes"
    return f"{'.'.join(location)}: {message.rstrip('.')}." if location else f"{message}."


def _suggestion(location: list[str], keys: list[str]) -> str:
    *table, name = location
    by_name = {key.rpartition(".")[2]: key for key in keys}
    by_name |= {key.split(".")[-1]: key for key in keys if key.split(".")[:-1] == table}
    nearest = difflib.get_close_matches(name.lower(), by_name, n=1, cutoff=0.4)
    return f" Did you mean {by_name[nearest[0]]}?" if nearest else ""


def _keys(table: type[Table]) -> list[str]:
    """Every dotted key that the table and the tables inside it accept."""
    keys = []
    for name, field in table.model_fields.items():
        if field.exclude:
            continue
        keys.append(name)
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, Table):
                keys += [f"{name}.{key}" for key in _keys(kind)]
    return keys
