"""The two kinds of rewriter: those that rewrite each record, and those that write a pool."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from crowd import Task
from crowdveil.rewriters.privacy_table import Rewriter
from dprewrite.active_learning import ROUNDS

if TYPE_CHECKING:
    import numpy as np

LONGEST_WRITTEN = 400
"""In bytes: the most that a written text has, so that a job's cost can be bounded."""


class RecordRewriter(Rewriter):
    """Each of its texts stands for one record. Its draw gives them all, as `Draw.rewrites`."""

    pooled = False


class NoisyRecordRewriter(RecordRewriter):
    """It can draw several `versions` of each record, which share the record's ε."""

    versions: Annotated[int, Field(ge=1, le=20)] = 1

    def fixed_by_a_draw(self, *, has_public: bool) -> dict[str, Any]:
        return super().fixed_by_a_draw(has_public=has_public) | {"privacy.versions": self.versions}

    def shareable(self) -> dict[str, Any]:
        return {"versions": self.versions}


@dataclass(frozen=True, repr=False)
class Order:
    """The texts that a round needs, and all that may steer them. None of it has seen a record."""

    task: Task
    size: int
    round: int
    """How many rounds there have been."""
    voted: Sequence[str]
    """The texts of those rounds."""
    posteriors: "np.ndarray"
    """Class probabilities for each of `voted`; a row of NaN where nobody gave a label."""
    taken: Sequence[str]
    """Texts that must not be written again."""
    has_vetoed_word: Callable[[str], bool]
    folder: Path
    """The run folder."""


class PoolRewriter(Rewriter):
    """Its texts stand for no one record. They are written round by round, from `Draw.source`."""

    pooled = pools_public = True

    rounds: Annotated[int, Field(ge=1, le=10)] = ROUNDS

    @abstractmethod
    def write(self, source: str, order: Order) -> list[str]:
        """The texts for one round. The source has been stored and charged."""

    def writing(self) -> dict[str, Any]:
        """The settings that shape `write`. If they change, unpublished texts are redone."""
        return {}

    def learnt_words(self, source: str) -> list[str]:
        """Every word that the source took from the records, the rarest first."""
        return []

    def language_of(self, source: str | None) -> str | None:
        """The code of the records' language, if the settings or the source say it."""
        return None

    @classmethod
    def word_limit(cls, source: str, units: str) -> str | None:
        """How few `units`, such as "records", could have put a word in the source."""
        return None
