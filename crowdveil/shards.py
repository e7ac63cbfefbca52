"""Work that may be split into shards and done elsewhere. `flows` supplies a Dask executor."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol

from corpus import Encoder
from corpus.models.encoder_with_cache import Embedder

Work = Callable[[Any, list[str]], Any]
"""Applies a tool to some texts. It is sent to other processes, so it must be a plain function."""


class Executor(Protocol):
    """Its workers see private text. They only compute: the store and the ledger stay here."""

    shard_size: int

    def map(self, work: Work, tool: Any, shards: Iterable[list[str]]) -> Iterator[Any]:
        """The result for each shard, in order."""


def apply(executor: Executor, work: Work, tool: Any, texts: Sequence[str]) -> Iterator[Any]:
    """The result for each text, in order, from work that returns a list."""
    size = executor.shard_size
    shards = (list(texts[start : start + size]) for start in range(0, len(texts), size))
    for results in executor.map(work, tool, shards):
        yield from results


class ShardedEncoder(Encoder):
    """Keeps its cache on this machine, and has the executor encode what the cache lacks."""

    def __init__(self, name: str, *, cache: Path, executor: Executor) -> None:
        super().__init__(name, cache=cache)
        self._executor = executor

    def __reduce__(self) -> tuple[Any, ...]:
        """A rewriter that is sent to a worker takes a plain encoder with it."""
        return Encoder, (self.name,)

    def _embedder(self, alone: bool) -> Embedder:
        work = Encoder.encode_each if alone else Encoder.encode
        return lambda chunks, _: self._executor.map(work, Encoder(self.name), chunks)
