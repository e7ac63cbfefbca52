"""Train the rewriter on the private texts themselves, by DP-SGD and nothing else.

The first steps fit one score for each word of a public vocabulary, and the remaining steps fit
an autoencoder over the words whose score stands out from the noise. There is no validation, no
early stopping, no loss on display and no cache, since each would read private text unpaid.
"""

import itertools
import logging
import math
import string
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from corpus import Encoder
from corpus.progress import tracked
from dprewrite.adept.dpsgd import PrivateDescent
from dprewrite.adept.mechanism import LatentMechanism
from dprewrite.adept.model import InputFeatures, TrainedRewriter, private_vectors, public_vectors
from dprewrite.adept.network import PADDING, Autoencoder, learning_schedule, pad_targets
from dprewrite.adept.vocabulary import SPECIAL_TOKENS, UNKNOWN, Vocabulary, split_words
from dprewrite.guarantees import Guarantee
from dprewrite.noise import Noise
from dprewrite.noise_scale import sgd_replace_sigma

logger = logging.getLogger(__name__)

_ENGLISH_WORDS = 30_000
_MIN_WORDS, _MAX_WORDS = 30, 1000
# Pure noise passes this many standard deviations for about one word in 30,000.
_WORD_THRESHOLD = 4.0
# Most words are too rare to learn. Marking their place keeps the rest of a sentence in order.
_GAP = "…"
_EXPECTED_BATCH = 384
_MAX_RATE = 0.25
_STEPS, _MAX_EPOCHS = 200, 20
_WIDTH, _HIDDEN = 32, 128
_LEARNING_RATE = 6e-3
# Training gets half of ε, up to this, and rewriting the rest.
_MAX_TRAINING_EPSILON = 32.0


def training_budget(epsilon: float, delta: float) -> Guarantee:
    share = min(epsilon / 2, _MAX_TRAINING_EPSILON)
    return Guarantee(share, delta, model="central", relation="replace")


@dataclass(frozen=True)
class Plan:
    """Everything that the privacy cost of training depends on."""

    rate: float
    word_steps: int
    network_steps: int
    sigma: float


def plan_training(records: int, budget: Guarantee, epochs: int | None) -> Plan:
    """A plan that depends on the corpus through its size alone, which replacing keeps."""
    rate = min(_EXPECTED_BATCH / records, _MAX_RATE)
    steps = math.ceil(epochs / rate if epochs else min(_STEPS, _MAX_EPOCHS / rate))
    word_steps = math.ceil(steps / 3)
    sigma = sgd_replace_sigma(budget.epsilon, budget.delta, rate=rate, steps=word_steps + steps)
    return Plan(rate, word_steps, steps, sigma)


def english_words() -> list[str]:
    from wordfreq import top_n_list

    return [*top_n_list("en", _ENGLISH_WORDS), *string.punctuation, *map(str, range(101))]


def train_privately(
    texts: Sequence[str],
    public_words: Sequence[str],
    *,
    plan: Plan,
    mechanism: LatentMechanism,
    encoder: Encoder | None,
    noise: Noise,
) -> TrainedRewriter:
    descent = PrivateDescent([len(text) for text in texts], plan.rate, plan.sigma, noise)
    vocabulary, shares = _choose_words(texts, public_words, descent, plan.word_steps)
    features = _features(vocabulary, shares, encoder, noise.generator())
    numbers = [vocabulary.numbers(text) for text in texts]
    vectors = private_vectors(encoder, texts)

    generator = torch.Generator().manual_seed(noise.below(2**63))
    network = Autoencoder(
        features=len(vocabulary) + vectors.shape[1],
        latent=mechanism.size,
        tokens=len(vocabulary),
        width=_WIDTH,
        hidden=_HIDDEN,
    )
    network.initialise(torch.cat([shares.max().repeat(len(SPECIAL_TOKENS)), shares]), generator)

    def loss(rows: list[int]) -> Tensor:
        batch = [numbers[row] for row in rows]
        targets = pad_targets([_with_gaps(text, len(vocabulary) - 1) for text in batch])
        states = network(features.of_each(batch, vectors[rows]), targets, mechanism, noise)
        logits = network.logits(states).flatten(0, 1)
        return functional.cross_entropy(
            logits, targets.flatten(), ignore_index=PADDING, reduction="sum"
        )

    optimiser = torch.optim.Adam(network.parameters(), lr=_LEARNING_RATE)
    schedule = learning_schedule(optimiser, plan.network_steps)
    steps = descent.steps(plan.network_steps, network, optimiser, loss)
    for _ in tracked(steps, "Training the rewriter", "steps", plan.network_steps):
        schedule.step()
    return TrainedRewriter(vocabulary, features, network.eval())


def _choose_words(
    texts: Sequence[str], public_words: Sequence[str], descent: PrivateDescent, steps: int
) -> tuple[Vocabulary, Tensor]:
    """The public words that the corpus uses often, then the gap, and their noisy shares."""
    words = dict.fromkeys(word for entry in public_words for word in split_words(entry))
    public = Vocabulary([*SPECIAL_TOKENS, *words])
    used = [[n for n in set(public.numbers(text)) if n != UNKNOWN] for text in texts]
    scorer = nn.Linear(len(public), 1, bias=False)
    nn.init.zeros_(scorer.weight)

    def loss(rows: list[int]) -> Tensor:
        bags = torch.zeros(len(rows), len(public))
        for bag, row in zip(bags, rows, strict=True):
            bag[used[row]] = 1
        return -scorer(bags).sum()

    taken = descent.steps(steps, scorer, torch.optim.SGD(scorer.parameters(), lr=1), loss)
    for _ in tracked(taken, "Choosing words", "steps", steps):
        pass
    scores = scorer.weight.detach()[0, len(SPECIAL_TOKENS) :] / (descent.sigma * math.sqrt(steps))
    clear = int((scores > _WORD_THRESHOLD).sum())
    if clear < _MIN_WORDS:
        logger.warning(
            "Only %d words stood out from DP-SGD's noise, so expect poor rewrites. It needs "
            "thousands of records in the vocabulary's language. Public text would do better.",
            clear,
        )
    best = scores.topk(min(max(clear, _MIN_WORDS), _MAX_WORDS, len(scores)))
    chosen = [public.tokens[len(SPECIAL_TOKENS) + index] for index in best.indices.tolist()]
    weights = torch.cat([best.values, best.values[:1]]).clamp(min=1)
    return Vocabulary([*SPECIAL_TOKENS, *chosen, _GAP]), weights / weights.sum()


def _with_gaps(numbers: Sequence[int], gap: int) -> list[int]:
    """The text with one `gap` for each run of unknown words, and no word twice in a row."""
    return [gap if number == UNKNOWN else number for number, _ in itertools.groupby(numbers)]


def _features(
    vocabulary: Vocabulary,
    shares: Tensor,
    encoder: Encoder | None,
    generator: np.random.Generator,
) -> InputFeatures:
    """One feature a word. They are centred on made-up texts, as the corpus's mean is private."""
    weights = torch.cat([torch.zeros(len(SPECIAL_TOKENS)), 1 - (shares / shares.max()).log()])
    chances = shares.double().numpy()
    draws = generator.choice(len(chances), (100, 8), p=chances / chances.sum())
    made_up = (draws + len(SPECIAL_TOKENS)).tolist()
    vectors = public_vectors(encoder, [vocabulary.text(numbers) for numbers in made_up])
    return InputFeatures.centred_on(weights.diag(), made_up, vectors)
