import random

import pytest
from seqeval.metrics.sequence_labeling import precision_recall_fscore_support

from pii.spans import Span
from pii.taggers import score
from pii.taggers.annotations import from_tags
from pii.taggers.examples import Example
from pii.taggers.tags import encode, runs, tag_set
from pii.taggers.units import split_words


def test_words():
    text = "Zoe\u0308's ID_7: 王明 a@b.c"
    words = [text[start:end] for start, end in split_words(text)]
    assert words == ["Zoe\u0308", "'", "s", "ID_7", ":", "王", "明", "a", "@", "b", ".", "c"]


@pytest.mark.parametrize(
    ("scheme", "tags"), [("BIO", "B-X I-X I-X B-X O B-Y"), ("BIOE", "B-X I-X E-X B-X O B-Y")]
)
def test_spans_become_tags_and_come_back(scheme, tags):
    spans = [Span(0, 5, "X"), Span(6, 7, "X"), Span(11, 12, "Y"), Span(12, 13, "X")]
    assert encode(split_words("a b c d e fgh"), spans, scheme) == tags.split()
    assert runs(tags.split()) == [(0, 3, "X"), (3, 4, "X"), (5, 6, "Y")]


def test_a_tag_that_continues_nothing_is_not_dropped():
    assert runs(["E-X", "E-X", "O", "I-X", "I-Y"]) == [
        *((0, 1, "X"), (1, 2, "X")),
        *((3, 4, "X"), (4, 5, "Y")),
    ]


def test_span_scores_agree_with_seqeval():
    draw, tags, tokens = random.Random(0), [*tag_set("XYZ", "BIO"), "O"], ["w"] * 12
    gold = [draw.choices(tags, k=12) for _ in range(40)]
    guessed = [[t if draw.random() < 0.8 else draw.choice(tags) for t in row] for row in gold]
    text = " ".join(tokens)
    scores = score(
        [Example(text, tuple(from_tags(tokens, row, text)[1])) for row in gold],
        [from_tags(tokens, row, text)[1] for row in guessed],
    )
    for beta in (1, 5):
        micro = precision_recall_fscore_support(gold, guessed, average="micro", beta=beta)
        ours = scores.spans
        assert (ours.precision, ours.recall, ours.f_score(beta), ours.gold) == pytest.approx(micro)
    each = precision_recall_fscore_support(gold, guessed)[2]
    assert [counts.f1 for counts in scores.by_type.values()] == pytest.approx(each)


def test_a_word_leaks_unless_all_its_sensitive_part_is_masked_whatever_the_type():
    examples = [
        Example("Ana Okoro paid, twice", (Span(0, 9, "NAME"),), "mail"),
        Example("Oslo", (Span(0, 4, "LOC"),), "chat"),
    ]
    scores = score(examples, [[Span(0, 7, "NAME"), Span(10, 15, "X")], [Span(0, 4, "NAME")]])
    assert (scores.exposure.leak_rate, scores.exposure.overmask_rate) == (1 / 3, 1 / 2)
    assert [exposure.leak_rate for _, exposure in scores.by_source.values()] == [0, 1 / 2]
    assert (scores.spans.right, scores.words.right, scores.words.found) == (0, 2, 4)


def test_renaming_applies_to_both_sides():
    example = Example("Ana 12", (Span(0, 3, "PER"),))
    found = [Span(0, 3, "NAME"), Span(4, 6, "COUNT")]
    scores = score([example], [found], rename={"PER": "P", "NAME": "P"}.get)
    assert (scores.spans.f1, list(scores.by_type), scores.exposure.overmasked) == (1, ["P"], 1)
