"""How a brief is put to a language model on this machine.

The default writer was tuned on this form, so run `tuning` again after any change to it. Any other
model is shown a few texts in this form first.
"""

from dprewrite.label_topics_and_rest import TaskWording, describe, has_rest
from dprewrite.synthetic.briefs_and_pool.briefs import MOST_IN_PROMPT, Brief

MOST_EXAMPLES, LONGEST_EXAMPLE = 3, 200
LONGEST_TEXT = 15  # in words; a small model pads a longer one with nonsense
DEMONSTRATION = """\
Question: Why is this member writing?
Answers: refund: Wants money back | hours: Asks when or how long | staff: How they were treated
Write a text of about 10 words.
Keywords: weekend room been close => When does the reading room close at the weekend?
Keywords: rude desk waited => Waited an hour at the desk, and then they were rude to me.
Keywords: twice please => You charged me twice, so please send one payment back.

Question: What is the tone of the author?
Answers: surprise: Amazed or shocked | boredom: Tired of something
Write a text of about 20 words.
Its answer: surprise: Amazed or shocked
Keywords: door sister any => Wow, my sister just turned up at my door after five years, and I \
still can't believe it!

"""


def prompt(task: TaskWording, brief: Brief) -> tuple[str, str]:
    """A stem, which all the briefs of one label share, and the rest. A line break ends the text."""
    lines = [f"Question: {task.question}"]
    # The list draws a text to some label's topic, which most records lack if one takes the rest.
    if len(task.labels) <= MOST_IN_PROMPT and not (brief.label is None and has_rest(task)):
        lines.append(f"Answers: {' | '.join(describe(task, label) for label in task.labels)}")
    if brief.setting:
        lines.append(f"Common words: {', '.join(brief.setting)}")
    examples = [text for text in task.examples if len(text) <= LONGEST_EXAMPLE]
    lines += [f"Example: {text}" for text in examples[:MOST_EXAMPLES]]
    lines.append(f"Write a text of about {min(brief.length, LONGEST_TEXT)} words.")
    if brief.label is not None:
        lines.append(f"Its answer: {describe(task, brief.label)}")
    lines += [f"Example: {text}" for text in brief.like]
    stem = "".join(f"{' '.join(line.split())}\n" for line in lines) + "Keywords:"
    return stem, f" {' '.join(brief.words)} => {brief.start}".rstrip()
