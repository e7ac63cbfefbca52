"""Faults that users of other tools have reported, and properties that rule out their kinds."""

import pickle
import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pii import Redactor
from pii.spans import Span
from pii.text.folding import fold

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("told marisol okonkwo i'd be in tucson friday", "told <NAME> i'd be in <LOCATION> <DATE>"),
        ("REFUND OWED TO DELPHINE ABERNATHY", "REFUND OWED TO <NAME>"),
        ("Ask Ward Sister Tamsin Okoro about it", "Ask <NAME> about it"),
        ("ref 2025550143, thanks", "ref <PHONE>, thanks"),
        ("cc ana@example.org bo@example.net cy@example.com", "cc <EMAIL> <EMAIL> <EMAIL>"),
        ("see clinic.barcelona/patients/t-okoro", "see <URL>"),
        ("she is not sleeping at all. nights are worst",) * 2,
    ],
    ids=["lowercase", "capitals", "word before", "overlap", "neighbours", "long domain", "at"],
)
def test_reported_fault(masked, text, expected):
    assert masked(text) == expected


def test_three_detectors_on_one_number_give_one_placeholder():
    patterns = {"PHONE": r"\d{10}", "ACCOUNT": r"ref \d{6}", "LICENCE": r"\d{4},"}
    [result] = Redactor("off", patterns=patterns).redact(["a ref 2025550143, thanks"])
    assert [(span.start, span.end) for span in result.spans] == [(2, 17)]
    assert result.text == "a <ACCOUNT> thanks"


def test_the_same_value_gets_the_same_placeholder(masked):
    text = "ana@example.org wrote to bo@example.net, then ana@example.org left"
    expected = "<EMAIL_1> wrote to <EMAIL_2>, then <EMAIL_1> left"
    assert masked(text, Redactor("fast", replacement="numbered")) == expected


def test_a_record_does_not_depend_on_its_batch(default):
    texts = [
        "then zorvex quillane wrote from kisumu",
        "ask quillane",
        "Grace and Chase met Pou in Reading",
        "ZORVEX " * 20,
        "the parcel is late",
    ]
    alone = [next(Redactor().redact([text])) for text in texts]
    assert any(0 < span.score < 1 and "transformer" in span.source for span in alone[0].spans)
    assert list(default.redact(texts)) == alone
    assert list(default.redact(reversed(texts))) == alone[::-1]


def test_a_long_text_is_read_to_its_end(masked):
    filler = "the parcel was late and the box was wet. " * 100  # a dozen of the model's windows
    filler += "it was not there and we did not get it. " * 2500  # which the model skims over
    text = f"ask marisol okonkwo. {filler}then zorvex quillane wrote to okonkwo"
    assert masked(text) == f"ask <NAME>. {filler}then <NAME> wrote to <NAME>"


def test_results_come_as_the_texts_are_read(fast):
    texts = iter(["one", "two"])
    next(fast.redact(texts))
    assert list(texts) == ["two"]


def test_a_used_redactor_travels_without_its_models(masked, fast):
    masked("ask Tamsin Okoro")
    packed = pickle.dumps(fast)
    assert len(packed) < 2000
    assert masked("ask Tamsin Okoro", pickle.loads(packed)) == "ask <NAME>"


AWKWARD = [
    "🌧",
    "👩‍👩‍👧",
    "e\u0301",
    "\u0301",
    "\u00a0",
    "\u200b",
    "ﬁ",
    "İ",
    "ß",
    "½",
    "５",
    "\r\n",
    "한",
]
noise = st.lists(st.sampled_from(AWKWARD) | st.characters(), max_size=8).map("".join)
rules_only = Redactor(types=["EMAIL", "PHONE", "URL", "DATE", "ID", "PASSWORD"])


@settings(derandomize=True, deadline=None)
@given(noise, st.sampled_from(["ana@example.org", "２０２\u00a0５５５\u00a0０１４３"]), noise)
def test_offsets_point_at_the_value_whatever_surrounds_it(before, value, after):
    [result] = rules_only.redact([f"{before} ; {value} ; {after}"])
    start = len(before) + 3
    assert (start, start + len(value)) in [(span.start, span.end) for span in result.spans]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(
        st.sampled_from([*AWKWARD, " ", " ", "Ana", "12 Oak Road", "a@b.org", "pin 4471", "3 May"]),
        max_size=10,
    ).map("".join)
)
def test_spans_are_ordered_and_apart_and_all_else_is_untouched(fast, text):
    [result] = fast.redact([text])
    edges = [0, *(edge for span in result.spans for edge in (span.start, span.end)), len(text)]
    assert all(left <= right for left, right in pairwise(edges))
    rebuilt = text
    for span in reversed(result.spans):
        assert span.start < span.end
        assert not unicodedata.combining(text[span.end : span.end + 1] or " ")
        rebuilt = f"{rebuilt[: span.start]}<{span.type}>{rebuilt[span.end :]}"
    assert rebuilt == result.text


@settings(derandomize=True, deadline=None)
@given(noise)
def test_each_folded_character_maps_back_to_what_it_came_from(text):
    folded = fold(text)
    for index, character in enumerate(folded.text):
        if character != " ":  # which may be put in between two scripts
            [origin] = folded.restore(Span(index, index + 1, "X"))
            assert character in fold(text[origin.start : origin.end]).text
