"""What runs on a Dask worker. Texts travel inside a `Shard`, which Prefect cannot look into."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from corpus import Encoder, InputError
from flows.failures import describe
from pii import Redactor

Work = Callable[[Any, list[str]], Any]

_tools: dict[str, Any] = {}


class Shard:
    """Some texts, and a tool to apply to them. `token` names the tool, so that it loads once."""

    def __init__(self, work: Work, token: str, tool: Any, texts: list[str]) -> None:
        self.work, self.token, self.tool, self.texts = work, token, tool, texts


class Done:
    def __init__(self, value: Any) -> None:
        self.value = value


@dataclass(frozen=True)
class Failed:
    """Returned, not raised: Dask logs an exception, and Prefect stores it."""

    message: str
    bad_input: bool


def run_shard(shard: Shard) -> Done | Failed:
    try:
        if shard.token not in _tools:
            _tools.clear()
        return Done(shard.work(_tools.setdefault(shard.token, shard.tool), shard.texts))
    except Exception as error:
        return Failed(describe(error), isinstance(error, InputError))


def redact(redactor: Redactor, texts: list[str]) -> list[str]:
    return [redaction.text for redaction in redactor.redact(texts)]


def encode(encoder: Encoder, texts: list[str]) -> Any:
    return encoder.encode(texts)


def encode_each(encoder: Encoder, texts: list[str]) -> Any:
    return encoder.encode_each(texts)


def rewrite(rewriter: Any, texts: list[str]) -> list[tuple[str, ...]]:
    return rewriter.rewrite(texts)
