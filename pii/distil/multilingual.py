"""Train the multilingual model's tagging layers. The encoder under them stays as it is.

Each source is encoded once and kept, so training again without one takes a minute or two.
"""

import random
import re
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

from corpus.progress import tracked
from corpus.safe_writing import atomic_path
from pii.distil.generated import Generator
from pii.distil.sources import TYPES, Sample, labelled_samples, nameless_texts
from pii.ner.multilingual_encoder import LONGEST, load_encoder, marked_ids
from pii.ner.small import LABELS
from pii.text.folding import fold

SOURCES = ("generated", "languages", "chat", "wnut17", "tab")
_SENTENCES = {"de": 800, "es": 550, "fr": 550, "it": 450, "pl": 450, "nl": 150, "pt": 150}
_HIDDEN, _STRETCH, _BATCH, _PASSES = 256, 16, 24, 6
_LEARNING_RATE, _DROPOUT = 2e-3, 0.3
# WNUT's creators labelled nothing in these, though many hold a name.
_UNLABELLED = re.compile(r"[@#]\w+|https?://\S+")


def draw(source: str, data: Path) -> list[Sample]:
    """A source's samples, in a mix of letter cases."""
    rng = random.Random(source)
    generator = Generator(rng)

    def some(samples: list[Sample], with_entity: int, plain: int) -> list[Sample]:
        rng.shuffle(samples)
        named = [sample for sample in samples if any(piece.type for piece in sample)]
        others = [sample for sample in samples if not any(piece.type for piece in sample)]
        return named[:with_entity] + others[:plain]

    match source:
        case "generated":
            samples = [generator.sentence() for _ in range(2200)] + generator.sentences_in(
                "en", 1100
            )
            samples += [generator.document() for _ in range(500)]
        case "languages":
            samples = [s for code, n in _SENTENCES.items() for s in generator.sentences_in(code, n)]
        case "chat":
            files = ("ner/self_disclosure.jsonl", "ner/carrier_dialogue.jsonl")
            texts = [text for name in files for text in nameless_texts(data, name)]
            samples = some([*map(generator.retyped, texts)], 1100, 1300)
        case "wnut17":
            samples = some(labelled_samples(data)["ner/wnut17_train.jsonl"], 1300, 800)
            samples += map(generator.with_other_entities, samples[:600])
        case _:
            lines = labelled_samples(data)["ner/tab_train.jsonl"]
            samples = some([s for s in lines if sum(len(p.text) for p in s) < 450], 350, 60)
    return [*map(generator.in_any_case, samples)]


def encode(sample: Sample, ignored: re.Pattern[str] | None) -> tuple[np.ndarray, np.ndarray]:
    """The vector and the target of each word. A target of zeros teaches nothing."""
    encoder = load_encoder()
    sample = [piece._replace(text=fold(piece.text).text) for piece in sample]
    text = "".join(piece.text for piece in sample)
    owners = [index for index, piece in enumerate(sample) for _ in piece.text]
    skipped = {i for m in (ignored.finditer(text) if ignored else ()) for i in range(*m.span())}
    encoding = encoder.tokenizer.encode(text)
    ids = marked_ids(text, encoding)
    vectors, lengths = encoder.vectors(ids[:-1][: LONGEST - 1] + ids[-1:])
    targets, previous = np.zeros((len(vectors), len(LABELS)), np.float32), None
    for target, last in zip(targets[1:-1], np.cumsum(lengths)[1:-1] - 1, strict=True):
        end = encoding.offsets[last][1] - 1  # "PrayForParis" counts as its last part
        piece = sample[owners[end]]
        if end not in skipped:
            target[0] = 1
            if piece.type:
                target[0] -= piece.probability
                target[1 + 2 * TYPES.index(piece.type) + (owners[end] == previous)] = (
                    piece.probability
                )
        previous = owners[end]
    return vectors.astype(np.float16), targets


def encoded(source: str, data: Path, work: Path) -> tuple[np.ndarray, np.ndarray]:
    """The words of all the source's samples, end to end."""
    kept = work / f"{source}.npz"
    if not kept.exists():
        ignored = _UNLABELLED if source == "wnut17" else None
        samples = tracked(draw(source, data), f"Encoding {source}", "texts")
        vectors, targets = map(
            np.concatenate, zip(*(encode(s, ignored) for s in samples), strict=True)
        )
        with atomic_path(kept) as scratch, scratch.open("wb") as file:
            np.savez(file, vectors=vectors, targets=targets)
    with np.load(kept) as arrays:
        return arrays["vectors"], arrays["targets"]


def fit(vectors: np.ndarray, targets: np.ndarray) -> dict[str, torch.Tensor]:
    """The weights for `pii.ner.multilingual.tag`, learnt from random stretches of words."""
    torch.manual_seed(0)
    words, wanted = torch.from_numpy(vectors), torch.from_numpy(targets)
    some = words[:: 1 + len(words) // 20_000].float()
    centre, spread = some.mean(0), some.std(0) + 0.1
    hidden, out = torch.nn.Linear(len(centre), _HIDDEN), torch.nn.Linear(3 * _HIDDEN, len(LABELS))
    optimiser = torch.optim.AdamW(
        [*hidden.parameters(), *out.parameters()], weight_decay=0.1, fused=True
    )
    steps = _PASSES * (1 + len(words) // (_BATCH * _STRETCH))
    for step in tracked(range(steps), "Training", "batches"):
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(20 * step / steps, 1 - step / steps)
        places = torch.randint(len(words) - _STRETCH - 1, (_BATCH, 1)) + torch.arange(_STRETCH + 2)
        kept = torch.nn.functional.dropout(torch.ones(_BATCH, 1, len(centre)), _DROPOUT)
        read = hidden((words[places].float() - centre) * (kept / spread)).relu()
        logits = out(torch.cat([read[:, :-2], read[:, 1:-1], read[:, 2:]], dim=-1))
        loss = -(wanted[places[:, 1:-1]] * logits.log_softmax(-1)).sum(-1).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    scaled = (hidden.weight / spread).half().float()  # as it is stored, so that the bias fits it
    return {
        "hidden": scaled.T.half(),
        "hidden_bias": hidden.bias - scaled @ centre,
        "out": out.weight.T,
        "out_bias": out.bias,
    }


def train_layers(data: Path, work: Path, out: Path, without: tuple[str, ...] = ()) -> None:
    parts = [encoded(source, data, work) for source in SOURCES if source not in without]
    weights = fit(*map(np.concatenate, zip(*parts, strict=True)))
    with atomic_path(out) as scratch:
        save_file({name: array.detach().contiguous() for name, array in weights.items()}, scratch)
