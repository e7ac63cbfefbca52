"""What a round is planned from. The job's classifier has seen the records, so it is not here."""

from collections.abc import Sequence
from dataclasses import dataclass

from corpus import Encoder
from crowd import Task
from crowdveil.settings.all_tables import JobSettings
from crowdveil.stages.labels.aggregate_votes import Tally
from crowdveil.store.database import Store


@dataclass(frozen=True)
class RoundInputs:
    store: Store
    settings: JobSettings
    task: Task
    public: Sequence[str]
    tally: Tally
    encoder: Encoder
