"""What the local writer is told, where it stops, and the lessons that taught it."""

import numpy as np
import pytest

from crowd import Task
from dprewrite.synthetic.briefs_and_pool.briefs import Brief
from dprewrite.synthetic.words.clauses import first_clause, split_clauses
from dprewrite.synthetic.writers.local_prompt import prompt
from dprewrite.synthetic.writers.tuning.briefs_for_examples import lessons
from tests.fake_writer import small_lexicon

TEAMS = {"repair": "A broken\nlamp", "refund": "Money back"}


def test_a_prompt_has_the_form_that_the_writer_was_tuned_on():
    task = Task("Which team?", tuple(TEAMS), descriptions=TEAMS)
    brief = Brief("repair", ("lamp", "desk"), "can i", length=40, setting=("shop", "order"))
    assert prompt(task, brief) == (
        "Question: Which team?\n"
        "Answers: repair: A broken lamp | refund: Money back\n"
        "Common words: shop, order\n"
        "Write a text of about 15 words.\n"
        "Its answer: repair: A broken lamp\n"
        "Keywords:",
        " lamp desk => Can I",
    )


def test_the_labels_are_kept_from_a_text_that_may_well_be_on_none_of_them():
    task = Task("Which team?", (*TEAMS, "other"), descriptions=TEAMS)
    assert "Money back" not in prompt(task, Brief(None, ("soup",)))[0]
    assert "Money back" in prompt(task, Brief("repair", ("lamp",)))[0]


@pytest.mark.parametrize(
    ("unfinished", "clause"),
    [
        (" My lamp came in pieces, and", "My lamp came in pieces."),
        ("Why has my lamp not come and I", "Why has my lamp not come?"),
        (" My lamp came with no shade and", None),
        ("Do not charge my card again, and", "Do not charge my card again."),
        ("It broke. Can you send another one, and", "It broke. Can you send another one?"),
        ("Last night at the hotel my wife and I", None),
        (" It broke, so", None),
        (" If my lamp does not come and I", None),
    ],
)
def test_a_text_can_end_where_another_clause_would_begin(unfinished, clause):
    assert first_clause(unfinished) == clause


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("My lamp is broken and the desk is too.", ("My lamp is broken.", "and the desk is too.")),
        ("Should I send it, and when?", ("Should I send it?", "and when?")),
        ("I can log in fine, but my card is broken.", None),
        ("What is the difference between the refund and the transfer?", None),
        ("Every time I log in and my card is shown, it fails.", None),
        ('The note said "come back, and pay" in red.', None),
        ("It is a big, so-called lamp, so-so at best.", None),
        ("It broke, so I called twice, and left.", ("It broke, so I called twice.", "and left.")),
        ("My lamp is broken, sorry to say.", None),
        ("My lamp is broken and itchy.", None),
        ("Last night at the hotel my wife and I froze.", None),
        ("If my lamp does not come and I leave, call.", None),
    ],
)
def test_a_finished_text_is_split_only_after_a_whole_clause(text, parts):
    assert split_clauses(text) == parts


def test_a_lessons_brief_is_mostly_made_of_its_own_texts_words(monkeypatch):
    monkeypatch.setattr(
        "dprewrite.synthetic.writers.tuning.briefs_for_examples.open_lexicon", small_lexicon
    )
    course = lessons(np.random.default_rng(0))
    pairs = [pair for own in course for pair in zip(own.briefs, own.texts, strict=True)]
    is_own = [word in text.casefold() for brief, text in pairs for word in brief.words]
    assert 0.8 < np.mean(is_own) < 0.95
    assert all(b.label in (None, *own.task.labels) for own in course for b in own.briefs)
    assert not any(text in own.task.examples for own in course for text in own.texts)
