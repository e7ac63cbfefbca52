"""`write_pool`: plan the briefs, have them written, and keep the sound and clear texts."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from dprewrite.check_public_file import has_contact_details, letters
from dprewrite.label_topics_and_rest import TaskWording, describe, prose
from dprewrite.noise import Noise
from dprewrite.noise_scale import check_count
from dprewrite.synthetic.briefs_and_pool.briefs import A_SENTENCE, Brief, Briefer, Voted
from dprewrite.synthetic.briefs_and_pool.offensive_texts import Screen
from dprewrite.synthetic.keywords import Keywords
from dprewrite.synthetic.words.clauses import split_clauses
from dprewrite.synthetic.words.label_vectors import Topics
from dprewrite.synthetic.words.language import ENGLISH, language_of
from dprewrite.synthetic.words.lexicon import Lexicon, open_lexicon
from dprewrite.synthetic.writers import Writer, default_writer
from dprewrite.synthetic.writers.hosted import HostedWriter
from dprewrite.synthetic.writers.keyword_cards import CardWriter

SPARE = 1.4  # briefs for each text, since some fail and some stray from their words
ATTEMPTS = 3
SHORTEST, LONGEST = 8, 400  # in bytes
_MARKUP = re.compile(r"[\[\]{}<>\ufffd]|_{2}|\b(\w+) \1\b|\bCategory\b|\b[Tt]his sample\b")


def write_pool(
    task: TaskWording,
    keywords: Keywords | None = None,
    *,
    size: int = 500,
    voted: Voted | None = None,
    taken: Iterable[str] = (),
    is_unwanted: Callable[[str], bool] = lambda text: False,
    writer: Writer | None = None,
    lexicon: Lexicon | None = None,
    cache: Path | None = None,
    seed: int | None = None,
) -> list[str]:
    """Up to `size` different texts, in random order, with no trace of the label each was meant for.

    Args:
        keywords: without them the texts come from the task alone, and cost no privacy.
        voted: the earlier rounds. The new texts then go after what those leave in doubt.
        taken: texts that must not be written again.
        is_unwanted: says which words and texts to leave out, such as those that are vetoed.
        cache: a folder in which to keep the vectors of texts for later rounds.
        seed: makes the texts repeatable. They are post-processing, so it weakens no guarantee.
    """
    check_count("size", size)
    screen, voted, generator = Screen(task), voted or Voted(), Noise(seed).generator()
    screen.warn_of_gaps()
    keywords = keywords or Keywords(language=language_of([prose(task)]))

    def may_show(text: str) -> bool:
        return screen.allows(text) and not is_unwanted(text)

    keywords = keywords.without(lambda word: not may_show(word))
    writer, lexicon = writer or default_writer(keywords), lexicon or open_lexicon(keywords.language)
    topics = Topics(task, lexicon if cache is None else lexicon.caching_in(cache))
    as_cards = isinstance(writer, CardWriter)
    is_small = not (as_cards or isinstance(writer, HostedWriter))
    briefer = Briefer(
        task, keywords, topics, voted, may_show, as_cards=as_cards, is_writer_small=is_small
    )

    given = [task.question, *task.examples, *task.descriptions.values()]
    given += [describe(task, label) for label in task.labels]
    seen = set(map(letters, [*given, *taken, *voted.texts]))
    pool: dict[str, Brief] = {}
    for _ in range(ATTEMPTS):
        briefs = briefer.plan(math.ceil(SPARE * size) - len(pool), generator)
        written = [" ".join(raw.split()) for raw in writer.write(task, briefs, generator)]
        if is_small and keywords.language == ENGLISH and not task.multiple:
            written = _on_one_topic([text if may_show(text) else "" for text in written], topics)
        for brief, text in zip(briefs, written, strict=True):
            text = text[:1].upper() + text[1:]
            is_new = letters(text) not in seen
            if is_new and _is_sound(text) and may_show(text):
                seen.add(letters(text))
                pool[text] = brief
        if len(pool) >= size:
            break
    kept = _best_first(task, pool, topics)[:size]
    return [kept[row] for row in generator.permutation(len(kept))]


def _on_one_topic(texts: Sequence[str], topics: Topics) -> list[str]:
    """A writer pads "My bag is lost" with "and the crew was rude". Such a clause is cut off."""
    split = {text: parts for text in texts if (parts := split_clauses(text))}
    if not split:
        return list(texts)
    encode = topics.lexicon.encoder.encode
    first, rest = (topics.suits(encode(part)) for part in zip(*split.values(), strict=True))
    strays = set(compress(split, ~(first & rest).any(axis=1)))
    return [split[text][0] if text in strays else text for text in texts]


def _is_sound(text: str) -> bool:
    """A writer's made-up address or number may be someone's real one."""
    fits = SHORTEST <= len(text.encode(errors="replace")) <= LONGEST
    return fits and text.isprintable() and not (_MARKUP.search(text) or has_contact_details(text))


def _best_first(task: TaskWording, pool: Mapping[str, Brief], topics: Topics) -> list[str]:
    """By how near each is to its words, and how clear. Each label's are ranked among themselves."""
    if not pool:
        return []
    encode = topics.lexicon.encoder.encode
    vectors, words = encode(pool), encode([" ".join(brief.words) for brief in pool.values()])
    nearness = topics.by_label(vectors)
    meant = np.array([[brief.label == label for label in task.labels] for brief in pool.values()])
    for row, brief in enumerate(pool.values()):
        # Words from short records were chosen to be in doubt. Those from long ones were not, so
        # their text is judged as if it were meant for its nearest label.
        if brief.label is None and brief.length > A_SENTENCE and topics.is_exhaustive:
            meant[row, nearness[row].argmax()] = True
    merits = np.sum(vectors * words, axis=1)
    merits += clarity(nearness, meant, is_exhaustive=topics.is_exhaustive)
    groups: dict[str | None, list[str]] = defaultdict(list)
    for _, text in sorted(zip(-merits, pool, strict=True)):
        groups[pool[text].label].append(text)
    places = {text: n / len(own) for own in groups.values() for n, text in enumerate(own)}
    return sorted(places, key=places.__getitem__)


def clarity(nearness: np.ndarray, meant: np.ndarray, *, is_exhaustive: bool) -> np.ndarray:
    """From each text's nearness to each label, and a row that is true at the one it is meant for.

    Such a text should be near that label, and far from the others. Any other text should be near
    some label, unless one takes all the rest.
    """
    own, other = (nearness * meant).max(axis=1), (nearness * ~meant).max(axis=1)
    return np.where(meant.any(axis=1), 2 * own - other, other * is_exhaustive)
