"""The presets that need spaCy's model, and what happens without it."""

import pytest

from corpus.errors import InputError
from pii import Redactor
from pii.ner import spacy_model as spacy_ner

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def paper(spacy_model):
    return Redactor("paper")


def test_paper_writes_the_six_placeholders_of_the_paper(masked, paper):
    text = "John Smith flew to Chicago on March 3 at 5 pm. Mail js@example.org or 202-555-0143."
    expected = "<NAME> flew to <LOCATION> on <DATE> at <TIME>. Mail <EMAIL> or <PHONE>."
    assert masked(text, paper) == expected


def test_paper_masks_nothing_that_the_paper_does_not_list(masked, paper):
    text = "Microsoft charged $40 for the password hunter2, see https://example.org/help"
    assert masked(text, paper) == text


def test_paper_reads_past_its_first_window(masked, paper):
    filler = "The parcel was late. " * 237  # the name lies across the cut at 5,000
    text = f"{filler}It was sent to Margaret Thompson in Chicago."
    assert masked(text, paper) == f"{filler}It was sent to <NAME> in <LOCATION>."


def test_strict_adds_organisations_and_spacy(masked, spacy_model):
    text = "Tamsin Okoro left Microsoft yesterday"
    assert masked(text) == "<NAME> left Microsoft yesterday"
    [result] = Redactor("strict").redact([text])
    assert result.text == "<NAME> left <ORGANIZATION> <DATE>"
    assert result.spans[-1].source == "spacy"


def test_a_missing_spacy_model_says_what_to_fetch_and_default_needs_none(masked, monkeypatch):
    monkeypatch.setattr(spacy_ner, "MODEL", "en_core_web_absent")
    monkeypatch.setattr(spacy_ner, "load_model", spacy_ner.load_model.__wrapped__)
    for preset in ("paper", "strict"):
        with pytest.raises(InputError, match="spacy download en_core_web_absent"):
            masked("hello", Redactor(preset))
    assert masked("ask Tamsin Okoro", Redactor()) == "ask <NAME>"
