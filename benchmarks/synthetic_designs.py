"""The designs that synthetic.py compares. Each gives a shuffled pool, from seeded noise."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import torch
import transformers

from corpus import Encoder, fetch_model
from corpus.models import quiet_transformers
from dprewrite import Synthesizer
from dprewrite.calibration import gaussian_sigma
from dprewrite.noise import Noise
from dprewrite.synthetic.histogram import noisy_histogram, plan_stages
from dprewrite.synthetic.phrases import Phrases, learn_phrases, plan
from dprewrite.synthetic.sentences import LONGEST_SENTENCE
from dprewrite.synthetic.tokens import END, GAP, START, render, split_sentences


@dataclass(frozen=True)
class Setting:
    epsilon: float
    delta: float
    size: int
    seed: int
    encoder: Encoder


def trigrams(texts: list[str], setting: Setting) -> list[str]:
    """One thresholded histogram of trigrams, and a walk along it until it ends or is stuck."""
    noise = Noise(setting.seed)
    (stage,) = plan_stages(setting.epsilon, setting.delta, [(1, True)])
    padded = ([(START, START, *words, END) for words in split_sentences(text)] for text in texts)
    units = ([row[i : i + 3] for row in rows for i in range(len(row) - 2)] for rows in padded)
    following = defaultdict(dict)
    for key, weight in noisy_histogram(units, {}, stage, noise).items():
        following[key[:2]][key[2]] = weight
    generator, pool = noise.generator(), {}
    for _ in range(10 * setting.size):
        tokens = (START, START)
        while (choices := following.get(tokens[-2:])) and len(tokens) < LONGEST_SENTENCE:
            weights = np.array(list(choices.values()))
            tokens += (list(choices)[generator.choice(len(weights), p=weights / weights.sum())],)
        pool[render([token for token in tokens if token not in (START, END)])] = None
    return generator.permutation(list(pool)[: setting.size]).tolist()


def _synthesize(texts: list[str], setting: Setting, **changes: object) -> list[str]:
    options = {name: getattr(setting, name) for name in ("epsilon", "delta", "size", "seed")}
    return Synthesizer(**options | changes).generate(texts)


def gaps_shown(texts: list[str], setting: Setting) -> list[str]:
    """The product without its language model."""
    return _synthesize(texts, setting, language_model=None)


def votes(texts: list[str], setting: Setting) -> list[str]:
    """The product writes 1.5 pools; a fifth of ε goes on records' votes for the nearest text."""
    epsilon, delta, size = setting.epsilon / 5, setting.delta / 5, round(1.5 * setting.size)
    pool = _synthesize(texts, setting, epsilon=4 * epsilon, delta=4 * delta, size=size)
    nearest = (setting.encoder.encode(texts) @ setting.encoder.encode(pool).T).argmax(axis=1)
    sigma = gaussian_sigma(epsilon, delta, sensitivity=1)
    counts = Noise(setting.seed + 1).gaussian(np.bincount(nearest, minlength=len(pool)), sigma)
    return [pool[row] for row in sorted(np.argsort(-counts)[: setting.size])]


class PhraseModel:
    """The learnt phrases as a smoothed distribution over the next word, or the end."""

    def __init__(self, phrases: Phrases) -> None:
        self.words = [*sorted(phrases.words), END]
        self.common = {key[0] for key in phrases.weights}
        weights = np.array([phrases.words.get(word, 0) for word in self.words])
        self.unigram = weights / weights.sum()
        rare = weights * [word not in self.common for word in self.words]
        self.following = defaultdict(lambda: np.zeros(len(self.words)))
        for key, weight in phrases.weights.items():
            if key[-1] == GAP:
                self.following[key[:-1]] += 0.7 * weight * rare / rare.sum()
            else:
                self.following[key[:-1]][self.words.index(key[-1])] += weight
        self.back_off = 2 * phrases.sigma

    def predict(self, words: list[str]) -> np.ndarray:
        tokens = (START, *(word if word in self.common else GAP for word in words))
        chances = self.unigram
        for length in range(1, min(len(tokens), 3) + 1):
            chances = self.following.get(tokens[-length:], 0) + self.back_off * chances
            chances /= chances.sum()
        return chances


@torch.inference_mode()
def steered(texts: list[str], setting: Setting) -> list[str]:
    """DistilGPT-2 writes from left to right, in a product of experts with the learnt phrases."""
    noise = Noise(setting.seed)
    units = [split_sentences(text) for text in texts]
    expert = PhraseModel(learn_phrases(units, plan(setting.epsilon, setting.delta), noise))
    with quiet_transformers():
        folder = fetch_model("distilbert/distilgpt2")
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        model = transformers.AutoModel.from_pretrained(folder).eval()
    spellings = [tokenizer.encode(word if word == "," else f" {word}") for word in expert.words]
    spellings[-1] = tokenizer.encode(".")
    head = model.get_input_embeddings().weight[[tokens[0] for tokens in spellings]]

    generator, pool = noise.generator(), {}
    usual = 100 * expert.unigram + 0.01  # the model's mean prediction, to be divided out
    for _ in range(setting.size // 100):
        rows, cache = [([], tokenizer.encode("\n-")) for _ in range(150)], None
        while rows:
            tokens = torch.tensor([[pending.pop(0)] for _, pending in rows])
            states, cache = model(tokens, past_key_values=cache, use_cache=True)[:2]
            predictions = torch.softmax(states[:, -1] @ head.T, dim=-1).double().numpy()
            usual += predictions.sum(axis=0)
            for (words, pending), prediction in zip(rows, predictions, strict=True):
                if pending or len(words) > LONGEST_SENTENCE:
                    continue
                odds = expert.predict(words) * (prediction / usual**0.7 if words else 1)
                choice = generator.choice(len(odds), p=odds / odds.sum())
                if expert.words[choice] == END:
                    pool[render(words)] = None
                else:
                    words.append(expert.words[choice])
                    pending += spellings[choice]
            unfinished = [index for index, (_, pending) in enumerate(rows) if pending]
            cache.batch_select_indices(torch.tensor(unfinished, dtype=torch.long))
            rows = [rows[index] for index in unfinished]
        if len(pool) >= setting.size:
            break
    return generator.permutation(list(pool)[: setting.size]).tolist()


DESIGNS = {
    "trigrams": trigrams,
    "gaps-shown": gaps_shown,
    "gaps-filled": _synthesize,
    "votes": votes,
    "steered": steered,
}
