"""Train the rewriter on public text, or load it from the cache."""

import copy
import hashlib
import json
import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from safetensors import SafetensorError
from scipy import sparse
from torch import Tensor
from torch.nn import functional

from corpus import Encoder
from corpus.cache_folder import cache_dir
from corpus.errors import InputError
from corpus.progress import progress
from dprewrite.adept.mechanism import LatentMechanism
from dprewrite.adept.model import FORMAT, InputFeatures, TrainedRewriter, public_vectors
from dprewrite.adept.network import MAX_TOKENS, PADDING, Autoencoder, learning_schedule, pad_targets
from dprewrite.adept.vocabulary import END, UNKNOWN, Vocabulary, split_words
from dprewrite.noise import Noise

logger = logging.getLogger(__name__)

_MIN_TEXTS = 10
_MAX_TEXTS = 20_000
_MAX_VALIDATION = 500
_WORD_FEATURES = 128
_WIDTH, _HIDDEN = 64, 256
_BATCH = 64
_LEARNING_RATE = 4e-3
# The projection starts out holding a text's topic. A fast one would trade that for its wording.
_PROJECTION_LEARNING_RATE = 2e-4
_PATIENCE_EPOCHS, _PATIENCE_STEPS = 3, 50
# By default, training reads about this many tokens, in a number of epochs within these bounds.
_TOKEN_BUDGET = 550_000
_MIN_EPOCHS, _MAX_EPOCHS = 2, 40


@dataclass(frozen=True)
class Examples:
    features: Tensor
    texts: list[list[int]]

    def batches(self, generator: torch.Generator) -> list[tuple[Tensor, Tensor]]:
        """Features and targets in random order. Like lengths go together, to save on padding."""
        batches = []
        for pool in torch.randperm(len(self.texts), generator=generator).split(4 * _BATCH):
            rows = sorted(pool.tolist(), key=lambda row: len(self.texts[row]))
            for start in range(0, len(rows), _BATCH):
                batch = rows[start : start + _BATCH]
                batches.append((self.features[batch], pad_targets([self.texts[i] for i in batch])))
        return [batches[i] for i in torch.randperm(len(batches), generator=generator)]


def pretrain(
    public_texts: Sequence[str],
    validation: Sequence[str] | None,
    *,
    mechanism: LatentMechanism,
    encoder: Encoder | None,
    epochs: int | None,
    cache: bool,
) -> TrainedRewriter:
    """A model of `public_texts` for this noise. The same arguments give the same model."""
    texts, held_out = _split(public_texts, validation)
    vectors = public_vectors(encoder, texts + held_out)
    if not cache:
        return _train(texts, held_out, vectors, mechanism, epochs)

    # An encoder is known by its output, since the model behind a name can change. Two decimals
    # of one vector tell encoders apart, and are seldom moved by rounding.
    fingerprint = (vectors[0] * 100).round().int().tolist()
    constants = [FORMAT, _WIDTH, _HIDDEN, _LEARNING_RATE, _PROJECTION_LEARNING_RATE, _TOKEN_BUDGET]
    settings = [constants, mechanism.kind, mechanism.size, mechanism.scale, epochs, fingerprint]
    key = hashlib.sha256(json.dumps([settings, texts, held_out]).encode()).hexdigest()
    path = cache_dir("adept") / f"{key}.safetensors"
    if path.exists():
        try:
            return TrainedRewriter.load(path)
        except InputError:
            raise
        except (SafetensorError, KeyError, RuntimeError, TypeError, ValueError):
            logger.warning("The cached rewriter %s is damaged, so it is trained again.", path)
    model = _train(texts, held_out, vectors, mechanism, epochs)
    model.save(path)
    return model


