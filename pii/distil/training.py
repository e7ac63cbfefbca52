"""Tune a six-layer encoder on the samples, and write it as an int8 graph."""

import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer

from corpus.models.downloads import fetch_model
from corpus.models.load_transformer import load_pretrained
from corpus.progress import progress
from corpus.safe_writing import atomic_path
from pii.distil.generated import Generator
from pii.distil.sources import TYPES, LabelledPiece, Sample
from pii.ner.onnx_graphs import convert
from pii.ner.small import LABELS, LONGEST, SHAPES, shaped_ids

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_BATCH_TOKENS = 1024
_LEARNING_RATE = 2e-4
_PLAIN_SHARE = 0.2  # of the public samples with no entity, each pass takes this many
_SENTENCES, _DOCUMENTS = 8000, 1800  # generated for each pass

Encoded = tuple[list[int], np.ndarray]  # shaped ids, and [token, label] targets


class Student(torch.nn.Module):
    """Takes `shaped_ids`. A token's shape stands where the encoder had its segment."""

    def __init__(self, encoder: Path) -> None:
        super().__init__()
        self.encoder = load_pretrained(
            encoder,
            "encoder",
            add_pooling_layer=False,
            attn_implementation="eager",
            attention_probs_dropout_prob=0.0,
            hidden_dropout_prob=0.05,
        ).model
        embeddings = self.encoder.embeddings
        embeddings.word_embeddings.requires_grad_(False)  # unseen words keep their neighbours
        segment = embeddings.token_type_embeddings.weight[:1].detach()
        embeddings.token_type_embeddings = torch.nn.Embedding.from_pretrained(
            segment.repeat(SHAPES, 1), freeze=False
        )
        self.head = torch.nn.Linear(self.encoder.config.hidden_size, len(LABELS))

    def forward(self, ids: Any, mask: Any = None) -> Any:
        read = self.encoder(ids // SHAPES, attention_mask=mask, token_type_ids=ids % SHAPES)
        return self.head(read.last_hidden_state)


def open_tokenizer(encoder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(encoder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def encode(tokenizer: Tokenizer, sample: Sample) -> Iterator[Encoded]:
    """The sample in windows. Only the first token of a word has a target, as only it is read."""
    text = "".join(piece.text for piece in sample)
    owners = [index for index, piece in enumerate(sample) for _ in piece.text]
    encoding = tokenizer.encode(text, add_special_tokens=False)
    targets = np.zeros((len(encoding.ids), len(LABELS)), np.float32)
    previous = None
    for row, token, (start, _) in zip(targets, encoding.tokens, encoding.offsets, strict=True):
        if token.startswith("##"):
            continue
        piece = sample[owners[start]]
        row[0] = 1
        if piece.type:
            row[0] -= piece.probability
            row[1 + 2 * TYPES.index(piece.type) + (owners[start] == previous)] = piece.probability
        previous = owners[start]
    ids = shaped_ids(text, encoding)
    opening, closing = (token * SHAPES for token in tokenizer.encode("").ids)
    for first in range(0, len(ids), LONGEST - 2):
        window = slice(first, first + LONGEST - 2)
        yield [opening, *ids[window], closing], np.pad(targets[window], ((1, 1), (0, 0)))


def draw_samples(public: list[Sample], generator: Generator, rng: random.Random) -> list[Sample]:
    """One pass. Some samples are joined to the one before, as sentences are in a record."""
    drawn = [
        generator.with_other_entities(sample) if rng.random() < 0.5 else sample
        for sample in public
        if any(piece.type for piece in sample) or rng.random() < _PLAIN_SHARE
    ]
    drawn += [generator.sentence() for _ in range(_SENTENCES)]
    drawn += [generator.document() for _ in range(_DOCUMENTS)]
    rng.shuffle(drawn)
    joined: list[Sample] = []
    for sample in map(generator.in_any_case, drawn):
        if joined and rng.random() < 0.3:
            joined[-1] += [LabelledPiece(rng.choice("  \n")), *sample]
        else:
            joined.append(sample)
    return joined


def batched(windows: list[Encoded], rng: random.Random) -> list[list[Encoded]]:
    """Batches of like lengths, in random order."""
    batches: list[list[Encoded]] = [[]]
    for window in sorted(windows, key=lambda window: len(window[0])):
        if batches[-1] and (len(batches[-1]) + 1) * len(window[0]) > _BATCH_TOKENS:
            batches.append([])
        batches[-1].append(window)
    rng.shuffle(batches)
    return batches


def loss_of(student: Student, batch: list[Encoded]) -> Any:
    pad = torch.nn.utils.rnn.pad_sequence
    ids = pad([torch.tensor(ids) for ids, _ in batch], batch_first=True)
    targets = pad([torch.from_numpy(targets) for _, targets in batch], batch_first=True)
    has_bfloat16 = torch.backends.cpu.get_cpu_capability() == "AVX512"  # emulated, it is far slower
    with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16):
        logits = student(ids, ids > 0)
    return -(targets * logits.float().log_softmax(-1)).sum() / targets.sum()


def train(
    public: list[Sample], checkpoint: Path, *, passes: int, seconds: float
) -> tuple[Student, Tokenizer] | None:
    """Go on from the checkpoint. Gives None if the time ran out first."""
    deadline = time.monotonic() + seconds
    encoder = fetch_model(ENCODER)
    torch.manual_seed(0)
    student, tokenizer, rng = Student(encoder).train(), open_tokenizer(encoder), random.Random(0)
    generator = Generator(rng)
    batches = []
    for _ in range(passes):
        samples = draw_samples(public, generator, rng)
        batches += batched([w for sample in samples for w in encode(tokenizer, sample)], rng)
    weights = [weight for weight in student.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, _LEARNING_RATE, fused=True)
    step = 0
    if checkpoint.exists():
        step, model_state, optimiser_state = torch.load(checkpoint, weights_only=True)
        student.load_state_dict(model_state)
        optimiser.load_state_dict(optimiser_state)
    with progress("Training", len(batches), "batches", done=step) as bar:
        while step < len(batches) and time.monotonic() < deadline:
            done = (step + 1) / len(batches)
            optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(done / 0.04, 1.02 - done)
            loss = loss_of(student, batches[step])
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimiser.step()
            optimiser.zero_grad()
            step += 1
            bar.set_postfix(loss=loss.item(), refresh=False)
            bar.update()
    with atomic_path(checkpoint) as scratch:
        torch.save((step, student.state_dict(), optimiser.state_dict()), scratch)
    return (student.eval(), tokenizer) if step >= len(batches) else None


def export(student: Student, tokenizer: Tokenizer, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    example = torch.tensor([tokenizer.encode("Ask Ada about it").ids]) * SHAPES
    with tempfile.TemporaryDirectory(dir=out) as scratch:
        convert(student, example, Path(scratch), ["MatMul", "Gather"]).replace(out / "model.onnx")
    tokenizer.save(str(out / "tokenizer.json"), pretty=False)
