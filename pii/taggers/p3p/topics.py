"""Topics: the patterns in which a kind of value is said, and templates for such values."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from corpus.errors import InputError
from corpus.pasted_toml import parse_toml
from corpus.tables.encodings import decode_text
from pii.taggers.examples import TYPE_NAME, type_name

if TYPE_CHECKING:
    from faker import Faker

SLOT = "{}"
CHOICE = re.compile(r"\(([^()]*\|[^()]*)\)")
_WILDCARDS = {
    "#": "0123456789",
    "%": "123456789",
    "?": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "^": "0123456789abcdef",
}
_PLACE = re.compile(r"\{\{(\w+)\}\}|[#%?^]")


@dataclass(frozen=True)
class DisclosureTopic:
    """A topic of type O gives sentences that resemble disclosures and have no span."""

    name: str
    type: str
    patterns: tuple[str, ...]
    values: tuple[str, ...]
    open: bool = False


def choose(template: str, fake: "Faker") -> str:
    return CHOICE.sub(lambda found: fake.random.choice(found[1].split("|")), template)


def invent(template: str, fake: "Faker") -> str:
    def fill(place: re.Match[str]) -> str:
        if not place[1]:
            return fake.random.choice(_WILDCARDS[place[0]])
        try:
            return str(fake.format(place[1]))
        except (AttributeError, TypeError):
            raise InputError(f"Faker has no provider {place[0]}. Correct that value.") from None

    return _PLACE.sub(fill, choose(template, fake)).strip()


def read_topics(path: Path | None = None) -> list[DisclosureTopic]:
    """The topics of a TOML file; by default, the bundled ones."""
    path = path or Path(__file__).with_name("topics.toml")
    try:
        document = parse_toml(decode_text(path))
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"line \d+", str(error))
        raise InputError(f"{path}, {place[0] if place else 'end'}: not valid TOML.") from None
    entries, lists = document.get("topics"), document.get("lists", {})
    if not entries or not isinstance(entries, list):
        raise InputError(f"{path} has no [[topics]]. Add one, with a type, patterns and values.")
    topics = []
    for number, entry in enumerate(entries, 1):
        if not (topic := _topic(entry, lists)):
            raise InputError(
                f"{path}, topic {number}: it needs a type, a list of values, and a list of "
                f"patterns that each hold {SLOT} once. Its other keys can be name and open."
            )
        topics.append(topic)
    return topics


def _topic(entry: Any, lists: Any) -> DisclosureTopic | None:
    try:
        values = entry["values"]
        patterns, values = entry["patterns"], lists[values] if isinstance(values, str) else values
        cleaned = {"patterns": tuple(patterns), "values": tuple(values)}
        topic = DisclosureTopic(
            **{"name": ""} | entry | cleaned | {"type": type_name(entry["type"])}
        )
        is_sound = (
            isinstance(values, list)
            and patterns
            and values
            and all(value.strip() for value in values)
            and all(p.count(SLOT) == CHOICE.sub("", p).count(SLOT) == 1 for p in patterns)
            and TYPE_NAME.fullmatch(topic.type)
        )
    except (KeyError, TypeError, AttributeError):
        return None
    return topic if is_sound else None
