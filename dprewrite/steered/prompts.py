"""How a brief is put to a small language model.

Such a model follows a pattern better than an instruction. In a chat it describes the text ("The
writer shows joy") in place of writing it.
"""

from dprewrite.steered.briefs import Brief
from dprewrite.task import TaskWording, describe, topic

MOST_EXAMPLES, LONGEST_EXAMPLE = 6, 200

_PATTERN = """\
Short samples from collections of real texts. Each sample is a whole sentence, and clearly \
fits its category.

Question for the reader: Why is this customer writing?
Category: delivery: A parcel is late or lost
Sample with tracking, week: "Why has the tracking for my parcel not changed for a week?"
Sample with courier, order: "Please ask the courier where my order is."

Mixed messages, often about: bus
Sample with long, weekend: "How long does the bus take at the weekend?"
Sample with awful: "Awful seats and a rude driver"

Question for the reader: What is the tone of the author?
Category: surprise: Amazed or shocked
Sample with door: "Wow, my sister just turned up at my door!"

Question for the reader: Which field is this paper from?
Category: astronomy: Stars and planets
Sample with ice, measured: "Water ice measured at the poles of Mercury."

Question for the reader: Is this comment polite?
Category: no
Sample with queue: "Hurry up, you lot, this queue is a joke."

"""


def prompt(task: TaskWording, brief: Brief, theme: str | None) -> tuple[str, str]:
    """A stem, which all the briefs of one label share, and the rest.

    A question such as "Is this about prices?" would make every text about prices. So it is left
    out where a label takes all the rest, unless the brief has a label, and the corpus's
    commonest word, `theme`, sets the scene.
    """
    rest = f' {", ".join(brief.words)}: "{brief.start}'
    if brief.label is None and any(topic(task, label) is None for label in task.labels):
        return f"{_PATTERN}Mixed messages, often about: {theme or 'life'}\nSample with", rest
    examples = [pair for pair in task.examples.items() if len(pair[0]) <= LONGEST_EXAMPLE]
    shown = "".join(
        f'{_category(task, label)}Sample: "{" ".join(text.split())}"\n'
        for text, label in examples[:MOST_EXAMPLES]
    )
    head = f"Question for the reader: {task.question}\n"
    like = "".join(f'Sample: "{text}"\n' for text in brief.like)
    stem = f"{_PATTERN}{head}{shown}{_category(task, brief.label)}{like}Sample with"
    return stem, rest


def _category(task: TaskWording, label: str | None) -> str:
    return "" if label is None else f"Category: {describe(task, label)}\n"
