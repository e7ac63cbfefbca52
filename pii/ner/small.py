"""The small model that ships in the package. docs/reference/pii.md has its card."""

from functools import cache
from pathlib import Path

from tokenizers import Encoding, Tokenizer

from pii.ner.model_loading import TokenModel
from pii.ner.onnx_graphs import onnx_forward

FOLDER = Path(__file__).with_name("small_model")
LABELS = ["O", "B-PER", "I-PER", "B-LOC", "I-LOC", "B-ORG", "I-ORG"]
LONGEST = 96
SHAPES = 8


def shaped_ids(text: str, encoding: Encoding) -> list[int]:
    """Each token's id times `SHAPES`, plus what an uncased vocabulary hides from the model.

    That is whether the token is in lower case, capitalised, in capitals or mixed, and whether it
    opens a line.
    """
    ids, position = [], 0
    for token, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
        piece = text[start:end]
        case = 0 if piece == piece.lower() else 1 if piece.istitle() else 2 + (not piece.isupper())
        opens_line = start < end and (position == 0 or "\n" in text[position:start])
        ids.append(token * SHAPES + case + 4 * opens_line)
        position = end
    return ids


@cache
def load_small_model(folder: Path = FOLDER) -> TokenModel:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.encode_special_tokens = True
    return TokenModel(tokenizer, LABELS, LONGEST, onnx_forward(folder / "model.onnx"), shaped_ids)
