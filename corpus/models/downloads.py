"""Find a pretrained model on this machine, and download it only when it is not there."""

import io
import logging
import os
import re
import warnings
from pathlib import Path
from typing import Any

from tqdm import tqdm

from corpus.errors import InputError
from corpus.progress import progress

logger = logging.getLogger(__name__)

# The commits of the default models that the tests and the published figures used.
REVISIONS = {
    "HuggingFaceTB/SmolLM2-1.7B-Instruct": "31b70e2e869a7173562077fd711b654946d38674",
    "HuggingFaceTB/SmolLM2-360M-Instruct": "a10cc1512eabd3dde888204e902eca88bddb4951",
    "distilbert/distilbert-base-uncased": "12040accade4e8a0f71eabdb258fecc2e7e948be",
    "dslim/bert-base-NER": "d1a3e8f13f8c3566299d95fcfc9a8d2382a9affc",
    "dslim/bert-base-NER-uncased": "301540b48433e31000058882c971ddd7bc726547",
    "google/flan-t5-base": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    "ibm-granite/granite-4.0-350m": "bd8a1497065c0d6ba1ef19af6b0d2b14bacf71c2",
    "ibm-granite/granite-embedding-97m-multilingual-r2": "d0638e6c9b1f30388df3fd3187951b547c422883",
    "intfloat/e5-small-v2": "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
_LACKING: set[str] = set()
"""The models whose tested commit the hub lacks. It is asked once, and so never during a draw."""
_HUB_NAME = re.compile(r"((?:\w[\w.-]*/)?\w[\w.-]*)(?:@([\w.-]+))?")
_WEIGHTS = ("model.safetensors", "model-*-of-*.safetensors")
_VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")
# Data only. Pickled weights and a repository's own code would run on the owner's machine.
_WANTED = [
    *(*_WEIGHTS, *_VOCABULARIES, "*.json", "merges.txt", "bpe.codes"),
    *("chat_template.jinja", "*Dense/*.safetensors", "*Layer*/*.safetensors"),
]
_UNWANTED = ["onnx/*", "openvino/*", "coreml/*", "*.py", "*.pkl", "*.bin"]


class _NoSuchRevisionError(InputError):
    pass


def fetch_model(name_or_folder: str, *, with_pooling: bool = False) -> Path:
    """The local folder of a model: a folder as it is, or a Hugging Face name from the hub's cache.

    A name may end in `@revision`. A model that is in the cache costs no network request, and so
    is never updated silently. Plain transformers caches a model without the files that say how to
    pool it, so `with_pooling` takes only a copy that has them or is known to have none.
    """
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["USE_HUB_KERNELS"] = "NO"  # or, for a GPU, transformers fetches code and runs it
    folder = Path(name_or_folder).expanduser()
    if name_or_folder and folder.is_dir():
        return folder
    if not (parts := _HUB_NAME.fullmatch(name_or_folder)):
        raise InputError(
            f"The model {name_or_folder!r} is neither a folder nor a Hugging Face name "
            "such as intfloat/e5-small-v2."
        )
    name, revision = parts.groups()
    if revision is None and name in REVISIONS.keys() - _LACKING:
        try:
            return _find(name, REVISIONS[name], with_pooling)
        except _NoSuchRevisionError:  # many mirrors of the hub keep only the newest
            _LACKING.add(name)
            logger.warning("The hub lacks the tested revision of %s, so its newest is used.", name)
    return _find(name, revision, with_pooling)


def _find(name: str, revision: str | None, with_pooling: bool) -> Path:
    try:
        folder = _snapshot(name, revision, offline=True)
        if _is_whole(folder) and (not with_pooling or _knows_its_pooling(name, folder)):
            return folder
    except (OSError, ValueError):
        pass
    folder = _download(name, revision)
    # When the hub is out of reach, its client answers with whatever the cache holds.
    if with_pooling and not _knows_its_pooling(name, folder):
        raise InputError(_not_here(name, "the copy here lacks its pooling files"))
    return folder


def _snapshot(name: str, revision: str | None, *, offline: bool, **options: Any) -> Path:
    with warnings.catch_warnings(action="ignore"):  # in a notebook, of widgets that we do not use
        import huggingface_hub.constants
        from huggingface_hub import snapshot_download

    # The variable comes too late if another library has imported the hub client already.
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    found = snapshot_download(
        name,
        revision=revision,
        allow_patterns=_WANTED,
        ignore_patterns=_UNWANTED,
        local_files_only=offline,
        **options,
    )
    return Path(found)


def _is_whole(folder: Path) -> bool:
    kinds = (("config.json",), _WEIGHTS, _VOCABULARIES)
    return all(any(any(folder.glob(pattern)) for pattern in kind) for kind in kinds)


def _knows_its_pooling(name: str, snapshot: Path) -> bool:
    import huggingface_hub

    if (snapshot / "modules.json").exists():
        return True
    try:
        files = huggingface_hub.get_cached_repo_tree(name, revision=snapshot.name)
    except huggingface_hub.errors.CachedRepoTreeNotFoundError:
        return False
    return all(file.path != "modules.json" for file in files)


def _download(name: str, revision: str | None) -> Path:
    try:
        with progress(f"Downloading {name.rpartition('/')[2]}", 0, "MB") as bar:
            folder = _snapshot(name, revision, offline=False, tqdm_class=_relay_to(bar))
    except Exception as error:  # the hub client and its HTTP library share no base class
        cause = os.strerror(code) if (code := getattr(error, "errno", 0)) else type(error).__name__
        is_refused = any(_status(e) in (403, 404) for e in (error, error.__cause__))
        raise (_NoSuchRevisionError if is_refused else InputError)(_not_here(name, cause)) from None
    if not _is_whole(folder):
        raise InputError(
            f"The model {name} lacks config.json, a tokenizer or safetensors weights. Pickled "
            "weights are never loaded, because they can run code. Choose another model."
        )
    return folder


def _relay_to(bar: tqdm) -> type[tqdm]:
    """In place of the hub's several bars, which show at a terminal only."""

    class Relay(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "position": 99})  # out of the way

        def display(self, *_: Any, **__: Any) -> None:
            if self.unit == "B":
                bar.total = max(bar.total, round(self.total / 1e6))
                bar.n = max(bar.n, round(self.n / 1e6))

    return Relay


def _status(error: BaseException | None) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def _not_here(name: str, cause: str) -> str:
    return (
        f"The model {name} is not on this machine and could not be downloaded ({cause}). "
        f"Check the name and the network. Or run `hf download {name} --local-dir FOLDER` on "
        "another machine, copy the folder here, and name it in place of the model."
    )
