"""The folder that holds an exported model. All of it is data: nothing in it is run or unpickled."""

import hashlib
import json
import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from corpus import InputError
from corpus.files import write_text

if TYPE_CHECKING:
    from aggregation.transfer.classifier import Classifier

FORMAT = 1
DESCRIPTION, ARRAYS, CARD, ENCODER = "model.json", "classifier.safetensors", "README.md", "encoder"
PROBE = "The quick brown fox asked for a refund on 3 May."
"""Its vector shows whether an encoder is the one that the classifier was fitted with."""

_ENCODER_FILES = (".json", ".safetensors", ".txt", ".model", ".codes")


class Description(BaseModel):
    """What model.json holds, beside its format and a checksum."""

    question: str
    labels: Annotated[list[str], Field(min_length=2)]
    shareable: bool
    voters: str
    """Empty if people alone voted; else "simulated", or how far it is "model-labelled"."""
    text_columns: Annotated[list[str], Field(min_length=1)] = ["text"]
    id_column: str | None = None
    encoder: str
    encoder_revision: str | None = None
    probe: list[FiniteFloat]


def write_folder(
    path: Path, about: Description, classifier: "Classifier", card: str, encoder: Path | None
) -> None:
    """Replace `path` whole, so that nothing of a private model stays beside a shareable one."""
    require_room(path)
    path, arrays = path.resolve(), classifier.to_bytes()
    fields = {"format": FORMAT, "checksum": _checksum(about, arrays), **about.model_dump()}
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as scratch:
            new = Path(scratch) / "new"
            new.mkdir(mode=0o777 if about.shareable else 0o700)
            (new / ARRAYS).write_bytes(arrays)
            write_text(new / DESCRIPTION, json.dumps(fields, ensure_ascii=False, indent=1) + "\n")
            write_text(new / CARD, card)
            for name in (ARRAYS, DESCRIPTION, CARD):
                (new / name).chmod(0o644 if about.shareable else 0o600)
            if encoder is not None:
                _copy_encoder(encoder, new / ENCODER)
            if path.exists():
                path.rename(Path(scratch) / "old")
            new.rename(path)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror}. Choose another place."
        ) from None


def require_room(path: Path) -> None:
    """The folder must be new or empty, or hold an earlier export and nothing else."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file. Name a new or empty folder for the model.")
    names = {child.name for child in path.iterdir()} if path.exists() else set()
    is_export = {DESCRIPTION, ARRAYS} <= names <= {DESCRIPTION, ARRAYS, CARD, ENCODER}
    if (names and not is_export) or path.resolve() == Path.cwd().resolve():
        raise InputError(f"{path} is in use. Name a new or empty folder for the model.")


def read_folder(path: Path) -> tuple[Description, "Classifier"]:
    from aggregation.transfer.classifier import Classifier

    if not path.is_dir():
        raise InputError(f"{path} is not a folder. Name one that `crowdveil export` wrote.")
    written = _read(path, DESCRIPTION)
    try:
        fields = json.loads(written)
        version = fields["format"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise _damaged(path, f"{DESCRIPTION} cannot be read") from None
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"{path} is a model of format {version}, and this crowdveil reads up to format "
            f"{FORMAT}. Upgrade crowdveil."
        )
    try:
        about = Description.model_validate(fields)
    except ValidationError as error:
        key = error.errors()[0]["loc"][0]
        raise _damaged(path, f"{key} in {DESCRIPTION} is missing or wrong") from None
    arrays = _read(path, ARRAYS)
    if version != FORMAT or fields.get("checksum") != _checksum(about, arrays):
        raise _damaged(path, f"{ARRAYS} and {DESCRIPTION} are not as they were exported")
    try:
        classifier = Classifier.from_bytes(arrays)
    except ValueError as error:
        raise _damaged(path, str(error)) from None
    if (classifier.classes, len(classifier.features.centre)) != (
        len(about.labels),
        len(about.probe),
    ):
        raise _damaged(path, "its arrays do not fit its labels")
    return about, classifier


def _read(folder: Path, name: str) -> bytes:
    try:
        return (folder / name).read_bytes()
    except FileNotFoundError:
        raise _damaged(folder, f"it has no {name}") from None
    except OSError as error:
        raise InputError(f"{folder / name} cannot be read: {error.strerror}.") from None


def _damaged(path: Path, reason: str) -> InputError:
    return InputError(
        f"{path} is not a whole model: {reason}. Copy the folder again, or export it again."
    )


def _checksum(about: Description, arrays: bytes) -> str:
    """It covers the labels too, since in another order they would give wrong answers silently."""
    return hashlib.sha256(json.dumps(about.labels).encode() + arrays).hexdigest()


def _copy_encoder(source: Path, target: Path) -> None:
    for file in source.rglob("*"):
        if file.suffix in _ENCODER_FILES and file.is_file():
            copy = target / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
