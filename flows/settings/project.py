"""A whole project file: its tables, the rules that span them, and the defaults that follow."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from aggregation import needs_target
from flows.settings.base import ProjectPath, Table
from flows.settings.crowd import CrowdSettings
from flows.settings.pii import PiiSettings
from flows.settings.sweep import SweepSettings
from flows.settings.tables import (
    ComputeSettings,
    DataSettings,
    LabelSettings,
    PrivacySettings,
    TaskSettings,
)

POOL_TEXTS = 500
LEDGER_NAME = "crowdveil-ledger.sqlite"


class Project(Table):
    file: Path = Field(exclude=True)
    """The project file itself, which the loader fills in."""

    run_dir: ProjectPath = Field(default="run", validate_default=True)
    sweep: SweepSettings = Field(default_factory=SweepSettings)
    data: DataSettings
    task: TaskSettings | None = None
    privacy: PrivacySettings
    pii: PiiSettings = Field(default_factory=PiiSettings)
    crowd: CrowdSettings = Field(default_factory=CrowdSettings)
    labels: LabelSettings = Field(default_factory=LabelSettings)
    compute: ComputeSettings = Field(default_factory=ComputeSettings)

    @property
    def simulated(self) -> bool:
        return self.crowd.backend == "simulated"

    @property
    def max_texts(self) -> int | None:
        return self.crowd.max_texts or (POOL_TEXTS if self.privacy.pooled else None)

    @property
    def transfer(self) -> bool:
        if self.labels.transfer is not None:
            return self.labels.transfer
        all_shown = self.max_texts is None and self.labels.new_records == "publish"
        return self.privacy.rewriter != "none" or not all_shown

    @property
    def has_public(self) -> bool:
        return self.data.public is not None or self.data.dataset is not None

    @property
    def ledger_path(self) -> Path:
        """Beside the data; for a glob, in the deepest folder that has no wildcard."""
        if (named := self.privacy.ledger) is not None:
            return named / LEDGER_NAME if named.is_dir() else named
        source = (self.data.path or self.file).resolve()
        return next(folder for folder in source.parents if folder.is_dir()) / LEDGER_NAME

    @model_validator(mode="after")
    def _tables_agree(self) -> Self:
        privacy, rewriter = self.privacy, f'rewriter "{self.privacy.rewriter}"'
        no_target = self.task is not None and self.task.target is None
        rules = [
            (
                self.task is None and self.data.dataset is None,
                "add a [task] table with a question and its labels",
            ),
            (
                privacy.rewriter in ("nearest", "proxy") and not self.has_public,
                f"{rewriter} shows public texts; set data.public to a file of texts that "
                'anyone may see, or choose "synthetic", which needs none',
            ),
            (
                self.data.person is not None and not privacy.pooled,
                f"{rewriter} cannot protect a person's several records as one; "
                'remove data.person, or choose "synthetic" or "proxy"',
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
                privacy.seed is not None and not self.simulated,
                "seeded noise protects nobody; remove privacy.seed, or simulate the crowd",
            ),
            (
                privacy.noise == "textbook" and not self.simulated,
                "the textbook formula understates ε; remove privacy.noise, or simulate the crowd",
            ),
            (
                self.pii.crosses_records and privacy.rewriter != "none",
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
