"""A small causal language model on this machine, as a writer. Imports torch.

The decoding loop is our own because CTranslate2 takes clearly longer on the same briefs
(`benchmarks/labels/writer_peer.py`), and cannot favour the words that a text has yet to use.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from corpus.models.load_transformer import best_device, load_pretrained, loading
from corpus.progress import progress
from dprewrite.label_topics_and_rest import TaskWording
from dprewrite.synthetic.briefs_and_pool.briefs import Brief, WriterKind
from dprewrite.synthetic.words.clauses import first_clause
from dprewrite.synthetic.words.language import ENGLISH, frequencies
from dprewrite.synthetic.writers.adapter import has_adapter, merge_adapter
from dprewrite.synthetic.writers.int8 import quantize
from dprewrite.synthetic.writers.local_prompt import DEMONSTRATION, prompt
from dprewrite.synthetic.writers.shared_prefix import Branches, adapt

SLOTS = 96
STEMS_AT_ONCE = 32
MOST_TOKENS = 48
STRAGGLERS = 0.02  # the share of the texts that is not worth waiting for
# Temperatures. A cool text makes more sense, but a brief that comes again would give the same one.
COOL, WARM = 0.35, 0.75
CHOICES, LEAST_ODDS = 40, 0.05  # the tokens that may be drawn, and their odds against the likeliest
# These are added to the logits of words that a text has yet to use.
STRESSED_BONUS, BRIEF_BONUS = 1.5, 1.0
REPEATABLE = 5e-4  # the share of English from which a word, such as "my", may come twice in a text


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
    opening: str
    text: str = ""
    read: int = 0

    @property
    def written(self) -> list[int]:
        return self.tokens[self.given :]

    @property
    def unused(self) -> list[str]:
        return [word for word in self.wanted if word not in self.text.lower()]

    @property
    def share_done(self) -> float:
        """A guess. Texts start together, so a count of finished ones would long stay at none."""
        return self.read / (self.given + MOST_TOKENS)


class LocalWriter:
    """A causal language model, named by its Hugging Face name or its folder.

    The default model has an adapter that tunes it to write from briefs. Any other is shown how.
    """

    kind: WriterKind = "small"

    def __init__(self, name: str) -> None:
        device, self._preamble = best_device(), DEMONSTRATION
        self._tokenizer, model = load_pretrained(name, "causal", dtype="auto")
        shrink = quantize if device == "cpu" else lambda module: None
        with loading(name, "causal"):
            if is_tuned := has_adapter(model):
                merge_adapter(model, then=shrink)
                self._preamble = ""
            shrink(model)
            self._model = model.to(device, _fastest_type(device))
            adapt(self._model, self._tokens(["One two three four five six"])[0])
        self._width = len(self._tokenizer)  # a model may have logits for tokens that do not exist
        pieces = self._tokenizer.batch_decode([[token] for token in range(self._width)])
        self._stops = set(self._tokenizer.all_special_ids)
        self._stops |= {token for token, piece in enumerate(pieces) if "\n" in piece}
        self._forms = _forms_of_words(pieces) if is_tuned else {}  # others may not write English

    def check(self, task: TaskWording, count: int) -> None:
        """It was tried when it was loaded."""

    def write(
        self, task: TaskWording, briefs: Sequence[Brief], generator: np.random.Generator
    ) -> list[str]:
        texts = [""] * len(briefs)
        with progress(
            f"Writing {len(briefs):,} texts", len(briefs), seconds=len(briefs) / 5
        ) as bar:
            for stems, drafts in self._groups(task, briefs):
                for draft in self._complete(stems, drafts, generator, bar.update):
                    text = draft.text.partition("\n")[0].strip()
                    is_own = text != draft.opening and text not in self._preamble
                    texts[draft.row] = text if is_own else ""
            bar.update(len(briefs) - bar.n)  # the stragglers
        return texts

    def _groups(
        self, task: TaskWording, briefs: Sequence[Brief]
    ) -> Iterator[tuple[list[list[int]], list[_Draft]]]:
        """A few stems at a time, with the drafts that continue them."""
        by_stem: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for row, brief in enumerate(briefs):
            stem, rest = prompt(task, brief)
            by_stem[self._preamble + stem].append((row, self._preamble + stem + rest))
        every, seen = list(by_stem), set()
        for start in range(0, len(every), STEMS_AT_ONCE):
            names = every[start : start + STEMS_AT_ONCE]
            stems, drafts = self._tokens(names), []
            for number, (name, stem_tokens) in enumerate(zip(names, stems, strict=True)):
                rows, prompts = zip(*by_stem[name], strict=True)
                for row, tokens in zip(rows, self._tokens(prompts), strict=True):
                    own = tokens[len(stem_tokens) :]
                    brief = briefs[row]
                    wanted, temperature = self._wanted(brief), WARM if brief in seen else COOL
                    seen.add(brief)
                    drafts.append(
                        _Draft(row, number, own, len(own), wanted, temperature, brief.start)
                    )
            yield stems, drafts

    def _wanted(self, brief: Brief) -> dict[str, tuple[list[int], float]]:
        return {
            word: (
                [tokens[0] for tokens in self._plain([f" {word}", f" {word.capitalize()}"])],
                _bonus(brief, word),
            )
            for word in brief.words
        }

    def _complete(
        self,
        stems: list[list[int]],
        drafts: list[_Draft],
        generator: np.random.Generator,
        advance: Callable[[float], object],
    ) -> Iterator[_Draft]:
        """Write one text in each draft, and yield those that end in time.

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
            logits = branches.step(moves, [number for number, _, _ in ready])[:, : self._width]
            writing = [draft for _, _, draft in ready]
            temperatures = np.array([draft.temperature for draft in writing])
            tokens = _sample(self._steered(logits, writing), temperatures, generator)
            for (_, slot, draft), token in zip(ready, tokens, strict=True):
                draft.tokens.append(token)
                written = self._tokenizer.decode(draft.written, skip_special_tokens=True)
                draft.text = draft.opening + written
                if token in self._stops:
                    yield live.pop(slot)
                elif not draft.unused and (clause := first_clause(draft.text)):
                    draft.text = clause  # what would follow is invented, and often on another topic
                    yield live.pop(slot)
                elif len(draft.written) == MOST_TOKENS:
                    del live[slot]
            done = len(drafts) - len(waiting) - sum(1 - d.share_done for d in live.values())
            advance(done - told)
            told = done

    def _steered(self, logits: torch.Tensor, drafts: Sequence[_Draft]) -> torch.Tensor:
        """Favour each brief's words until they have been used, but not as the first word.

        Bar those in `_forms` once they are written, or it gives such texts as "My bag is a bag".
        """
        logits = logits.clone()
        for own, draft in zip(logits, drafts, strict=True):
            for word in draft.unused if draft.written else ():
                tokens, bonus = draft.wanted[word]
                own[tokens] += bonus
            used = [form for token in draft.written for form in self._forms.get(token, ())]
            own[used] = -torch.inf
        return logits

    def _tokens(self, texts: Iterable[str]) -> list[list[int]]:
        first = [] if self._tokenizer.bos_token_id is None else [self._tokenizer.bos_token_id]
        marked = self._tokenizer("a")["input_ids"][:1] == first
        return [first * marked + tokens for tokens in self._plain(list(texts))]

    def _plain(self, texts: list[str]) -> list[list[int]]:
        return self._tokenizer(texts, add_special_tokens=False)["input_ids"]


def _bonus(brief: Brief, word: str) -> float:
    if brief.is_loose:
        return 0
    return STRESSED_BONUS if word in brief.stressed else BRIEF_BONUS


def _forms_of_words(pieces: Sequence[str]) -> dict[int, list[int]]:
    """For each token that is a telling English word, its tokens in either case and number."""
    shares, by_word = frequencies(ENGLISH), defaultdict(list)
    for token, piece in enumerate(pieces):
        word = piece.removeprefix(" ").lower()
        if piece[:1] == " " and len(word) > 2 and 0 < shares.get(word, 0) < REPEATABLE:
            by_word[word.removesuffix("s")].append(token)
    return {token: forms for forms in by_word.values() for token in forms}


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
