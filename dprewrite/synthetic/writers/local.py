"""A small causal language model on this machine, as a writer. Imports torch.

The decoding loop is our own because CTranslate2 takes clearly longer on the same briefs
(`benchmarks/labels/writer_peer.py`), and cannot favour the words that a text has yet to use.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from corpus.models.pretrained import best_device, load_pretrained, loading
from corpus.progress import progress
from dprewrite.synthetic.writers.int8 import quantize
from dprewrite.synthetic.writers.local_prompt import borrowed, prompt
from dprewrite.synthetic.writers.shared_prefix import Branches, adapt
from dprewrite.synthetic.writing.briefs import Brief
from dprewrite.task import TaskWording

SLOTS = 96
STEMS_AT_ONCE = 16
MOST_TOKENS = 44
STRAGGLERS = 0.02  # the share of the texts that is not worth waiting for
# Temperatures. A cool text makes more sense, but a brief that comes again would give the same one.
COOL, WARM = 0.45, 0.75
CHOICES, LEAST_ODDS = 40, 0.05  # the tokens that may be drawn, and their odds against the likeliest
# These are added to the logits of words that a text has yet to use.
STRESSED_BONUS, BRIEF_BONUS, VOCABULARY_BONUS = 2.5, 1.0, 0.7

_OPENS = r"""[ (]["'‘]|“"""
_UNFINISHED = re.compile(r"\b(?:[A-Za-z]|Mr|Mrs|Ms|Dr|St|vs)\.$")


@dataclass
class _Draft:
    """A text being written. `tokens` follow its stem: `given` of the prompt, and then its own."""

    row: int
    stem: int
    tokens: list[int]
    given: int
    wanted: dict[str, tuple[list[int], float]]
    """The brief's words, each with the tokens that can start it, and their bonus."""
    temperature: float
    fewest: int
    """The tokens that it must have before a full stop ends it."""
    read: int = 0

    @property
    def written(self) -> list[int]:
        return self.tokens[self.given :]

    @property
    def share_done(self) -> float:
        """A guess. Texts start together, so a count of finished ones would long stay at none."""
        return min(self.read / (self.given + 2 * self.fewest + 1), 0.9)


class LocalWriter:
    """A causal language model, named by its Hugging Face name or its folder."""

    def __init__(self, name: str) -> None:
        device = best_device()
        self._tokenizer, model = load_pretrained(name, "causal", dtype="auto")
        with loading(name, "causal"):
            if device == "cpu":
                quantize(model)
            self._model = model.to(device, _fastest_type(device))
            adapt(self._model, self._tokens(["One two three four five six"])[0])
        pieces = self._tokenizer.batch_decode([[token] for token in range(len(self._tokenizer))])
        self._stops = set(self._tokenizer.all_special_ids)
        self._stops |= {token for token, piece in enumerate(pieces) if set(piece) & set('"”\n')}
        # A quotation inside a text would end it early, so none is opened.
        self._opening = [token for token, piece in enumerate(pieces) if re.search(_OPENS, piece)]
        self._ends = {token for token, piece in enumerate(pieces) if piece.strip() in set(".?!。")}

    def check(self, task: TaskWording, count: int) -> None:
        """It was tried when it was loaded."""

    def write(
        self,
        task: TaskWording,
        briefs: Sequence[Brief],
        vocabulary: Collection[str],
        generator: np.random.Generator,
    ) -> list[str]:
        bonus = torch.zeros(len(self._tokenizer))
        bonus[[own[0] for own in self._spellings(vocabulary) if len(own) == 1]] = VOCABULARY_BONUS
        unwanted = self._spellings(borrowed(task, briefs, vocabulary))
        bonus[[*self._opening, *(own[0] for own in unwanted if len(own) == 1)]] = -1e4
        texts = [""] * len(briefs)
        with progress(f"Writing {len(briefs):,} texts", len(briefs)) as bar:
            for stems, drafts in self._groups(task, briefs, vocabulary):
                for draft in self._complete(stems, drafts, bonus, generator, bar.update):
                    text = self._tokenizer.decode(draft.written, skip_special_tokens=True)
                    text = text.replace("”", '"').replace("\n", '"').partition('"')[0]
                    texts[draft.row] = text and briefs[draft.row].start + text
        return texts

    def _groups(
        self, task: TaskWording, briefs: Sequence[Brief], vocabulary: Collection[str]
    ) -> Iterator[tuple[list[list[int]], list[_Draft]]]:
        """A few stems at a time, with the drafts that continue them."""
        by_stem: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for row, brief in enumerate(briefs):
            stem, rest = prompt(task, brief, vocabulary)
            by_stem[stem].append((row, stem + rest))
        every, seen = list(by_stem), set()
        for start in range(0, len(every), STEMS_AT_ONCE):
            names = every[start : start + STEMS_AT_ONCE]
            stems, drafts = self._tokens(names), []
            for number, (name, stem_tokens) in enumerate(zip(names, stems, strict=True)):
                rows, prompts = zip(*by_stem[name], strict=True)
                for row, tokens in zip(rows, self._tokens(prompts), strict=True):
                    own = tokens[len(stem_tokens) :]
                    wanted = self._wanted(briefs[row])
                    temperature = WARM if briefs[row] in seen else COOL
                    seen.add(briefs[row])
                    fewest = min(briefs[row].length, MOST_TOKENS // 2) * 2 // 3
                    drafts.append(_Draft(row, number, own, len(own), wanted, temperature, fewest))
            yield stems, drafts

    def _wanted(self, brief: Brief) -> dict[str, tuple[list[int], float]]:
        return {
            word: (
                [spelling[0] for spelling in self._spellings([word])],
                STRESSED_BONUS if word in brief.stressed else BRIEF_BONUS,
            )
            for word in brief.words
        }

    def _complete(
        self,
        stems: list[list[int]],
        drafts: list[_Draft],
        bonus: torch.Tensor,
        generator: np.random.Generator,
        advance: Callable[[float], object],
    ) -> Iterator[_Draft]:
        """Write one sentence in each draft, and yield those that end in time.

        `advance` is told how many more texts' worth of work is done.
        """
        slots, length = min(SLOTS, len(drafts)), max(d.given for d in drafts) + MOST_TOKENS
        branches = Branches(self._model, stems, slots=slots, length=length)
        waiting = deque(drafts[row] for row in generator.permutation(len(drafts)))
        live: dict[int, _Draft] = {}
        told = 0.0
        while waiting or len(live) > STRAGGLERS * min(len(drafts), 4 * SLOTS):
            for slot in range(slots):
                if waiting and slot not in live:
                    live[slot] = waiting.popleft()
            moves = [(slot, d.stem, d.read, d.tokens[d.read]) for slot, d in live.items()]
            for draft in live.values():
                draft.read += 1
            ready = [(n, slot, d) for n, (slot, d) in enumerate(live.items()) if d.read >= d.given]
            logits = branches.step(moves, [number for number, _, _ in ready])[:, : len(bonus)]
            writing = [draft for _, _, draft in ready]
            temperatures = np.array([draft.temperature for draft in writing])
            tokens = _sample(self._steered(logits, writing, bonus), temperatures, generator)
            for (_, slot, draft), token in zip(ready, tokens, strict=True):
                draft.tokens.append(token)
                if self._has_ended(draft):
                    yield live.pop(slot)
                elif len(draft.written) == MOST_TOKENS:
                    del live[slot]
            done = len(drafts) - len(waiting) - sum(1 - d.share_done for d in live.values())
            advance(done - told)
            told = done

    def _has_ended(self, draft: _Draft) -> bool:
        tokens = draft.written
        if tokens[-1] in self._ends and len(tokens) >= draft.fewest:
            return not _UNFINISHED.search(self._tokenizer.decode(tokens))
        return tokens[-1] in self._stops

    def _steered(
        self, logits: torch.Tensor, drafts: Sequence[_Draft], bonus: torch.Tensor
    ) -> torch.Tensor:
        """Favour the corpus's words and the brief's, until each has been used."""
        logits = logits + bonus
        for own, draft in zip(logits, drafts, strict=True):
            own[draft.written] -= bonus[draft.written]
            so_far = self._tokenizer.decode(draft.written).lower()
            for word, (tokens, extra) in draft.wanted.items():
                if so_far and word not in so_far:
                    own[tokens] += extra
        return logits

    def _tokens(self, texts: Iterable[str]) -> list[list[int]]:
        first = [] if self._tokenizer.bos_token_id is None else [self._tokenizer.bos_token_id]
        marked = self._tokenizer("a")["input_ids"][:1] == first
        return [first * marked + tokens for tokens in self._plain(list(texts))]

    def _spellings(self, words: Iterable[str]) -> list[list[int]]:
        return self._plain([f" {form}" for word in words for form in (word, word.capitalize())])

    def _plain(self, texts: list[str]) -> list[list[int]]:
        return self._tokenizer(texts, add_special_tokens=False)["input_ids"] if texts else []


def _sample(
    logits: torch.Tensor, temperatures: np.ndarray, generator: np.random.Generator
) -> list[int]:
    """A token for each row, from among the likeliest, by the Gumbel-max trick."""
    values, tokens = (part.numpy() for part in logits.topk(min(CHOICES, logits.shape[1])))
    odds = (values - values[:, :1]) / temperatures[:, None]
    odds[odds < np.log(LEAST_ODDS)] = -np.inf
    best = (odds + generator.gumbel(size=odds.shape)).argmax(axis=1)
    return tokens[np.arange(len(tokens)), best].tolist()


def _fastest_type(device: str) -> torch.dtype:
    """bfloat16 where the hardware has it. Emulated, it is far slower than float32."""
    if device == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features: dict[str, bool] = getattr(torch.cpu, "get_capabilities", dict)()
        native = device == "cpu" and any(map(features.get, ("avx512_bf16", "amx_bf16")))
    return torch.bfloat16 if native else torch.float32
