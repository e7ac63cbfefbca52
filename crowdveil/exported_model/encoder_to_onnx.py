"""Convert a job's sentence encoder to ONNX, and make sure that it gives the same vectors."""

import json
import tempfile
from pathlib import Path

from corpus import Encoder
from corpus.errors import InputError
from corpus.models.encoder import DEFAULT_ENCODER
from corpus.progress import estimated
from crowdveil.exported_model.runtime import onnx_encoder
from crowdveil.exported_model.runtime.predictor import PROBE

SAME_VECTOR = 0.99999  # in cosine
# A trace can build in a length or a batch's size, and some models treat far tokens differently.
_TRIALS = [PROBE, PROBE.replace("3", "4"), "a", "Grüße, [SEP] 你好 🙂\n\tİ ﬁ", f"{PROBE} " * 45]


def convert_encoder(encoder: Encoder, folder: Path) -> None:
    """Fill `folder` with what `OnnxEncoder` reads."""
    expected = encoder.encode_each(_TRIALS)
    folder.mkdir()
    with (
        estimated("Converting the encoder", 10, encoder.name),
        tempfile.TemporaryDirectory(dir=folder) as scratch,
    ):
        try:
            traced = Path(scratch) / onnx_encoder.GRAPH
            windows = encoder.write_onnx(traced, folder / onnx_encoder.TOKENIZER)
            (folder / onnx_encoder.WINDOWS).write_text(json.dumps(windows))
            onnx_encoder.open_session(traced, simplified=folder)
            found = onnx_encoder.OnnxEncoder(folder).encode(_TRIALS)
        except (OSError, MemoryError):
            raise
        except Exception as error:  # the exporter and the runtime share no base class
            raise _refusal(encoder, type(error).__name__) from None
    if not (found * expected).sum(axis=1).min() >= SAME_VECTOR:
        raise _refusal(encoder, "its vectors change")


def _refusal(encoder: Encoder, cause: str) -> InputError:
    return InputError(
        f"The encoder {encoder.name} does not convert to ONNX ({cause}), so the model cannot be "
        f"exported. Set labels.encoder to another, such as {DEFAULT_ENCODER}, and export again."
    )
