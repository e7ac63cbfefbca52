"""Read a project file, and put what is wrong with it in one plain message."""

import difflib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from corpus.errors import InputError
from corpus.pasted_toml import parse_toml
from corpus.tables.encodings import decode_text
from crowdveil.settings.all_tables import JobSettings, origin_of
from crowdveil.settings_base import Choice, SettingsTable

MAX_BYTES = 1_000_000


def load_settings(path: Path | str) -> JobSettings:
    path = Path(path).absolute()
    return build_settings(read_toml(path), path)


def read_toml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"{path}: no such project file. `crowdveil init FILE` writes one.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: over {MAX_BYTES:,} bytes, too large for a project file.")
    text = decode_text(path)
    try:
        return parse_toml(text)
    except RecursionError:
        raise InputError(f"{path}: nested too deeply for a project file.") from None
    except ValueError as error:
        raise InputError(
            f"{path}: not valid TOML: {error}. Text needs straight quotes, and a path needs "
            "forward slashes or single quotes. `crowdveil init FILE` writes a project file."
        ) from None


def build_settings(
    tables: Mapping[str, Any],
    file: Path | None,
    *,
    folder: Path | None = None,
    frame: bool = False,
) -> JobSettings:
    """The settings that a project file with these tables would have.

    Without a file, paths are relative to `folder`, or else to the working folder. `frame` says
    that the records come from a DataFrame.
    """
    folder = folder or (file.parent if file else Path.cwd())
    filled_in = {"file": file, "folder": folder, "tables": tables}
    for key in filled_in.keys() & tables.keys():
        raise InputError(f"{origin_of(file)}: {key}: unknown key. Did you mean data.path?")
    try:
        context = {"folder": folder, "frame": frame}
        return JobSettings.model_validate({**tables, **filled_in}, context=context)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the spelling is the news.
        first = min(error.errors(), key=lambda detail: detail["type"] != "extra_forbidden")
        raise InputError(f"{origin_of(file)}: {_explain(first)}") from None


def as_written(value: Any) -> Any:
    """A Python value as TOML would give it: paths as text, lists for tuples, and no None."""
    if isinstance(value, Mapping):
        return {as_written(k): as_written(v) for k, v in value.items() if v is not None}
    if isinstance(value, list | tuple):
        return [as_written(element) for element in value]
    if hasattr(value, "tolist"):  # from NumPy or pandas
        return as_written(value.tolist())
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _explain(error: ErrorDetails) -> str:
    keys = known_keys(JobSettings)
    location = [str(part) for part in error["loc"]]
    if location == ["privacy", "language_model"]:
        return "privacy.language_model has gone. Delete that line: a job that has begun goes on."
    if error["type"] == "extra_forbidden":
        return f"{'.'.join(location)}: unknown key.{_suggestion(location, keys)}"
    while location and ".".join(location) not in keys:
        location.pop()
    message = error["msg"].removeprefix("Value error, ").replace("Input should", "should")
    if error["type"] == "missing":
        message = "is required; add it"
    elif error["type"] == "model_type":
        message = f"should be a table, headed [{location[-1]}]"
    elif error["type"] in ("int_type", "float_type", "bool_type") and type(error["input"]) is str:
        message += ", with no quotes"
    elif error["type"] == "string_type" and isinstance(error["input"], int | float):
        message = f"should be text, so put {str(error['input']).lower()} in quotes"
    elif error["type"] == "is_instance_of":
        message = "should be a path in quotes"
    message = message.rstrip(".")
    return f"{'.'.join(location)}: {message}." if location else f"{message}."


def _suggestion(location: list[str], keys: list[str]) -> str:
    *table, name = location
    by_name = {key.rpartition(".")[2]: key for key in keys}
    by_name |= {key.split(".")[-1]: key for key in keys if key.split(".")[:-1] == table}
    nearest = difflib.get_close_matches(name.lower(), by_name, n=1, cutoff=0.4)
    return f" Did you mean {by_name[nearest[0]]}?" if nearest else ""


def known_keys(table: type[SettingsTable]) -> list[str]:
    """Every dotted key that the table and the tables inside it accept, of whichever kind."""
    keys = []
    kinds = table.KINDS.values() if issubclass(table, Choice) else [table]
    for name, field in {n: f for kind in kinds for n, f in kind.model_fields.items()}.items():
        if field.exclude:
            continue
        keys.append(name)
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, SettingsTable):
                keys += [f"{name}.{key}" for key in known_keys(kind)]
    return keys
