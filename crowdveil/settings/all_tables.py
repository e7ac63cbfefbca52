"""A whole project file: its tables, the rules that span them, and the defaults that follow."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, SerializeAsAny, model_validator

from aggregation.methods.method_names import check_method, needs_target
from crowdveil.rewriters.privacy_table import Rewriter
from crowdveil.settings.compute import ComputeSettings
from crowdveil.settings.crowd.every_backend import Backend
from crowdveil.settings.data import DataSettings
from crowdveil.settings.labels import LabelSettings
from crowdveil.settings.ledger_location import LEDGER_NAME, ledger_location
from crowdveil.settings.pii import PiiSettings
from crowdveil.settings.sweep import SweepSettings
from crowdveil.settings.task import TaskSettings
from crowdveil.settings_base import ProjectPath, SettingsTable, one_of
from dprewrite import Guarantee

POOL_TEXTS = 500


class JobSettings(SettingsTable):
    # The loader fills in these three.
    file: Path | None = Field(exclude=True)
    """The project file; None if the tables were given in Python."""
    folder: Path = Field(exclude=True)
    """What the paths in the tables are relative to."""
    tables: Mapping[str, Any] = Field(exclude=True, repr=False)
    """The tables as they were written."""

    run_dir: ProjectPath = Field(default="run", validate_default=True)
    sweep: SweepSettings = Field(default_factory=SweepSettings)
    data: DataSettings
    task: TaskSettings | None = None
    privacy: Annotated[SerializeAsAny[Rewriter], BeforeValidator(Rewriter.choose)]
    pii: PiiSettings = Field(default_factory=PiiSettings)
    crowd: Annotated[SerializeAsAny[Backend], BeforeValidator(Backend.choose)] = Field(
        default={}, validate_default=True
    )
    labels: LabelSettings = Field(default_factory=LabelSettings)
    compute: ComputeSettings = Field(default_factory=ComputeSettings)

    @property
    def origin(self) -> str:
        """How a message names these settings."""
        return origin_of(self.file)

    def command(self, name: str, *options: str, python: str = "") -> str:
        """As it is typed: at the command line, or in Python for a job that has no project file."""
        if self.file is None:
            return f"project.{name}({python})"
        return shlex.join(["crowdveil", name, str(self.file), *options])

    @property
    def guarantee(self) -> Guarantee | None:
        """What one release will cost, as the rewriter promises it."""
        by_person = self.data.person is not None
        return self.privacy.guarantee(has_public=self.has_public, by_person=by_person)

    @property
    def is_central(self) -> bool:
        """Whether there is one release for the whole corpus, and none for later records."""
        return self.privacy.pooled or bool(self.guarantee and self.guarantee.model == "central")

    @property
    def max_texts(self) -> int | None:
        return self.crowd.max_texts or (POOL_TEXTS if self.privacy.pooled else None)

    @property
    def transfer(self) -> bool:
        if self.labels.transfer is not None:
            return self.labels.transfer
        all_shown = self.max_texts is None and self.labels.new_records == "publish"
        return self.guarantee is not None or not all_shown

    @property
    def has_public(self) -> bool:
        return self.data.public is not None or self.data.dataset is not None

    @property
    def from_frame(self) -> bool:
        return self.data.path is None and self.data.dataset is None

    @property
    def ledger_path(self) -> Path:
        source = self.data.path or self.file or self.folder / LEDGER_NAME
        return ledger_location(self.privacy.ledger, None if self.from_frame else source)

    @model_validator(mode="after")
    def _tables_agree(self) -> Self:
        privacy, rewriter = self.privacy, f'rewriter "{self.privacy.rewriter}"'
        no_target = self.task is not None and self.task.target is None
        kinds = Rewriter.KINDS.items()
        private_only = one_of(n for n, kind in kinds if kind.pooled and not kind.needs_public)
        unreleasable = privacy.why_unreleasable()
        check_method(self.labels.method, multiple=self.task is not None and self.task.multiple)
        rules = [
            (
                self.task is None and self.data.dataset is None,
                "add a [task] table with a question and its labels",
            ),
            (
                privacy.needs_public and not self.has_public,
                f"{rewriter} shows public texts; set data.public to a file of texts that "
                f"anyone may see, or choose {private_only}, which need none",
            ),
            (
                self.data.person is not None and not privacy.protects_persons,
                f"{rewriter} cannot protect a person's several records as one; remove "
                f"data.person, or choose {one_of(n for n, kind in kinds if kind.protects_persons)}",
            ),
            (
                privacy.pooled and not self.transfer,
                f"{rewriter} gets its labels by transfer alone; remove labels.transfer",
            ),
            (
                self.labels.new_records == "transfer" and not self.transfer,
                'labels.new_records = "transfer" needs transfer; remove labels.transfer',
            ),
            (
                privacy.recipient() and not self.crowd.leaves_machine,
                "a simulation charges no ε and may learn from private labels, so it cannot use a "
                "hosted writer; remove privacy.writer_endpoint, or choose another crowd.backend",
            ),
            (unreleasable and self.crowd.leaves_machine, unreleasable),
            (
                self.pii.crosses_records and self.guarantee is not None,
                f"pseudonyms link records, which {rewriter} forbids; change pii.replacement",
            ),
            (
                privacy.pii == "off" and self.pii.model_fields_set,
                'the [pii] table does nothing with privacy.pii = "off"; remove one of them',
            ),
            (
                no_target and needs_target(self.labels.method),
                f'method "{self.labels.method}" favours a target class; set task.target',
            ),
        ]
        for broken, remedy in rules:
            if broken:
                raise ValueError(remedy)
        return self


def origin_of(file: Path | None) -> str:
    return "Project" if file is None else str(file)
