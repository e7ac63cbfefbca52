"""Every option has an effect, and a wrong one is refused before any model loads."""

import subprocess
import sys
from types import SimpleNamespace

import pytest
import spacy

from corpus.errors import CrowdveilError, InputError
from pii import Redactor
from pii.detection import user_lists
from pii.spans import Span


@pytest.mark.parametrize(
    ("options", "text", "expected"),
    [
        ({"types": ["email"]}, "Ana Lopez, a@example.org", "Ana Lopez, <EMAIL>"),
        ({"types": ["NAME"]}, "Houston told me of Denver", "<NAME> told me of Denver"),
        ({"types": ["PHONE"]}, "account number 06 12 34 56 78", "account number <PHONE>"),
        ({"types": ["ORGANIZATION"]}, "Ana Lopez left Microsoft", "Ana Lopez left <ORGANIZATION>"),
        ({"patterns": {"bed": r"bed (?P<value>\d)$"}}, "in bed ７", "in bed <BED>"),
        ({"patterns": {"X": ["ﬁ+", r"\$\$\{a\}"]}}, "a ﬁﬁ $${a}", "a <X> <X>"),
        ({"types": ["X"], "patterns": {"X": "wet"}}, "Ana Lopez is wet", "Ana Lopez is <X>"),
        ({"deny": ["blue café"]}, "BLUE  CAFE, blue cafeteria", "<CUSTOM>, blue cafeteria"),
        ({"deny": {"TEAM": ["$$ ${a.b}", "true"]}}, "a $$ ${a.b} true", "a <TEAM> <TEAM>"),
        ({"deny": "蓝鸟", "types": ["PIN"]}, "这个蓝鸟计划", "这个<CUSTOM>计划"),
        ({"allow": ["paris"]}, "I met Paris Hilton", "I met <NAME>"),
        ({"allow": ["paris"]}, "a flight to Paris or Rome", "a flight to Paris or <LOCATION>"),
        (
            {"allow": ["hi@example.org"]},
            "hi@example.org a.hi@example.org",
            "hi@example.org <EMAIL>",
        ),
        ({"allow": ["wet box"], "deny": ["box"]}, "a wet box", "a wet <CUSTOM>"),
    ],
)
@pytest.mark.slow
def test_option(masked, options, text, expected):
    assert masked(text, Redactor("fast", **options)) == expected


@pytest.mark.parametrize(
    ("preset", "options", "message"),
    [
        ("defualt", {}, "Did you mean default"),
        ("default", {"types": ["EMAILS"]}, "Did you mean EMAIL"),
        ("default", {"types": []}, "empty"),
        ("paper", {"types": ["IBAN"]}, "paper preset"),
        ("paper", {"model": "a/b"}, "default or strict"),
        ("default", {"patterns": {"X": "secret("}}, "position 7"),
        ("default", {"patterns": {"X": "(secret)?"}}, "empty text"),
        ("default", {"patterns": {"<b>": "a"}}, "letters, digits"),
        ("default", {"deny": ["secret", " "]}, "blank"),
        ("default", {"taggers": ["absent"]}, "absent is not a tagger"),
        ("default", {"replacement": "number"}, "Did you mean numbered"),
        ("default", {"replacement": "pseudonym", "key": b"secret"}, "16 bytes"),
        ("default", {"key": b"secret" * 4}, "Only the pseudonym"),
    ],
)
def test_a_wrong_option_is_refused(preset, options, message):
    with pytest.raises(InputError, match=message) as refusal:
        Redactor(preset, **options)
    assert "secret(" not in str(refusal.value)


def test_a_pattern_that_runs_away_stops_the_run(masked, monkeypatch):
    monkeypatch.setattr(user_lists, "PATTERN_SECONDS", 0.05)
    with pytest.raises(InputError, match="pattern for X ran"):
        masked("a" * 60 + "!", Redactor("off", patterns={"X": r"(a|aa)+$"}))


def use_tagger(monkeypatch, predict):
    module = SimpleNamespace(load_tagger=lambda folder: SimpleNamespace(predict=predict))
    monkeypatch.setitem(sys.modules, "pii.taggers", module)


def test_a_tagger_sees_the_original_and_joins_the_other_detectors(monkeypatch, tmp_path):
    use_tagger(monkeypatch, lambda text: [Span(text.index("gout"), len(text), "ILLNESS", 0.5)])
    [result] = Redactor(taggers=[tmp_path]).redact(["ﬁne, a@example.org has gout"])
    assert result.text == "ﬁne, <EMAIL> has <ILLNESS>"
    assert result.spans[1].source == "tagger"


def test_a_detector_that_fails_is_never_skipped(masked, monkeypatch, tmp_path):
    use_tagger(monkeypatch, lambda text: [Span(0, 1 // 0, "X")])
    with pytest.raises(ZeroDivisionError):
        masked("a", Redactor("off", taggers=[tmp_path]))
    use_tagger(monkeypatch, lambda text: [Span(0, 9, "X")])
    with pytest.raises(CrowdveilError, match="outside its text"):
        masked("a", Redactor("off", taggers=[tmp_path]))


@pytest.mark.slow
def test_it_is_a_spacy_pipeline(default, tmp_path):
    text = "Ask Tamsin Okoro about it. Mail a@example.org"
    [doc] = default.nlp.pipe([text])
    found = [(span.label_, span.text) for span in doc.spans["pii"]]
    assert found == [("NAME", "Tamsin Okoro"), ("EMAIL", "a@example.org")]
    assert doc._.pii == next(default.redact([text])).spans
    assert doc.to_bytes()

    own = spacy.blank("en")
    own.add_pipe("sentencizer")
    Redactor(deny=["about"]).add_to(own).to_disk(tmp_path)
    doc = spacy.load(tmp_path)(text)
    assert len(list(doc.sents)) == 2
    assert [span.label_ for span in doc.spans["pii"]] == ["NAME", "CUSTOM", "EMAIL"]


@pytest.mark.slow
def test_building_a_redactor_loads_nothing_heavy():
    code = (
        "import sys, pii, pii.files, crowdveil.settings.pii; pii.Redactor('strict');"
        "print({'spacy', 'torch', 'onnxruntime', 'faker', 'prefect'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("phrase", "text", "expected"),
    [
        ("zorvex", "the zorvexian plan at myzorvex2", "the <CUSTOM> plan at <CUSTOM>"),
        ("Blue Heron", "BlueHeron, blue_heron, blue-heron", "<CUSTOM>, <CUSTOM>, <CUSTOM>"),
        ("Kranich", "das Kranichprojekt", "das <CUSTOM>"),
        ("Ann", "AnnLog, planning", "<CUSTOM>, planning"),
        ("Mark", "the market", "the market"),
    ],
)
def test_a_denied_phrase_inside_a_word_is_masked_or_reported(
    masked, caplog, phrase, text, expected
):
    assert masked(text, Redactor("off", deny=[phrase])) == expected
    assert ("left standing" in caplog.text) == (phrase.lower() in expected)
