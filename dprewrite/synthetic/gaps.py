"""Fill the gaps in drafted sentences with a public masked language model. Imports torch.

This is post-processing. The model never sees private text, and chooses only among words that
were learnt under differential privacy, so it adds no name or topic of its own.
"""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from tqdm import tqdm

from corpus.models.pretrained import load_pretrained, loading
from dprewrite.synthetic.phrases import Phrases
from dprewrite.synthetic.tokens import GAP, Sentence

BATCH = 64
SHARPNESS = 1.5  # an inverse temperature
LEVELLING = 0.6  # how far to favour words that the model finds rare, or the drafts lack
LEAST_KNOWN = 0.5  # a model that has a token for fewer of the words speaks another language


class GapFiller:
    """A masked language model, named by its Hugging Face name or its folder."""

    def __init__(self, name: str) -> None:
        self._tokenizer, self._model = load_pretrained(name, "masked")
        with loading(name, "masked"):
            if self._tokenizer.mask_token is None:
                raise ValueError("it was not trained to fill masks")
            self._predict([("a", GAP)], [0])  # fail now, before any privacy is spent

    def fill(
        self, drafts: Sequence[Sentence], phrases: Phrases, generator: np.random.Generator
    ) -> list[tuple[Sentence, float]] | None:
        """Each draft completed, with a score for its least fitting new word (0 is the best).

        Returns None if the model does not know the corpus's language.
        """
        tokens = {word: token for word in phrases.words if (token := self._token(word)) is not None}
        if not tokens or len(tokens) < LEAST_KNOWN * len(phrases.words):
            return None
        words = np.array(list(tokens))
        # A gap stands for a word that was in no learnt phrase, so the drafts' own are unlikely.
        drafted = Counter(word for draft in drafts for word in draft)
        prior = np.array([(1 + drafted[word]) ** -LEVELLING for word in tokens])
        chances = self._predict([draft for draft in drafts if GAP in draft], list(tokens.values()))

        if chances:
            best = np.max([chance.max(axis=0) for chance in chances.values()], axis=0)
            chances = {draft: chance / best**LEVELLING for draft, chance in chances.items()}
        uses, filled = np.zeros(len(words)), []
        for draft in drafts:
            sentence, fit = list(draft), 0.0
            for chance in chances.get(draft, ()):
                # Words that are used give way to those that are not, so that all get labelled.
                odds = chance**SHARPNESS * prior / (1 + uses)
                odds[np.isin(words, sentence)] *= 1e-6
                choice = generator.choice(len(words), p=odds / odds.sum())
                uses[choice] += 1
                sentence[sentence.index(GAP)] = str(words[choice])
                fit = min(fit, math.log(chance[choice]))
            filled.append((tuple(sentence), fit))
        return filled

    def _token(self, word: str) -> int | None:
        tokens = self._tokenizer.encode(f" {word}", add_special_tokens=False)
        whole = len(tokens) == 1 and tokens[0] not in self._tokenizer.all_special_ids
        return tokens[0] if whole and word.isalnum() else None

    def _predict(self, drafts: Sequence[Sentence], tokens: list[int]) -> dict[Sentence, np.ndarray]:
        """For each draft, the probability of each of `tokens` in each of its gaps."""
        drafts = sorted(set(drafts), key=lambda draft: (len(draft), draft))
        chances: dict[Sentence, np.ndarray] = {}
        quiet = None if len(drafts) > BATCH else True
        for start in tqdm(range(0, len(drafts), BATCH), desc="Writing", disable=quiet):
            batch = drafts[start : start + BATCH]
            rows = self._forward(batch)[:, tokens].double().clamp_min(1e-30)
            parts = rows.split([draft.count(GAP) for draft in batch])
            chances |= {draft: part.numpy() for draft, part in zip(batch, parts, strict=True)}
        return chances

    def _forward(self, drafts: Sequence[Sentence]) -> torch.Tensor:
        mask = self._tokenizer.mask_token
        # Without brackets, no learnt placeholder can be read as one of the model's own tokens.
        texts = [
            " ".join(mask if word == GAP else word.strip("<>") for word in draft) + "."
            for draft in drafts
        ]
        inputs = self._tokenizer(texts, return_tensors="pt", padding=True)
        gaps = inputs["input_ids"] == self._tokenizer.mask_token_id
        # The output layer is a third of the work, and only the gaps need it.
        head = self._model.get_output_embeddings()
        with torch.inference_mode(), head.register_forward_pre_hook(lambda _, args: args[0][gaps]):
            return self._model(**inputs).logits.softmax(dim=-1)
