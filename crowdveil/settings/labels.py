"""The optional `[labels]` table of the project file: how votes become the records' labels."""

from typing import Literal

from pydantic import field_validator

from aggregation.methods.method_names import check_method
from crowdveil.settings_base import Name, ProjectPath, SettingsTable


class LabelSettings(SettingsTable):
    method: str = "auto"
    transfer: bool | None = None
    new_records: Literal["publish", "transfer"] = "publish"
    encoder: Name | None = None
    """None leaves the choice to the job's language."""
    probabilities: bool = False
    vector_cache: ProjectPath | None = None

    @field_validator("method")
    @classmethod
    def _known(cls, method: str) -> str:
        check_method(method)
        return method
