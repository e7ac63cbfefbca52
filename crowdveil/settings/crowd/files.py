"""`backend = "files"`."""

from pathlib import Path
from typing import Any, Literal

from crowd import FilesBackend
from crowdveil.file_digests import digest_files
from crowdveil.settings.crowd.every_backend import Backend, Workplace


class Files(Backend):
    """Writes each batch to the run folder's outbox, and reads votes from its inbox."""

    name = "files"
    after_cancel = "Files that you have handed out cannot be recalled from here."

    format: Literal["csv", "label-studio", "mturk-csv"] = "csv"

    def open(self, place: Workplace) -> FilesBackend:
        return FilesBackend(
            place.task,
            place.run_dir,
            format=self.format,
            journal=place.journal,
            encoding=place.encoding,
        )

    def recipients(self) -> list[str]:
        return [self.recipient or "whoever the owner handed the batch files to"]

    def votes_digest(self, run_dir: Path) -> str:
        return digest_files(run_dir / "inbox")

    def fixed_by_publishing(self) -> dict[str, Any]:
        return super().fixed_by_publishing() | {"crowd.format": self.format}

    def next_step(self, run_dir: Path, batch: str) -> str:
        return (
            f"have {run_dir / 'outbox' / batch}.* labelled,\n"
            f"put the votes in {run_dir / 'inbox'}, and run again"
        )
