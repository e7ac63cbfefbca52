"""How a brief is put to a small language model.

Such a model follows a pattern better than an instruction. In a chat it describes the text ("The
writer shows joy") in place of writing it. It also copies the pattern's length, so there are two.
Their subjects leak into the texts, so those are ordinary ones, and `borrowed` holds them back.
"""

from collections.abc import Collection, Sequence
from itertools import islice

from dprewrite.synthetic.words.tokens import tokens
from dprewrite.synthetic.writing.briefs import A_SENTENCE, Brief
from dprewrite.task import TaskWording, describe, has_rest, wording

MOST_EXAMPLES, LONGEST_EXAMPLE = 6, 200
THEME_WORDS = 3
_SUBJECTS = ("library", "librarian", "book", "books", "bus", "parcel")

_HEAD = "Clear samples from collections of real texts. Each uses those of its words that fit.\n\n"
_SHORT = """\
Mixed messages, some about: bus, ticket, station
Sample with weekend, long, been, bus: "How long does the bus take at the weekend?"
Sample with rude, awful, seats: "Awful seats and a rude driver"
Sample with ticket, my, refund, please: "Please refund my ticket."

Question for the reader: Why is this customer writing?
Category: delivery: A parcel is late or lost
Sample with tracking, week: "Why has the tracking for my parcel not changed for a week?"
Sample with order, courier, where: "Ask the courier where my order is."

Question for the reader: What is the tone of the author?
Category: surprise: Amazed or shocked
Sample with door, sister, any: "Wow, my sister just turned up at my door!"

Question for the reader: Is this comment polite?
Category: no
Sample with queue: "Hurry up, you lot, this queue is a joke."

"""
_LONG = """\
Texts about library, books, loan
Question for the reader: Why is this member writing?
Category: refund: Wants money back
Sample with twice, rather, card: "You charged my card twice for one overdue book. Please send the \
second payment back."
Category: hours: Asks when or how long
Sample with room, side, weekend: "When does the reading room close at the weekend? I can't find \
it on your website."

Texts about data, survey, results
Question for the reader: Which field is this paper from?
Category: astronomy: Stars and planets
Sample with ice, measured, given: "Water ice at the poles of Mercury. We measured its depth in \
twelve craters by radar."

Question for the reader: What is the tone of the author?
Category: surprise: Amazed or shocked
Sample with door, sister, any: "Wow, my sister just turned up at my door after five years and I \
still can't believe it"

Question for the reader: Is this comment polite?
Category: no
Sample with queue: "Hurry up, you lot, this queue is a joke and some of us have jobs to go to."

Mixed messages, some about: library, books, loan
Sample with rude, hour, waited, desk: "Waited an hour at the desk and then the librarian was rude \
to me. Never again!"

"""


def prompt(task: TaskWording, brief: Brief, vocabulary: Collection[str]) -> tuple[str, str]:
    """A stem, which all the briefs of one label share, and the rest.

    A question such as "Is this about prices?" would make every text about prices. So where a label
    takes all the rest, a brief with no label gets the corpus's main words to set the scene instead.
    """
    stem = _HEAD + (_LONG if brief.length > A_SENTENCE else _SHORT)
    if brief.label is None and has_rest(task):
        stem += f"Mixed messages, some about: {', '.join(islice(vocabulary, THEME_WORDS))}\n"
    else:
        stem += f"Texts about {', '.join(brief.setting)}\n" if brief.setting else ""
        stem += f"Question for the reader: {task.question}\n"
    examples = [pair for pair in task.examples.items() if len(pair[0]) <= LONGEST_EXAMPLE]
    for text, label in examples[:MOST_EXAMPLES]:
        stem += _category(task, brief.label and label) + _sample(text)
    stem += _category(task, brief.label) + "".join(map(_sample, brief.like))
    return f"{stem}Sample with", f' {", ".join(brief.words)}: "{brief.start}'


def borrowed(task: TaskWording, briefs: Sequence[Brief], vocabulary: Collection[str]) -> list[str]:
    """The patterns' subjects, but for those that the task or the corpus has too."""
    own = {*tokens(wording(task)), *vocabulary, *(word for brief in briefs for word in brief.words)}
    stems = {word[:4] for word in own}
    return [word for word in _SUBJECTS if word[:4] not in stems]


def _category(task: TaskWording, label: str | None) -> str:
    return "" if label is None else f"Category: {describe(task, label)}\n"


def _sample(text: str) -> str:
    return f'Sample: "{" ".join(text.split())}"\n'
