"""What every table of the project file shares."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationInfo


class Table(BaseModel):
    """A table that refuses unknown keys and values of the wrong type."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


def _beside_project(value: Any, info: ValidationInfo) -> Any:
    if not isinstance(value, str):
        return value
    return (info.context or {}).get("folder", Path.cwd()) / Path(value).expanduser()


ProjectPath = Annotated[Path, BeforeValidator(_beside_project)]
"""A path, relative to the project file's folder (the validation context's `folder`)."""
