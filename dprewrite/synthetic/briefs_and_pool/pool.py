"""`write_pool`: plan the briefs, have them written, and keep the sound and clear texts."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from dprewrite.check_public_file import has_contact_details, letters
from dprewrite.label_topics_and_rest import TaskWording, describe
from dprewrite.noise import Noise
from dprewrite.noise_scale import check_count
from dprewrite.synthetic.briefs_and_pool.briefs import A_SENTENCE, Brief, Voted
from dprewrite.synthetic.briefs_and_pool.fragments import FragmentPlanner
from dprewrite.synthetic.briefs_and_pool.offensive_texts import Screen
from dprewrite.synthetic.briefs_and_pool.planner import Planner
from dprewrite.synthetic.briefs_and_pool.ranking import best_first, clarity
from dprewrite.synthetic.keywords import Keywords
from dprewrite.synthetic.words.clauses import split_clauses
from dprewrite.synthetic.words.label_vectors import Topics, suits
from dprewrite.synthetic.words.language import ENGLISH, language_of_task
from dprewrite.synthetic.words.lexicon import Lexicon, open_lexicon
from dprewrite.synthetic.writers import Writer, default_writer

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
    keywords = keywords or Keywords(language=language_of_task(task))

    def may_show(text: str) -> bool:
        return screen.allows(text) and not is_unwanted(text)

    keywords = keywords.without(lambda word: not may_show(word))
    writer, lexicon = writer or default_writer(keywords), lexicon or open_lexicon(keywords.language)
    topics = Topics(task, lexicon if cache is None else lexicon.caching_in(cache))
    kind = FragmentPlanner if keywords.length > A_SENTENCE else Planner
    planner = kind(task, keywords, topics, voted, may_show, writer.kind)

    given = [task.question, *task.examples, *task.descriptions.values()]
    given += [describe(task, label) for label in task.labels]
    seen = set(map(letters, [*given, *taken, *voted.texts]))
    pool: dict[str, Brief] = {}
    for _ in range(ATTEMPTS):
        briefs = planner.plan(math.ceil(SPARE * size) - len(pool), generator)
        written = [" ".join(raw.split()) for raw in writer.write(task, briefs, generator)]
        if writer.kind == "small" and keywords.language == ENGLISH and not task.multiple:
            written = _on_one_topic([text if may_show(text) else "" for text in written], topics)
        for brief, text in zip(briefs, written, strict=True):
            text = text[:1].upper() + text[1:]
            is_new = letters(text) not in seen
            if is_new and _is_sound(text) and may_show(text):
                seen.add(letters(text))
                pool[text] = brief
        if len(pool) >= size:
            break
    kept = _clearest_first(task, pool, topics)[:size]
    return [kept[row] for row in generator.permutation(len(kept))]


def _on_one_topic(texts: Sequence[str], topics: Topics) -> list[str]:
    """A writer pads "My bag is lost" with "and the crew was rude". Such a clause is cut off."""
    split = {text: parts for text in texts if (parts := split_clauses(text))}
    if not split:
        return list(texts)
    first, rest = (suits(topics.of_texts(part)) for part in zip(*split.values(), strict=True))
    strays = set(compress(split, ~(first & rest).any(axis=1)))
    return [split[text][0] if text in strays else text for text in texts]


def _is_sound(text: str) -> bool:
    """A writer's made-up address or number may be someone's real one."""
    fits = SHORTEST <= len(text.encode(errors="replace")) <= LONGEST
    return fits and text.isprintable() and not (_MARKUP.search(text) or has_contact_details(text))


def _clearest_first(task: TaskWording, pool: Mapping[str, Brief], topics: Topics) -> list[str]:
    """By how near each is to its words, and how clear. Each label's are ranked among themselves."""
    if not pool:
        return []
    texts, encode = list(pool), topics.lexicon.encoder.encode
    vectors, words = encode(texts), encode([brief.card for brief in pool.values()])
    merits, cosines = np.sum(vectors * words, axis=1), topics.by_label(vectors)
    labels = [brief.label for brief in pool.values()]
    aims = cosines.argmax(axis=1)
    is_named = np.array([label is not None for label in labels])
    aims[is_named] = [task.labels.index(label) for label in labels if label is not None]
    # Words from short records were chosen to be in doubt, so their text need only be on a topic.
    is_fragment = np.array([brief.is_fragment for brief in pool.values()])
    clear = clarity(cosines, aims)
    unnamed = np.where(is_fragment, clear, cosines.max(axis=1))
    merits += np.where(is_named, clear, unnamed * topics.is_exhaustive)
    return [texts[row] for row in best_first(merits, labels)]
