"""What runs on a Dask worker. Texts travel in plain objects, which Prefect does not look into."""

from typing import Any

from corpus.errors import InputError
from crowdveil.shards import Work
from crowdveil.unexpected_errors import describe
from flows.environment_and_telemetry import no_tracking

with no_tracking():
    from prefect import task
    from prefect.cache_policies import NO_CACHE

_tools: dict[str, Any] = {}


class Shard:
    """Some texts, and a tool to apply to them. `token` names the tool, so that it loads once."""

    def __init__(self, work: Work, token: str, tool: Any, texts: list[str]) -> None:
        self.work, self.token, self.tool, self.texts = work, token, tool, texts


class ShardOutcome:
    """A failure is returned, not raised: Dask logs an exception, and Prefect stores it."""

    def __init__(self, value: Any, error: Exception | None = None) -> None:
        self.value, self.failure = value, error and describe(error)
        self.bad_input = isinstance(error, InputError)


def run_shard(shard: Shard) -> ShardOutcome:
    try:
        if shard.token not in _tools:
            _tools.clear()
        return ShardOutcome(shard.work(_tools.setdefault(shard.token, shard.tool), shard.texts))
    except Exception as error:
        return ShardOutcome(None, error)


shard_task = task(run_shard, name="shard", cache_policy=NO_CACHE, persist_result=False)
