"""Texts as unit vectors, from a pretrained sentence encoder and through a cache."""

from __future__ import annotations

import hashlib
import json
import math
import re
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from corpus.errors import InputError
from corpus.models.downloads import fetch_model
from corpus.progress import estimated, progress
from corpus.tables.cells import clean

if TYPE_CHECKING:
    import numpy as np

    from corpus.models.encode_in_windows import SentenceModel
    from corpus.models.vector_cache import VectorCache

DEFAULT_ENCODER = "intfloat/e5-small-v2"
MULTILINGUAL_ENCODER = "ibm-granite/granite-embedding-97m-multilingual-r2"
PRIVATE = "private"
"""The scope of vectors that never steer what is published. It may reuse those of any other."""
# In the last part of a name or a path, or in the path of a snapshot in the hub's cache.
_E5 = re.compile(r"\be5[-_](small|base|large)[^/]*(/snapshots/\w+)?/?$", re.IGNORECASE)
# Texts are compared with each other, so all get one prompt: the first of these that a model has.
_PROMPT_NAMES = ("classification", "sts", "sentence_similarity", "clustering", "query")
# Characters encoded between two writes to the cache: the most work that a killed run loses.
_CHUNK = 20_000
_CHARACTERS_A_SECOND = 6000  # on one core. The bar goes by this until the first batch is done

Embedder = Callable[[list[list[str]], Callable[[int], object]], Iterator["np.ndarray"]]
"""Gives each chunk's vectors. On the way, it may tell a function of the characters done."""


