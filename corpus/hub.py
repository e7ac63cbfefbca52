"""Find a pretrained model on this machine, and download it only when it is not there."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from corpus.errors import InputError

_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*")
_WEIGHTS = ("model.safetensors", "model-*-of-*.safetensors")
_VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")
# Data only. Pickled weights and a repository's own code would run on the owner's machine.
_WANTED = [*_WEIGHTS, *_VOCABULARIES, "*.json", "merges.txt", "bpe.codes", "*Dense/*.safetensors"]
_UNWANTED = ["onnx/*", "openvino/*", "coreml/*", "*.py", "*.pkl", "*.bin"]


def fetch_model(name_or_folder: str) -> Path:
    """The local folder of a model: a folder as it is, or a Hugging Face name from the hub's cache.

    A model that is in the cache costs no network request, and so is never updated silently.
    """
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    folder = Path(name_or_folder).expanduser()
    if name_or_folder and folder.is_dir():
        return folder
    if not _HUB_NAME.fullmatch(name_or_folder):
        raise InputError(
            f"The model {name_or_folder!r} is neither a folder nor a Hugging Face name "
            "such as intfloat/e5-small-v2."
        )
    return _cached(name_or_folder) or _download(name_or_folder)


def _snapshot(name: str, *, offline: bool) -> Path:
    import huggingface_hub
    import huggingface_hub.constants

    # The variable comes too late if another library has imported the hub client already.
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    found = huggingface_hub.snapshot_download(
        name, allow_patterns=_WANTED, ignore_patterns=_UNWANTED, local_files_only=offline
    )
    return Path(found)


def _is_whole(folder: Path) -> bool:
    kinds = (("config.json",), _WEIGHTS, _VOCABULARIES)
    return all(any(any(folder.glob(pattern)) for pattern in kind) for kind in kinds)


def _cached(name: str) -> Path | None:
    try:
        folder = _snapshot(name, offline=True)
    except (OSError, ValueError):
        return None
    return folder if _is_whole(folder) else None


def _download(name: str) -> Path:
    try:
        folder = _snapshot(name, offline=False)
    except Exception as error:  # the hub client and its HTTP library share no base class
        cause = os.strerror(code) if (code := getattr(error, "errno", 0)) else type(error).__name__
        raise InputError(
            f"The model {name} is not on this machine and could not be downloaded ({cause}). "
            f"Check the name and the network. Or run `hf download {name} --local-dir FOLDER` on "
            "another machine, copy the folder here, and name it in place of the model."
        ) from None
    if not _is_whole(folder):
        raise InputError(
            f"The model {name} lacks config.json, a tokenizer or safetensors weights. Pickled "
            "weights are never loaded, because they can run code. Choose another model."
        )
    return folder


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hide the progress bars and reports that transformers prints while it loads a model."""
    from transformers.utils import logging

    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()
