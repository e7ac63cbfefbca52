"""Load a pretrained transformer from data files alone: no pickle, and none of its own code."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

from corpus.errors import InputError
from corpus.models.downloads import fetch_model
from corpus.progress import estimated

Kind = Literal["encoder", "causal", "masked", "seq2seq", "tokens"]
DATA_ONLY = {"local_files_only": True, "trust_remote_code": False}
FREE_THE_GPU = 'Free the GPU, or set CUDA_VISIBLE_DEVICES="" to use the CPU.'


class _Head(NamedTuple):
    auto_class: str
    description: str
    example: str
    unused: tuple[str, ...] = ()  # the parts that may lack weights


_HEADS: dict[Kind, _Head] = {
    "encoder": _Head("AutoModel", "an encoder", "intfloat/e5-small-v2", ("pooler.", "decoder.")),
    "causal": _Head(
        "AutoModelForCausalLM", "a causal language model", "HuggingFaceTB/SmolLM2-360M-Instruct"
    ),
    "masked": _Head(
        "AutoModelForMaskedLM", "a masked language model", "distilbert/distilbert-base-uncased"
    ),
    "seq2seq": _Head("AutoModelForSeq2SeqLM", "a text-to-text model", "google/flan-t5-base"),
    "tokens": _Head(
        "AutoModelForTokenClassification", "a token-classification model", "dslim/bert-base-NER"
    ),
}


class Loaded(NamedTuple):
    tokenizer: Any
    model: Any


def load_pretrained(name: str | Path, kind: Kind, **options: Any) -> Loaded:
    """A model, by its Hugging Face name or its folder, on the CPU and in evaluation mode.

    It is in float32 unless `options`, which go to `from_pretrained`, name a `dtype`.
    """
    folder = fetch_model(str(name))  # a missing model is reported before the slow import
    head = _HEADS[kind]
    with estimated(f"Loading {head.description}", 10, folder), loading(name, kind):
        import transformers

        model, report = getattr(transformers, head.auto_class).from_pretrained(
            folder,
            use_safetensors=True,
            output_loading_info=True,
            **{"dtype": "float32", **options},
            **DATA_ONLY,
        )
        # transformers fills in a missing weight at random.
        if any(not key.startswith(head.unused) for key in report["missing_keys"]):
            raise ValueError("some of its weights are missing")
        return Loaded(_tokenizer(folder), model.eval())


def load_description(name: str | Path, kind: Kind) -> tuple[Any, Any]:
    """A model's tokenizer and configuration, without the cost of its weights."""
    folder = fetch_model(str(name))
    import transformers

    with loading(name, kind):
        return _tokenizer(folder), transformers.AutoConfig.from_pretrained(folder, **DATA_ONLY)


def _tokenizer(folder: Path) -> Any:
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **DATA_ONLY)
    # Where the files hold no vocabulary, transformers makes up an empty one.
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise ValueError("its vocabulary is missing")
    return tokenizer


@contextmanager
def loading(name: str | Path, kind: Kind) -> Iterator[None]:
    """Report any failure as a model that cannot be used. Its message is shown: give it no text."""
    try:
        with quiet_transformers():
            yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # transformers and the libraries under it share no base class
        head, reason = _HEADS[kind], str(error).partition("\n")[0].rstrip(".")
        if reason.startswith("CUDA"):
            raise InputError(
                f"{name} could not be loaded on the GPU ({reason}). {FREE_THE_GPU}"
            ) from None
        raise InputError(
            f"{name} could not be loaded as {head.description} ({reason or type(error).__name__}). "
            "It needs config.json, a tokenizer and safetensors weights. Copy the whole folder "
            f"again, or choose a model such as {head.example}."
        ) from None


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


def is_full_gpu(error: BaseException) -> bool:
    """By the name of torch's error, so that asking does not import torch."""
    return (type(error).__module__, type(error).__name__) == ("torch", "OutOfMemoryError")


def best_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"
