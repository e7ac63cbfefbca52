"""A trained tagger, and its folder."""

import json
import shutil
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from corpus.errors import InputError
from corpus.safe_writing import write_text
from corpus.tables.cells import clean
from pii.spans import Span
from pii.taggers.examples import Example
from pii.taggers.settings import Settings

if TYPE_CHECKING:
    from pii.taggers.networks.labeller import Labeller

FORMAT = 1
_MANIFEST = "tagger.json"
_READING_ERRORS = (OSError, ValueError, LookupError, TypeError, AttributeError, RuntimeError)


class Tagger:
    """Made by `train_tagger` or `load_tagger`. `history` is each epoch's validation F1."""

    def __init__(self, labeller: "Labeller", history: Sequence[float]) -> None:
        self._labeller = labeller.eval()
        self.settings: Settings = labeller.settings
        self.types: tuple[str, ...] = tuple(labeller.types)
        self.history = tuple(history)

    def predict(self, text: str) -> list[Span]:
        """The spans of one text of any length, in order. No other text affects them."""
        return self.predict_many([text])[0]

    def predict_many(self, texts: Iterable[str]) -> list[list[Span]]:
        """Faster, for scoring. Texts share batches, which can move a score's last digits."""
        return self._labeller.find(self._labeller.cut([clean(text) for text in texts]))

    def save(self, folder: Path) -> None:
        """Write a new folder, for its owner only. It appears whole or not at all."""
        folder = Path(folder)
        check_free(folder)
        scratch = Path(tempfile.mkdtemp(dir=folder.parent, prefix=f".{folder.name}."))
        manifest = {
            "format": FORMAT,
            "settings": {k: v for k, v in asdict(self.settings).items() if v is not None},
            "types": self.types,
            "history": self.history,
            "vocabulary": self._labeller.vocabulary,
        }
        try:
            self._labeller.save_weights(scratch)
            write_text(scratch / _MANIFEST, json.dumps(manifest))
            scratch.replace(folder)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def check_free(folder: Path) -> None:
    """Refuse a place where a tagger could not be saved, or would replace something."""
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{folder} exists already. Name a new folder, or remove that one.")
        folder.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder.parent).close()
    except OSError as error:
        raise InputError(
            f"{folder} cannot be written: {error.strerror}. Choose another place."
        ) from None


def train_tagger(
    examples: Sequence[Example],
    settings: Settings | None = None,
    *,
    validation: Sequence[Example] | None = None,
    lexicon: Mapping[str, str] | None = None,
) -> Tagger:
    """Train, and keep the epoch with the best F1 on `validation`.

    Without `validation`, a tenth of the examples is held out; with an empty one, the last epoch
    is kept. `lexicon` gives cps-lstm terms and their types beyond those in the examples.
    """
    from pii.taggers.training import train

    settings = (settings or Settings()).with_defaults()
    if lexicon and settings.fusion in (None, "none"):
        raise InputError("Only cps-lstm with attention or average fusion uses a lexicon.")
    return Tagger(*train(examples, settings, validation, lexicon or {}))


def load_tagger(folder: Path) -> Tagger:
    """Open a saved tagger, once a process. It needs no network, and runs no code of the folder."""
    folder = Path(folder).resolve()
    try:
        status = (folder / _MANIFEST).stat()
    except OSError:
        raise InputError(
            f"{folder} has no readable {_MANIFEST}. Name a folder that `crowdveil tagger train` "
            "wrote."
        ) from None
    return _load(folder, (status.st_ino, status.st_mtime_ns))


@lru_cache(maxsize=8)
def _load(folder: Path, version: tuple[int, int]) -> Tagger:
    from safetensors import SafetensorError

    try:
        manifest = _read_manifest(folder)
        from pii.taggers.networks.labeller import Labeller

        stored = manifest["settings"]
        if "features" in stored:
            stored["features"] = tuple(stored["features"])
        settings = Settings(**stored)
        labeller = Labeller.load(folder, settings, manifest["types"], manifest["vocabulary"])
        return Tagger(labeller, manifest["history"])
    except InputError:
        raise
    except (*_READING_ERRORS, SafetensorError):
        raise InputError(
            f"The tagger in {folder} is damaged or incomplete. Copy the whole folder again, "
            "or train it anew."
        ) from None


def _read_manifest(folder: Path) -> dict[str, Any]:
    manifest = json.loads((folder / _MANIFEST).read_text(encoding="utf-8"))
    if (found := int(manifest["format"])) > FORMAT:
        raise InputError(
            f"The tagger in {folder} has format {found}, and this crowdveil reads up to format "
            f"{FORMAT}. Upgrade crowdveil."
        )
    return manifest
