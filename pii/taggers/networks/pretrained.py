"""A pretrained encoder that reads sliding windows of subwords and gives a vector a word."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from corpus.errors import InputError
from corpus.models.load_transformer import load_pretrained, loading, quiet_transformers
from pii.spans import Span
from pii.taggers.networks.base import Body, Cut, Inputs, Piece, margin
from pii.taggers.units import split_words
from pii.text.windows import Window, windows


class Pretrained(Body):
    def __init__(self, folder: Path, window: int) -> None:
        super().__init__()
        self._stored, self.model = load_pretrained(folder, "encoder")
        with loading(folder, "encoder"):
            self._tokenizer = Tokenizer.from_str(self._stored.backend_tokenizer.to_str())
        if self.model.config.is_encoder_decoder:
            raise InputError(f"{folder} has a decoder too. Choose an encoder, such as BERT.")
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # BERT puts its special tokens around a text, and XLNet after it.
        probe = self._tokenizer.encode("a")
        own = [at for at, sequence in enumerate(probe.sequence_ids) if sequence is not None]
        self._before, self._after = probe.ids[: own[0]], probe.ids[own[-1] + 1 :]
        # RoBERTa spends two positions on padding. XLNet has no limit, and gives -1.
        room = getattr(self.model.config, "max_position_embeddings", -1)
        specials = len(self._before) + len(self._after)
        self._window = min(window, room - specials - 2) if room > 0 else window
        self.width = self.model.config.hidden_size

    def save(self, folder: Path) -> None:
        with quiet_transformers():
            self.model.save_pretrained(folder)
            self._stored.save_pretrained(folder)

    def freeze(self, layers: int) -> None:
        """Leave only what lies above the embeddings and the lowest `layers` layers to be learnt."""
        depth = self.model.config.num_hidden_layers
        lists = (part for part in self.model.modules() if isinstance(part, nn.ModuleList))
        stack = next((part for part in lists if len(part) == depth), nn.ModuleList())
        if layers > len(stack):
            raise InputError(f"This encoder has {len(stack)} layers to freeze; got {layers}.")
        self.model.requires_grad_(False)
        stack[layers:].requires_grad_(True)

    def cut(self, text: str, gold: Sequence[Span] | None) -> Cut:
        words = split_words(text)
        encoded = self._tokenizer.encode(text, add_special_tokens=False)
        ids, offsets = encoded.ids or [0], encoded.offsets or [(0, len(text))]
        starts, ends = [start for start, _ in offsets], [end for _, end in offsets]
        # A word that the tokenizer drops borrows its neighbour's subword, and so is still tagged.
        firsts = [min(bisect_right(ends, start), len(ids) - 1) for start, _ in words]
        stops = [
            max(bisect_left(starts, end), at + 1)
            for (_, end), at in zip(words, firsts, strict=True)
        ]
        context = margin(self._window, training=gold is not None)
        pieces = []
        for read in windows(len(ids), size=self._window, margin=context):
            window = Window(*(bisect_left(firsts, position) for position in read))
            if window.keep_start < window.keep_end:
                ranges = torch.tensor([part[window.start : window.end] for part in (firsts, stops)])
                subwords = torch.tensor(self._before + ids[read.start : read.end] + self._after)
                inputs = {
                    "subwords": subwords,
                    "real": torch.ones_like(subwords),
                    "ranges": ranges.T.clamp(max=read.end) - read.start + len(self._before),
                }
                pieces.append(Piece(window, inputs))
        return Cut(words, pieces)

    def forward(self, inputs: Inputs, lengths: Tensor) -> Tensor:
        output = self.model(input_ids=inputs["subwords"], attention_mask=inputs["real"])
        return _by_word(output.last_hidden_state, inputs["ranges"])

    def all_layers(self, inputs: Inputs) -> Tensor:
        """The mean over layers. The last alone says more of the sentence than of the word."""
        output = self.model(
            input_ids=inputs["subwords"], attention_mask=inputs["real"], output_hidden_states=True
        )
        scaled = [nn.functional.layer_norm(x, x.shape[-1:]) for x in output.hidden_states]
        return _by_word(torch.stack(scaled).mean(0), inputs["ranges"])


def _by_word(vectors: Tensor, ranges: Tensor) -> Tensor:
    """The mean of each word's subwords."""
    positions = torch.arange(vectors.shape[1])
    inside = ((ranges[..., :1] <= positions) & (positions < ranges[..., 1:])).float()
    return inside / inside.sum(-1, keepdim=True).clamp(min=1) @ vectors
