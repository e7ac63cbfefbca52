"""Tiny corpora and encoders, which train in a moment."""

import itertools
import random
from types import SimpleNamespace

import pytest

from flows.cli import main
from pii.spans import Span
from pii.taggers.examples import Example

ANIMALS = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen", "jay", "owl", "pig", "ram"]
VALUES = [f"{a} {b}" for a, b in itertools.permutations(ANIMALS, 2)]
FRAMES = [("my name is ", " okay", "NAME"), ("so the code was ", " then", "CODE")]


def make_examples(values):
    """Each value as a name, as a code and as neither, so that only the context tells."""
    examples = [Example(f"we saw a {value} there") for value in values[::2]]
    for value, (before, after, kind) in itertools.product(values, FRAMES):
        span = Span(len(before), len(before) + len(value), kind)
        examples.append(Example(before + value + after, (span,)))
    return examples


@pytest.fixture(scope="session")
def animals():
    values = random.Random(0).sample(VALUES, 40)
    return SimpleNamespace(train=make_examples(values[:30]), test=make_examples(values[30:]))


@pytest.fixture(scope="session")
def make_encoder(tmp_path_factory):
    """Saves an untrained encoder of an architecture, with a tokenizer, and gives its folder."""
    import tokenizers
    import torch
    import transformers

    words = "[PAD] [UNK] [CLS] [SEP] ##s my name is okay so the code was then we saw a there"
    vocabulary = {word: code for code, word in enumerate([*words.split(), *ANIMALS])}
    layers = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    layers |= {"intermediate_size": 32, "max_position_embeddings": 40}
    shapes = {
        "bert": layers,
        "electra": layers | {"embedding_size": 16},
        "xlnet": {
            "d_model": 32,
            "n_layer": 2,
            "n_head": 2,
            "d_inner": 32,
            "initializer_range": 0.1,
        },
    }

    def make(architecture):
        folder = tmp_path_factory.mktemp(architecture)
        tokenizer = tokenizers.Tokenizer(tokenizers.models.WordPiece(vocabulary, unk_token="[UNK]"))
        tokenizer.normalizer = tokenizers.normalizers.BertNormalizer()
        tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
        tokenizer.post_processor = tokenizers.processors.TemplateProcessing(
            "$A [SEP] [CLS]" if architecture == "xlnet" else "[CLS] $A [SEP]",
            special_tokens=[("[CLS]", 2), ("[SEP]", 3)],
        )
        tokenizer.enable_truncation(8)  # as some published tokenizers have
        transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
        config = transformers.AutoConfig.for_model(
            architecture, vocab_size=len(vocabulary), **shapes[architecture]
        )
        torch.manual_seed(0)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        return str(folder)

    return make


@pytest.fixture
def crowdveil(capsys, tmp_path, monkeypatch):
    """Runs a command line in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        with pytest.raises(SystemExit) as stop:
            main([*line.split(), *map(str, more)])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stop.value.code, out=out, err=err)

    return run