def _split(
    public_texts: Sequence[str], validation: Sequence[str] | None
) -> tuple[list[str], list[str]]:
    """Texts to train on and texts to validate on: distinct, shuffled and limited in number."""
    texts, held_out = _distinct(public_texts), _distinct(validation or [])
    if len(texts) < _MIN_TEXTS:
        raise InputError(
            f"The adept rewriter has {len(texts)} distinct public texts to train on, and needs "
            f"at least {_MIN_TEXTS}; thousands are better. Give it more, or give it none so that "
            "it trains on the private texts with DP-SGD."
        )
    if not held_out:
        share = min(len(texts) // 10, _MAX_VALIDATION)
        texts, held_out = texts[share:], texts[:share]
    return texts[:_MAX_TEXTS], held_out[:_MAX_VALIDATION]


def _distinct(texts: Sequence[str]) -> list[str]:
    distinct = sorted({text for text in texts if split_words(text)})
    return [distinct[i] for i in np.random.default_rng(0).permutation(len(distinct))]


def _train(
    texts: list[str],
    held_out: list[str],
    vectors: Tensor,
    mechanism: LatentMechanism,
    epochs: int | None,
) -> TrainedRewriter:
    generator = torch.Generator().manual_seed(0)
    vocabulary = Vocabulary.from_texts(texts)
    numbers = [vocabulary.numbers(text) for text in texts + held_out]
    count = len(texts)
    word_vectors = _word_vectors(numbers[:count], len(vocabulary))
    features = InputFeatures.centred_on(word_vectors, numbers[:count], vectors[:count])
    inputs = features.of_each(numbers, vectors)
    training = Examples(inputs[:count], numbers[:count])
    validation = Examples(inputs[count:], numbers[count:])
    network = _starting_network(training, len(vocabulary), mechanism.size, generator)
    if epochs is None:
        tokens = sum(min(len(text) + 1, MAX_TOKENS) for text in training.texts)
        epochs = min(max(round(_TOKEN_BUDGET / tokens), _MIN_EPOCHS), _MAX_EPOCHS)
    _descend(network, training, validation, mechanism, epochs, generator)
    return TrainedRewriter(vocabulary, features, network.eval())


def _word_vectors(texts: Sequence[Sequence[int]], tokens: int) -> Tensor:
    """Latent semantic analysis: a text's vectors sum to the leading components of its TF-IDF."""
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    cells = [(row, token) for row, text in enumerate(texts) for token in set(text)]
    present = sparse.csr_array((np.ones(len(cells)), np.transpose(cells)), (len(texts), tokens))
    weights = 1 + np.log((1 + len(texts)) / (1 + present.sum(axis=0)))
    weights[UNKNOWN] = 0
    *_, components = randomized_svd(normalize(present * weights), _WORD_FEATURES, random_state=0)
    return torch.tensor(components.T * weights[:, np.newaxis], dtype=torch.float32)


@torch.no_grad()
def _starting_network(
    training: Examples, tokens: int, latent: int, generator: torch.Generator
) -> Autoencoder:
    """A network that starts from the features' principal components and the tokens' frequencies."""
    features = training.features
    network = Autoencoder(
        features=features.shape[1], latent=latent, tokens=tokens, width=_WIDTH, hidden=_HIDDEN
    )
    said = torch.tensor([token for text in training.texts for token in (*text, END)])
    network.initialise(torch.bincount(said, minlength=tokens) + 1, generator)
    components = torch.linalg.eigh(features.T @ features).eigenvectors.T.flip(0)[:latent]
    network.projection.weight[: len(components)] = components
    return network


def _descend(
    network: Autoencoder,
    training: Examples,
    validation: Examples,
    mechanism: LatentMechanism,
    epochs: int,
    generator: torch.Generator,
) -> None:
    """Train until validation stops improving, and keep the weights of the best epoch."""
    projection = network.projection.weight
    decoder = [weight for weight in network.parameters() if weight is not projection]
    groups = [{"params": decoder}, {"params": [projection], "lr": _PROJECTION_LEARNING_RATE}]
    optimiser = torch.optim.AdamW(groups, lr=_LEARNING_RATE, fused=True)
    epoch_steps = math.ceil(len(training.texts) / _BATCH)
    steps, patience = epochs * epoch_steps, max(_PATIENCE_EPOCHS, _PATIENCE_STEPS / epoch_steps)
    schedule = learning_schedule(optimiser, steps)
    noise = Noise(seed=0)  # the text is public, so nothing here needs to be unpredictable
    best_loss, best_epoch, best_weights = math.inf, 0, network.state_dict()
    with progress("Training the rewriter", steps, "steps") as bar:
        for epoch in range(epochs):
            network.train()
            for features, targets in training.batches(generator):
                optimiser.zero_grad()
                (_loss(network, features, targets, mechanism, noise) / _BATCH).backward()
                optimiser.step()
                schedule.step()
                bar.update()
            loss = _validation_loss(network, validation, mechanism)
            bar.set_postfix(validation_loss=f"{loss:.2f}", refresh=False)
            logger.debug("Epoch %d: validation loss %.3f", epoch + 1, loss)
            if loss < best_loss:
                best_loss, best_epoch = loss, epoch
                best_weights = copy.deepcopy(network.state_dict())
            elif epoch - best_epoch >= patience:
                break
    network.load_state_dict(best_weights)


def _loss(
    network: Autoencoder,
    features: Tensor,
    targets: Tensor,
    mechanism: LatentMechanism,
    noise: Noise,
) -> Tensor:
    wanted = targets != PADDING
    if not network.training:
        # Words that training never saw would soon outweigh the rest, and stop it too early.
        wanted &= targets != UNKNOWN
    states = network(features, targets, mechanism, noise)[wanted]
    return functional.cross_entropy(network.logits(states), targets[wanted], reduction="sum")


@torch.no_grad()
def _validation_loss(network: Autoencoder, examples: Examples, mechanism: LatentMechanism) -> float:
    """The loss a text, under the same noise in every epoch so that epochs can be compared."""
    network.eval()
    generator, noise = torch.Generator().manual_seed(0), Noise(seed=1)
    losses = [_loss(network, *batch, mechanism, noise) for batch in examples.batches(generator)]
    return float(sum(losses)) / len(examples.texts)
