"""What `synthetic` and `proxy` share: a writer, its settings, and a source that is `Keywords`."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from corpus.errors import InputError
from crowd import Task
from crowdveil import run_files
from crowdveil.rewriters.record_and_pool_bases import Order, PoolRewriter
from crowdveil.settings_base import Name

if TYPE_CHECKING:
    from dprewrite.synthetic.keywords import Keywords
    from dprewrite.synthetic.writers import Writer

logger = logging.getLogger(__name__)

Dollars = Annotated[float, Field(ge=0)]
TARIFF_KEYS = ("writer_input_price", "writer_output_price", "writer_max_spend")
HOSTED_KEYS = ("writer_key_variable", *TARIFF_KEYS)
WRITER_KEYS = ("writer", "writer_endpoint", *HOSTED_KEYS, "language")


class WrittenPool(PoolRewriter):
    """Public texts join the pool as they are."""

    protects_persons = True
    harmless_keys = frozenset({*WRITER_KEYS, "rounds"})

    writer: Name | None = None
    writer_endpoint: Name | None = None
    writer_key_variable: Annotated[str, Field(pattern="^[A-Z_][A-Z0-9_]*$")] | None = None
    writer_input_price: Dollars | None = None
    writer_output_price: Dollars | None = None
    writer_max_spend: Dollars | None = None
    language: Name | None = None

    def write(self, source: str, order: Order) -> list[str]:
        from dprewrite.synthetic import write_pool
        from dprewrite.synthetic.briefs_and_pool.briefs import Voted

        texts = write_pool(
            order.task,
            self._keywords(source),
            size=order.size,
            voted=Voted(order.voted, order.posteriors),
            taken=order.taken,
            is_unwanted=order.has_vetoed_word,
            writer=self._named_writer(order.folder),
            cache=order.folder / run_files.WRITER_VECTORS,
            seed=None if self.seed is None else self.seed * 100 + order.round,
        )
        if len(texts) < order.size / 2:
            logger.warning(
                "There are only %d usable texts for this round, which has room for %d. For more, "
                "describe the labels more fully, or name a privacy.writer that knows the records' "
                "language. Neither spends any ε.",
                len(texts),
                order.size,
            )
        return texts

    def writing(self) -> dict[str, Any]:
        keys = {"writer", "writer_endpoint", "language", "rounds"}
        return self.model_dump(include=keys, exclude_defaults=True)

    def learnt_words(self, source: str) -> list[str]:
        return self._keywords(source).rarest_first()

    def language_of(self, source: str | None) -> str | None:
        return self.language if source is None else self._keywords(source).language

    def recipient(self) -> str | None:
        if self.writer is None or self.writer_endpoint is None:
            return None
        from corpus.llm.llm_client_and_retries import describe_model

        return describe_model(self.writer_endpoint, self.writer)

    def _keywords(self, source: str) -> "Keywords":
        from dprewrite.synthetic.keywords import Keywords

        keywords = Keywords.from_json(source)
        return replace(keywords, language=self.language or keywords.language)

    def _unlearnt(self, task: Task) -> "Keywords":
        """What is known with no look at the records: the settings' language, or the task's."""
        from dprewrite.synthetic.keywords import Keywords
        from dprewrite.synthetic.words.language import language_of_task

        return Keywords(language=self.language or language_of_task(task))

    def _named_writer(self, folder: Path) -> "Writer | None":
        from corpus.llm.llm_client_and_retries import KEY_VARIABLE
        from dprewrite.synthetic import writers
        from dprewrite.synthetic.writers.hosted import ASSUMED_TARIFF, HostedWriter

        if self.writer is None:
            return None
        if self.writer_endpoint is None:
            return writers.local_writer(self.writer)
        given = self.model_dump(include=set(TARIFF_KEYS), exclude_none=True)
        prices = {key.removeprefix("writer_"): dollars for key, dollars in given.items()}
        return HostedWriter(
            self.writer_endpoint,
            self.writer,
            self.writer_key_variable or KEY_VARIABLE,
            tariff=replace(ASSUMED_TARIFF, **prices),
            spend_file=folder / run_files.WRITER_SPEND,
        )

    @field_validator("language")
    @classmethod
    def _is_listed(cls, language: str | None) -> str | None:
        from dprewrite.synthetic.words.language import languages

        if language is not None and language not in languages():
            raise ValueError(f"should be one of {', '.join(languages())}")
        return language

    @model_validator(mode="after")
    def _names_a_hosted_writer_in_full(self) -> Self:
        if self.writer_endpoint and not self.writer:
            raise ValueError("writer_endpoint needs writer, the name of a model that it serves")
        for key in HOSTED_KEYS:
            if getattr(self, key) is not None and not self.writer_endpoint:
                raise ValueError(f"{key} needs writer_endpoint")
        try:
            self.recipient()
        except InputError as error:
            raise ValueError(f"writer_{error}".rstrip(".")) from None
        return self