class Encoder:
    """A sentence encoder, named by its Hugging Face name or its folder.

    `cache` is a folder in which to keep vectors; they are as private as their texts. `prefix` goes
    before every text. It defaults to the model's own prompt, or to "query: " for the E5 family.
    The model, and torch, are loaded when the first text is not found in the cache.
    """

    def __init__(
        self, name: str = DEFAULT_ENCODER, *, cache: Path | None = None, prefix: str | None = None
    ) -> None:
        from corpus.models.vector_cache import VectorCache

        self.name = str(name)
        self._given_prefix = prefix
        self._cache: VectorCache | None = None if cache is None else VectorCache(cache)

    def __getstate__(self) -> dict[str, object]:
        """A copy loads the model for itself."""
        return {name: value for name, value in vars(self).items() if name != "model"}

    def encode(self, texts: Iterable[str], *, scope: str | None = None) -> np.ndarray:
        """A float32 row of unit length for each text. A long text is read whole, in windows.

        Texts share batches, so the last bits of a vector can depend on the other texts, and
        those bits can decide what is published. So give private texts a `scope`: the vectors made
        under one are cached for that scope and for `PRIVATE` alone.
        """
        return self._vectors(texts, alone=False, scope=scope)

    def encode_each(self, texts: Iterable[str]) -> np.ndarray:
        """As `encode`, but slower: no bit of a vector depends on any other text.

        Use this ahead of a privacy mechanism, whose proof treats each record alone.
        """
        return self._vectors(texts, alone=True)

    def encode_ahead(
        self, texts: Iterable[str], *, scope: str, seconds: float, stop: Event | None = None
    ) -> bool:
        """Fill the cache for about this long, or until `stop` is set. Says whether it is full."""
        distinct = dict.fromkeys(_cleaned(texts))
        doing = f"Encoding ahead, for up to {seconds:.0f} s"
        return len(self._gather(distinct, False, scope, doing, seconds, stop)) == len(distinct)

    def forget(self, texts: Iterable[str]) -> None:
        """Erase these texts' vectors from the cache, whichever model made them."""
        if self._cache:
            self._cache.forget(_cleaned(texts))

    @cached_property
    def _folder(self) -> Path:
        return fetch_model(self.name, with_pooling=True)

    @cached_property
    def prefix(self) -> str:
        if self._given_prefix is not None:
            return self._given_prefix
        return _own_prompt(self._folder) or ("query: " if _E5.search(self.name) else "")

    @cached_property
    def model(self) -> SentenceModel:
        folder = self._folder  # a missing model is reported before the slow import
        with estimated("Loading the encoder", 10, folder):
            from corpus.models.encode_in_windows import SentenceModel

            return SentenceModel(folder, prefix=self.prefix)

    @cached_property
    def _fingerprint(self) -> str:
        """Changes with the model's files, so that a retrained folder gets no stale vectors."""
        files = sorted(
            (str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns)
            for path in self._folder.rglob("*")
            if path.suffix in (".json", ".safetensors", ".txt", ".model") and path.is_file()
        )
        made_from: tuple[object, ...] = (files, self.prefix)
        if any(self._folder.glob("*Dense")):  # version 0.2 cached vectors without their residuals
            made_from += ("residual",)
        return hashlib.sha256(repr(made_from).encode()).hexdigest()[:24]

    def _vectors(
        self, texts: Iterable[str], *, alone: bool, scope: str | None = None
    ) -> np.ndarray:
        import numpy as np

        wanted = _cleaned(texts)
        distinct = dict.fromkeys(wanted or [""])  # an empty answer still has the model's width
        known = self._gather(distinct, alone, scope, "Encoding", math.inf)
        return np.stack([known[text] for text in wanted or [""]])[: len(wanted)]

    def _gather(
        self,
        texts: Collection[str],
        alone: bool,
        scope: str | None,
        doing: str,
        seconds: float,
        stop: Event | None = None,
    ) -> dict[str, np.ndarray]:
        """The vectors in the cache, and those of the others that can be made in the time."""
        space = f"{self._fingerprint}/{'alone' if alone else 'batched'}"
        known = self._cache.get(space, texts) if self._cache else {}
        if scope is not None and self._cache:
            space = f"{space}/{scope}"
            known |= self._cache.get(space, texts)
        if scope == PRIVATE and self._cache:
            others = [text for text in texts if text not in known]
            known |= self._cache.get(f"{self._fingerprint}/%", others, like=True)
        if not (missing := sorted((text for text in texts if text not in known), key=len)):
            return known
        chunks, embed = list(_chunks(missing)), self._embedder(alone)
        deadline, size, done = time.monotonic() + seconds, sum(map(len, missing)), 0
        # In characters, since the longest texts come last.
        with progress(doing, size, seconds=size / _CHARACTERS_A_SECOND) as bar:
            for chunk, vectors in zip(chunks, embed(chunks, bar.update), strict=True):
                fresh = dict(zip(chunk, vectors, strict=True))
                if self._cache:
                    self._cache.put(space, fresh)
                known |= fresh
                done += sum(map(len, chunk))
                bar.update(done - bar.n)
                if time.monotonic() >= deadline or (stop and stop.is_set()):
                    break
        return known

    def _embedder(self, alone: bool) -> Embedder:
        """Loads the model, so that the bar's rate is that of the encoding."""
        import numpy as np

        embed = self.model.embed

        def one(chunk: list[str], advance: Callable[[int], object]) -> np.ndarray:
            parts = [[text] for text in chunk] if alone else [chunk]
            return np.concatenate([embed(part, advance) for part in parts])

        return lambda chunks, advance: (one(chunk, advance) for chunk in chunks)


def _own_prompt(folder: Path) -> str | None:
    path = folder / "config_sentence_transformers.json"
    if not path.exists():
        return None
    try:
        config = json.loads(path.read_bytes())
        prompts = {name.casefold(): text for name, text in (config.get("prompts") or {}).items()}
        names = ((config.get("default_prompt_name") or "").casefold(), *_PROMPT_NAMES)
    except (ValueError, AttributeError):
        raise InputError(f"{path} is damaged. Copy or download the model again.") from None
    return next((prompts[name] for name in names if prompts.get(name)), None)


def _chunks(texts: list[str]) -> Iterator[list[str]]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text)
        if size >= _CHUNK or end == len(texts):
            yield texts[start:end]
            start, size = end, 0


def _cleaned(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str):
        raise TypeError("Expected several texts, and got one string. Put it in a list.")
    return [clean(text) for text in texts]
