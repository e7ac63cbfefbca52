"""What `synthetic` and `proxy` share: a pool that a language model writes, round by round."""

import logging
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from corpus import InputError
from crowd import Task
from crowdveil.rewriters.base import Rewriter, Round
from dprewrite.active_learning import ROUNDS
from dprewrite.task import is_yes_or_no, prose

if TYPE_CHECKING:
    from dprewrite.steered import Writer

logger = logging.getLogger(__name__)

FEW_WORDS = 20
# Where the votes choose among candidates: how many there are for each text, and briefs for each.
CANDIDATES, CANDIDATE_SPARE = 3, 1.15
Name = Annotated[str, Field(min_length=1)]
WRITER_KEYS = ("writer", "writer_endpoint", "writer_key_variable", "language")


class WrittenPool(Rewriter):
    """A draw's source is `Keywords`, as JSON. Public texts join the pool as they are."""

    pooled = pools_public = True
    protects_persons = True
    harmless_keys = frozenset({*WRITER_KEYS, "rounds"})

    writer: Name | None = None
    writer_endpoint: Name | None = None
    writer_key_variable: Annotated[str, Field(pattern="^[A-Z_][A-Z0-9_]*$")] | None = None
    language: Name | None = None
    rounds: Annotated[int, Field(ge=1, le=10)] = ROUNDS

    @property
    def most_rounds(self) -> int:
        return self.rounds

    def write(self, source: str, votes: Round) -> list[str]:
        """Public texts may fill up to half of a round.

        To a yes-or-no question most texts are plainly a "no", and teach little. So once there are
        votes it writes more than it needs, and keeps the near misses that they leave in doubt.
        """
        from dprewrite import steered
        from dprewrite.steered.pool import SPARE

        size, written = self.round_size(votes), len(_written(votes))
        size -= written + min(len(votes.unasked) - written, size // 2)
        if size <= 0:
            return []
        keywords = steered.Keywords.from_json(source).without(votes.has_vetoed_word)
        if self.spends_epsilon and not votes.done and len(keywords.words) < FEW_WORDS:
            logger.warning(
                "Only %d words stood out from the noise, so the texts come mostly from the task. "
                'With so few records, the rewriter "proxy" does as well and spends no ε.',
                len(keywords.words),
            )
        by_votes = bool(votes.asked) and is_yes_or_no(votes.task)
        texts = steered.write_pool(
            votes.task,
            keywords,
            size=CANDIDATES * size if by_votes else size,
            spare=CANDIDATE_SPARE if by_votes else SPARE,
            voted=steered.Voted([votes.pool[row] for row in votes.asked], votes.posteriors),
            taken=votes.pool,
            writer=self._writer(),
            lexicon=steered.open_lexicon(self.language or keywords.language),
            seed=None if self.seed is None else self.seed * 100 + votes.done,
        )
        if len(texts) < size / 2:
            logger.warning(
                "The writer gave only %d usable texts of the %d for this round. Describe the "
                "labels more fully, or name another privacy.writer: neither spends any ε.",
                len(texts),
                size,
            )
        return self._most_telling(texts, votes, size) if by_votes else texts

    def _most_telling(self, texts: list[str], votes: Round, size: int) -> list[str]:
        """The other candidates are never stored, so a veto cannot bring one in unread."""
        pool = [votes.pool[row] for row in votes.asked]
        pool += [text for text in texts if not votes.has_vetoed_word(text)]
        asked = range(len(votes.asked))
        among = replace(votes, pool=pool, asked=asked, total=len(asked) + size)
        return [pool[row] for row in self._choose(among, size)]

    def next_round(self, votes: Round) -> list[int]:
        """All that was written for this round, and a choice of the public texts."""
        import numpy as np

        size, written = self.round_size(votes), _written(votes)
        if not 0 < len(written) <= size:
            return self._choose(votes, size)
        unknown = np.full((len(written), len(votes.task.labels)), np.nan)
        posteriors = np.vstack([votes.posteriors, unknown]) if votes.asked else unknown
        later = replace(votes, asked=[*votes.asked, *written], posteriors=posteriors)
        return written + self._choose(later, size - len(written))

    def writing(self) -> dict[str, Any]:
        keys = {"writer", "writer_endpoint", "language", "rounds"}
        return self.model_dump(include=keys, exclude_defaults=True)

    def recipient(self) -> str | None:
        if self.writer is None or self.writer_endpoint is None:
            return None
        from corpus.models.chat import describe_model

        return describe_model(self.writer_endpoint, self.writer)

    def _language(self, task: Task) -> str:
        """As the settings name it, or else that of the task."""
        from dprewrite.steered.language import language_of

        return self.language or language_of([prose(task)])

    def _can_write(self, language: str) -> bool:
        """The default writer knows only English."""
        return language == "en" or self.writer is not None

    def _writer(self) -> "Writer":
        from corpus.models.chat import KEY_VARIABLE
        from dprewrite import steered

        return steered.open_writer(
            self.writer or steered.DEFAULT_WRITER,
            endpoint=self.writer_endpoint,
            key_variable=self.writer_key_variable or KEY_VARIABLE,
        )

    @field_validator("language")
    @classmethod
    def _is_listed(cls, language: str | None) -> str | None:
        from dprewrite.steered.language import languages

        if language is not None and language not in languages():
            raise ValueError(f"should be one of {', '.join(languages())}")
        return language

    @model_validator(mode="after")
    def _names_a_hosted_writer_in_full(self) -> Self:
        if self.writer_endpoint and not self.writer:
            raise ValueError("writer_endpoint needs writer, the name of a model that it serves")
        if self.writer_key_variable and not self.writer_endpoint:
            raise ValueError("writer_key_variable needs writer_endpoint")
        try:
            self.recipient()
        except InputError as error:
            raise ValueError(f"writer_{error}".rstrip(".")) from None
        return self


def _written(votes: Round) -> list[int]:
    return [row for row in votes.unasked if votes.pool[row] not in votes.public]
