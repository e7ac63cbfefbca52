"""The first generator, which puts invented disclosures into carrier text, and the mix of both."""

import re
from collections.abc import Callable, Sequence

from corpus.errors import InputError
from pii.spans import Span
from pii.taggers.examples import Example
from pii.taggers.p3p.marking import Marker
from pii.taggers.p3p.topics import SLOT, DisclosureTopic, choose, invent, read_topics
from pii.taggers.settings import Settings
from pii.taggers.tags import OUTSIDE

SIZE = 7000
SETTINGS = Settings(embeddings="bert", features=("shape",), epochs=6)

_OPENINGS = (
    "(well|so|okay|anyway|honestly|actually|by the way|to be honest|for the record|hi|yes|also), "
)
_ENDINGS = (
    "(, if that helps|, by the way|, thanks| and that is all| but please keep it quiet|, I think"
    "| as I said| though| now| too| these days| and I do not know what to do| so let me know"
    "| since last year| for now|, which is why I am asking| because of all this| again"
    "| if you need it| when I last checked| in case it matters| two years ago| in the end)"
)
_JOINS = ("(, and| and|, but| but|, so| because|,) ", "(.|.|.|!) ")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_LONGEST_SENTENCE = 200
_MARKED_SHARE, _PLAIN_SHARE = 0.06, 0.12
_TRIES = 200


def sentences_of(texts: Sequence[str]) -> list[str]:
    parts = (part.strip() for text in texts for part in _SENTENCE_END.split(text))
    return list(dict.fromkeys(part for part in parts if 0 < len(part) <= _LONGEST_SENTENCE))


class Injector:
    """Says an invented value in one of its topic's patterns, among sentences of `filler`."""

    def __init__(self, filler: Sequence[str], seed: int, admit: Callable[[str], bool]) -> None:
        from faker import Faker

        self._fake = Faker("en_US")
        self._fake.seed_instance(seed)
        self.random = self._fake.random
        self._filler, self._admit = filler, admit

    def value(self, topic: DisclosureTopic) -> str:
        for _ in range(_TRIES):
            value = invent(self.random.choice(topic.values), self._fake)
            if value and (topic.type == OUTSIDE or self._admit(value)):
                return value
        raise InputError(f"The topic {topic.name or topic.type} gives no usable value. Add some.")

    def neutral(self) -> str:
        """A carrier sentence. Without any, common words at random stand in."""
        return self.random.choice(self._filler) if self._filler else self._fake.sentence(8)

    def frame(self, topic: DisclosureTopic) -> tuple[str, str]:
        """What comes before a value and after it."""
        before, after = choose(self.random.choice(topic.patterns), self._fake).split(SLOT)
        if self._happens(0.15):
            before = choose(_OPENINGS, self._fake) + before
        if self._happens(0.15):
            before = self.neutral().rstrip(".!?") + choose(_JOINS[0], self._fake) + before
        else:
            before = before[:1].upper() + before[1:]
            if self._happens(0.35):
                before = f"{self.neutral()} {before}"
        if after.endswith("?"):
            return before, after
        if self._happens(0.25):
            after += choose(_ENDINGS, self._fake)
        if self._happens(0.45):
            join, sentence = self.random.choice(_JOINS), self.neutral()
            if join == _JOINS[0] and not re.match(r"I\b", sentence):
                sentence = sentence[:1].lower() + sentence[1:]
            return before, after + choose(join, self._fake) + sentence
        return before, after + "." * self._happens(0.7)

    def example(self, topic: DisclosureTopic) -> Example:
        parts = (*self.frame(topic), self.value(topic))
        before, after, value = map(str.lower, parts) if self._happens(0.15) else parts
        return fill(before, value, after, topic)

    def _happens(self, chance: float) -> bool:
        return self.random.random() < chance


def fill(before: str, value: str, after: str, topic: DisclosureTopic) -> Example:
    span = Span(len(before), len(before) + len(value), topic.type)
    return Example(before + value + after, () if topic.type == OUTSIDE else (span,), "injected")


def generate(
    carrier: Sequence[str] = (),
    *,
    topics: Sequence[DisclosureTopic] | None = None,
    size: int = SIZE,
    seed: int = 0,
    admit: Callable[[str], bool] = bool,
) -> list[Example]:
    """`size` examples, whose `source` is "injected", "marked" or "plain".

    Topics get equal shares. Carrier sentences that hold a disclosure are marked, and never serve
    as neutral text. Only values that `admit` accepts are used, so that others can be held out.
    """
    topics = read_topics() if topics is None else topics
    sentences = sentences_of(carrier)
    if carrier and not sentences:
        raise InputError(
            f"The carrier text has no sentence of up to {_LONGEST_SENTENCE} characters. "
            "Use text with punctuation."
        )
    marker = Marker(topics)
    read = [Example(text, tuple(marker.mark(text)), "marked") for text in sentences]
    injector = Injector([example.text for example in read if not example.spans], seed, admit)
    marked = [e for e in read if e.spans and all(admit(e.text[s.start : s.end]) for s in e.spans)]
    examples = injector.random.sample(marked, min(len(marked), int(_MARKED_SHARE * size)))
    for _ in range(int(_PLAIN_SHARE * size)):
        text = " ".join(injector.neutral() for _ in range(injector.random.randint(1, 3)))
        examples.append(Example(text, (), "plain"))
    examples += (injector.example(topics[n % len(topics)]) for n in range(size - len(examples)))
    injector.random.shuffle(examples)
    return examples
