"""Write the pool of texts for a task. This is post-processing: it never sees private text."""

import math
import re
from collections.abc import Iterable

from corpus.errors import InputError
from dprewrite.calibration import check_count
from dprewrite.noise import Noise
from dprewrite.public_text import has_contact_details, letters
from dprewrite.screen import Screen
from dprewrite.steered.briefs import Brief, Briefer, Voted
from dprewrite.steered.choice import choose
from dprewrite.steered.keywords import Keywords
from dprewrite.steered.lexicon import Lexicon, open_lexicon
from dprewrite.steered.topics import Topics
from dprewrite.steered.writers import Writer, open_writer
from dprewrite.task import TaskWording, describe

SPARE = 2.4  # briefs for each text, since some fail and the vaguest are dropped
USABLE = 0.625  # if a smaller share of the briefs gives a usable text, the writer tries again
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
    writer: Writer | None = None,
    lexicon: Lexicon | None = None,
    seed: int | None = None,
    spare: float = SPARE,
) -> list[str]:
    """Up to `size` different texts, in random order, with no trace of the label each was meant for.

    Args:
        keywords: without them the texts come from the task alone, and cost no privacy.
        voted: the earlier rounds. The new texts then go after the classes that are thin.
        taken: texts that must not be written again.
        seed: makes the texts repeatable. They are post-processing, so it weakens no guarantee.
        spare: how many texts the writer is asked for, for each that is kept.
    """
    check_count("size", size)
    if not 1 <= spare < math.inf:
        raise InputError(f"spare must be a number of 1 or more, not {spare}.")
    keywords, voted = keywords or Keywords(), voted or Voted()
    writer, lexicon = writer or open_writer(), lexicon or open_lexicon(keywords.language)
    generator, screen, topics = Noise(seed).generator(), Screen(task), Topics(task, lexicon.encoder)
    screen.warn_of_gaps()
    briefer = Briefer(task, keywords, lexicon, topics, voted)
    given = [task.question, *task.examples, *task.descriptions.values()]
    given += [describe(task, label) for label in task.labels]
    seen = set(map(letters, [*given, *taken, *voted.texts]))
    by_weight = sorted(keywords.words, key=keywords.words.__getitem__, reverse=True)
    vocabulary = list(filter(screen.allows, by_weight))
    pool: dict[str, Brief] = {}
    for _ in range(ATTEMPTS):
        briefs = briefer.plan(math.ceil(spare * size) - len(pool), generator)
        written = writer.write(task, briefs, vocabulary, generator)
        for brief, text in zip(briefs, (" ".join(raw.split()) for raw in written), strict=True):
            text = text[:1].upper() + text[1:]
            if _is_sound(text) and screen.allows(text) and letters(text) not in seen:
                seen.add(letters(text))
                pool[text] = brief
        if len(pool) >= USABLE * spare * size:
            break
    if not pool:
        return []
    kept = choose(
        pool,
        size,
        labels=task.labels,
        topics=topics,
        voted=voted,
        weights=keywords.words,
        lexicon=lexicon,
    )
    return [kept[row] for row in generator.permutation(len(kept))]


def _is_sound(text: str) -> bool:
    """A writer's made-up address or number may be someone's real one."""
    fits = SHORTEST <= len(text.encode(errors="replace")) <= LONGEST
    return fits and text.isprintable() and not (_MARKUP.search(text) or has_contact_details(text))
