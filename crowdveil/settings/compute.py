"""The optional `[compute]` table of the project file: whether work is spread with Dask."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from crowdveil.settings_base import Name, SettingsTable


class ComputeSettings(SettingsTable):
    dask: Name | None = None
    workers: Annotated[int, Field(ge=1)] | None = None
    shard_size: Annotated[int, Field(ge=1)] = 500

    @model_validator(mode="after")
    def _has_a_cluster(self) -> Self:
        if self.workers is not None and self.dask != "local":
            raise ValueError('workers needs dask = "local"')
        return self
