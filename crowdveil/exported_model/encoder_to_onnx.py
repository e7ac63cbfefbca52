"""Convert a job's sentence encoder to ONNX, and make sure that it gives the same vectors."""

from __future__ import annotations

import json
import tempfile
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from corpus import Encoder
from corpus.errors import InputError
from corpus.models.encoder_with_cache import DEFAULT_ENCODER
from corpus.models.load_transformer import is_full_gpu, quiet_transformers
from corpus.progress import estimated
from crowdveil.exported_model.runtime import onnx_encoder
from crowdveil.exported_model.runtime.predictor import PROBE

if TYPE_CHECKING:
    from corpus.models.encode_in_windows import SentenceModel

SAME_VECTOR = 0.99999  # in cosine
# A trace can build in a length or a batch's size, and some models treat far tokens differently.
_TRIALS = [PROBE, PROBE.replace("3", "4"), "a", "Grüße, [SEP] 你好 🙂\n\tİ ﬁ", f"{PROBE} " * 45]


def convert_encoder(encoder: Encoder, folder: Path) -> None:
    """Fill `folder` with what `OnnxEncoder` reads."""
    from crowdveil.exported_model.graph_in_int8 import write_graph_in_int8

    expected = encoder.encode_each(_TRIALS)
    folder.mkdir()
    with (
        estimated("Converting the encoder", 10, encoder.name),
        tempfile.TemporaryDirectory(dir=folder) as scratch,
    ):
        try:
            traced = Path(scratch) / onnx_encoder.GRAPH
            _write_graph(encoder.model, traced)
            _write_tokenizer(encoder.model, folder / onnx_encoder.TOKENIZER)
            (folder / onnx_encoder.WINDOWS).write_text(json.dumps(_windows(encoder.model)))
            onnx_encoder.open_session(traced, simplified=folder)
            write_graph_in_int8(folder / onnx_encoder.GRAPH, folder / onnx_encoder.ROUGH_GRAPH)
            converted = onnx_encoder.OnnxEncoder(folder)
            found = converted.encode(_TRIALS)
            converted.rough().encode([PROBE])  # so that it fails here, and not on the server
        except (OSError, MemoryError):
            raise
        except Exception as error:  # the exporter and the runtime share no base class
            if is_full_gpu(error):
                raise
            raise _refusal(encoder, type(error).__name__) from None
    if not (found * expected).sum(axis=1).min() >= SAME_VECTOR:
        raise _refusal(encoder, "its vectors change")


def _write_graph(model: SentenceModel, path: Path) -> None:
    """A graph from `ids`, unpadded windows of one length, to their vectors."""
    import torch

    class Unpadded(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model.network

        def forward(self, ids: torch.Tensor) -> torch.Tensor:
            features = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
            prompt = {"prompt_length": model.head if model.prefix else 0}
            return self.model(features | prompt)["sentence_embedding"]

    example = torch.tensor([model.tokenize(["a b c d"])[0][: model.size]] * 2)
    with warnings.catch_warnings(action="ignore"), quiet_transformers():
        torch.onnx.export(
            Unpadded().eval(),
            (example.to(model.device),),
            path,
            input_names=["ids"],
            dynamic_axes={"ids": {0: "windows", 1: "tokens"}},
            opset_version=17,
            dynamo=False,
        )


def _write_tokenizer(model: SentenceModel, path: Path) -> None:
    from tokenizers import Tokenizer

    plain = Tokenizer.from_str(model.tokenizer.backend_tokenizer.to_str())
    plain.no_truncation()
    plain.no_padding()
    plain.save(str(path), pretty=False)


def _windows(model: SentenceModel) -> dict[str, int | str]:
    """How a text is made into windows."""
    sizes = {"head": model.head, "tail": model.tail, "size": model.size}
    return {"prefix": model.prefix, "closing": model.tokenizer.eos_token_id or 0, **sizes}


def _refusal(encoder: Encoder, cause: str) -> InputError:
    return InputError(
        f"The encoder {encoder.name} does not convert to ONNX ({cause}), so the model cannot be "
        f"exported. Set labels.encoder to another, such as {DEFAULT_ENCODER}, and export again."
    )
