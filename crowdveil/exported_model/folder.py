"""Write the folder of an exported model: its data, and a package that pip can install."""

import json
import re
import shutil
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
import safetensors.numpy
import tomli_w

from aggregation.transfer import prediction
from corpus.errors import InputError
from corpus.safe_writing import write_text
from crowdveil.exported_model.runtime.files import (
    ARRAYS,
    DESCRIPTION,
    ENCODER,
    FORMAT,
    Description,
    checksum,
)

CARD, PROJECT, RUNTIME, INIT = "README.md", "pyproject.toml", "runtime", "__init__.py"
_PARTS = (DESCRIPTION, ARRAYS, ENCODER, RUNTIME, INIT)
_INIT = '''\
"""A text classifier that crowdveil exported. README.md says what it does, and who may have it."""

from pathlib import Path

from .runtime.predictor import Predictor, load_predictor


def load(encoder: "str | Path | None" = None, *, exact: bool = False) -> Predictor:
    """`encoder` is the folder of that name in another export, for a model that has none.

    With `exact` the model is slower, and takes no shortcut, even where there is no doubt.
    """
    return load_predictor(Path(__file__).parent, encoder, exact)
'''


def write_folder(
    path: Path,
    about: Description,
    arrays: Mapping[str, np.ndarray],
    card: str,
    write_encoder: Callable[[Path], None] | None,
) -> None:
    """Replace `path` whole, so that nothing of a private model stays beside a shareable one."""
    require_room(path)
    path, data = path.resolve(), safetensors.numpy.save({**arrays, **letter_classes()})
    fields = {"format": FORMAT, "checksum": checksum(about, data), **asdict(about)}
    texts = {
        DESCRIPTION: json.dumps(fields, ensure_ascii=False, indent=1) + "\n",
        CARD: card,
        PROJECT: _project(package_name(path), about, fields["checksum"]),
        INIT: _INIT,
    }
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as scratch:
            new = Path(scratch) / "new"
            new.mkdir(mode=0o777 if about.shareable else 0o700)
            (new / ARRAYS).write_bytes(data)
            for name, text in texts.items():
                write_text(new / name, text)
            (new / RUNTIME).mkdir()
            for source in (Path(__file__).parent / RUNTIME).glob("*.py"):
                shutil.copyfile(source, new / RUNTIME / source.name)
            shutil.copyfile(prediction.__file__, new / RUNTIME / "classifier_math.py")
            if write_encoder:
                write_encoder(new / ENCODER)
            for file in filter(Path.is_file, new.rglob("*")):
                file.chmod(0o644 if about.shareable else 0o600)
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
    own = {DESCRIPTION, ARRAYS, CARD, ENCODER}
    if (path / RUNTIME / "predictor.py").exists():  # else these would be the owner's own
        own |= {PROJECT, RUNTIME, INIT, "__pycache__"}
    is_export = {DESCRIPTION, ARRAYS} <= names <= own
    if (names and not is_export) or path.resolve() == Path.cwd().resolve():
        raise InputError(f"{path} is in use. Name a new or empty folder for the model.")


def package_name(folder: Path) -> str:
    """What the installed model is imported as. It has the word "model", and so hides no library."""
    words = re.findall("[a-z0-9]+", folder.resolve().name.lower())
    name = "_".join(words if "model" in words else [*words, "model"])
    return name if name.isidentifier() else f"model_{'_'.join(words)}"


@cache
def letter_classes() -> dict[str, np.ndarray]:
    """What words are made of, spelt out for Python's `re`, which knows no scripts."""
    import regex

    from aggregation.transfer.features import SPACED, UNSPACED

    every = "".join(map(chr, range(0x110000)))
    classes = {"spaced_letters": f"[{SPACED}]+", "unspaced_letters": f"[{UNSPACED}]+"}
    return {
        name: np.frombuffer(
            "".join(f"{run[0]}-{run[-1]}" for run in regex.findall(pattern, every)).encode(), "u1"
        )
        for name, pattern in classes.items()
    }


def _project(name: str, about: Description, digest: str) -> str:
    """The package's pyproject.toml.

    It asks for libraries at least as new as those that wrote the encoder's files, and below the
    next major version, which may change how they are called.
    """
    needs = [
        f"{library}>={'.'.join(version(library).split('.')[:2])},<2"
        for library in ("onnxruntime", "tokenizers")
    ]
    project = {
        "name": name,
        "version": f"{FORMAT}+{digest[:12]}",
        "readme": CARD,
        "requires-python": ">=3.11",
        "dependencies": ["numpy", *needs],
        # PyPI refuses a package that has this.
        "classifiers": [] if about.shareable else ["Private :: Do Not Upload"],
    }
    wheel = {"only-include": list(_PARTS), "sources": {"": name}}
    return tomli_w.dumps(
        {
            "build-system": {"requires": ["hatchling"], "build-backend": "hatchling.build"},
            "project": project,
            "tool": {"hatch": {"build": {"ignore-vcs": True, "targets": {"wheel": wheel}}}},
        }
    )
