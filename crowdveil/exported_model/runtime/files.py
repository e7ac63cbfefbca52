"""Read a model's folder. Its description and arrays are data: nothing is run or unpickled."""

import hashlib
import json
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np

FORMAT = 2
DESCRIPTION, ARRAYS, ENCODER = "model.json", "classifier.safetensors", "encoder"

_KINDS = {
    "question": str,
    "labels": list,
    "shareable": bool,
    "voters": str,
    "text_columns": list,
    "encoder": str,
    "probe": list,
}
_ITEMS = {"labels": str, "text_columns": str, "probe": float}
_DTYPES = {"F64": "<f8", "F32": "<f4", "I64": "<i8", "U8": "u1"}


class ModelError(ValueError):
    """The folder cannot serve as a model. The message says why, and what to do."""


@dataclass
class Description:
    """What model.json holds, beside its format and a checksum."""

    question: str
    labels: list[str]
    shareable: bool
    voters: str
    """Empty if people alone voted; else "simulated", or how far it is "model-labelled"."""
    encoder: str
    encoder_revision: str | None
    probe: list[float]
    """The encoder's vector for a fixed sentence, by which another encoder is told from it."""
    text_columns: list[str] = field(default_factory=lambda: ["text"])
    id_column: str | None = None


def read_model(folder: Path) -> tuple[Description, dict[str, np.ndarray]]:
    if not folder.is_dir():
        raise ModelError(f"{folder} is not a folder. Name one that `crowdveil export` wrote.")
    written = _read(folder, DESCRIPTION)
    try:
        given = json.loads(written)
        version = given["format"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise damaged(folder, f"{DESCRIPTION} cannot be read") from None
    if isinstance(version, int) and version > FORMAT:
        raise ModelError(
            f"{folder} is a model of format {version}, and this crowdveil reads up to format "
            f"{FORMAT}. Upgrade crowdveil."
        )
    if wrong := [key for key in _KINDS if not _is_sound(key, given.get(key))]:
        raise damaged(folder, f"{wrong[0]} in {DESCRIPTION} is missing or wrong")
    about = Description(**{part.name: given.get(part.name) for part in fields(Description)})
    data = _read(folder, ARRAYS)
    if version not in range(1, FORMAT + 1) or given.get("checksum") != checksum(about, data):
        raise damaged(folder, f"{ARRAYS} and {DESCRIPTION} are not as they were exported")
    try:
        arrays = _arrays(data)
        rows = len(arrays["centre"]) + len(arrays["idf"]) + 1
        fit = arrays["coefficients"].shape == (rows, len(about.labels))
    except (ValueError, KeyError, TypeError):
        raise damaged(folder, "its arrays cannot be read") from None
    if not (fit and len(arrays["centre"]) == len(about.probe)):
        raise damaged(folder, "its arrays do not fit its labels")
    return about, arrays


def checksum(about: Description, arrays: bytes) -> str:
    """Of the arrays and the labels, which in another order would give wrong answers silently."""
    return hashlib.sha256(json.dumps(about.labels).encode() + arrays).hexdigest()


def damaged(folder: Path, reason: str) -> ModelError:
    return ModelError(
        f"{folder} is not a whole model: {reason}. Copy the folder again, or export it again."
    )


def _is_sound(key: str, value: Any) -> bool:
    if key not in _ITEMS or not isinstance(value, list):
        return isinstance(value, _KINDS[key])
    return bool(value) and all(isinstance(item, _ITEMS[key]) for item in value)


def _read(folder: Path, name: str) -> bytes:
    try:
        return (folder / name).read_bytes()
    except FileNotFoundError:
        raise damaged(folder, f"it has no {name}") from None
    except OSError as error:
        raise ModelError(f"{folder / name} cannot be read: {error.strerror}.") from None


def _arrays(data: bytes) -> dict[str, np.ndarray]:
    """A safetensors file is the length of its header, the header in JSON, and the arrays' bytes."""
    end = 8 + int.from_bytes(data[:8], "little")
    header, body = json.loads(data[8:end]), data[end:]
    return {
        name: np.frombuffer(body[slice(*a["data_offsets"])], _DTYPES[a["dtype"]]).reshape(
            a["shape"]
        )
        for name, a in header.items()
    }
