import pytest

from corpus.errors import InputError
from pii.taggers import Settings, train_tagger
from pii.taggers.p3p.injection import Injector, generate
from pii.taggers.p3p.marking import Marker
from pii.taggers.p3p.topics import DisclosureTopic, read_topics

ILLNESS = DisclosureTopic("illness", "HEALTH_INFO", ("I (have|had) {}",), ("gout", "hay fever"))
TASTE = DisclosureTopic("taste", "PREFERENCE_INFO", ("I love {}",), ("jazz",), open=True)


def values(examples):
    return {e.text[span.start : span.end] for e in examples for span in e.spans}


def test_the_bundled_topics_give_all_13_classes_with_no_template_left():
    examples = generate(size=1500)
    assert len(examples) == 1500
    assert len({span.type for example in examples for span in example.spans}) == 13
    assert not any(mark in e.text for e in examples for mark in ("{", "|"))
    assert generate(size=50, seed=1) == generate(size=50, seed=1) != generate(size=50, seed=2)


def test_injection_marks_exactly_the_value_among_carrier_sentences():
    examples = generate(["It rained. We left!"], topics=[ILLNESS], size=100)
    assert {value.lower() for value in values(examples)} == {"gout", "hay fever"}
    assert any("It rained" in e.text and e.spans for e in examples)
    assert {e.source for e in examples if not e.spans} == {"plain"}


def test_a_held_out_value_is_neither_injected_nor_marked():
    examples = generate(["Then I had gout.", "Hi."], topics=[ILLNESS], admit="gout".__ne__, size=99)
    assert not any("gout" in example.text for example in examples)
    with pytest.raises(InputError, match="illness gives no usable value"):
        Injector([], 0, lambda value: False).value(ILLNESS)


def test_a_carrier_sentence_that_discloses_is_marked_and_never_neutral():
    examples = generate(["Once I had gout badly.", "Hi."], topics=[ILLNESS], size=100)
    [example] = [example for example in examples if "badly" in example.text]
    assert (example.source, values([example])) == ("marked", {"gout"})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I love old horror films and always did", ["old horror films"]),
        ("Well, I love the Beatles.", ["Beatles"]),
        ("I love running when it rains", ["running"]),
        ("I love how the film ends", []),
        ("I love you", []),
        ("I have a question about gout", []),
    ],
)
def test_marking_runs_to_the_next_noun_or_verb(text, expected):
    pytest.importorskip("en_core_web_sm")
    assert [text[s.start : s.end] for s in Marker([ILLNESS, TASTE]).mark(text)] == expected


@pytest.mark.slow
def test_the_introduction_decides_whether_a_string_is_a_password_or_a_user_name():
    topics = [topic for topic in read_topics() if topic.name in ("password", "username")]
    settings = Settings(hidden=48, features=("shape",), epochs=8, learning_rate=0.02)
    tagger = train_tagger(generate(["Fine."], topics=topics, size=400), settings, validation=[])
    for noun, kind in (("password", "UNIQUE_ID"), ("username", "ONLINE_CNCT_INFO")):
        found = tagger.predict(f"My {noun} is quillane47.")
        assert [(span.start, span.end, span.type) for span in found] == [(15, 25, kind)]


@pytest.mark.parametrize(
    "topic",
    [
        'type = "X"\npatterns = ["no slot"]\nvalues = ["a"]',
        'type = "X"\npatterns = ["({}|b)"]\nvalues = ["a"]',
        'type = "X"\npatterns = ["a {}"]\nvalues = "unlisted"',
        'type = "X"\npatterns = ["a {}"]\nvalues = [1]',
        'type = "X"\npatterns = ["a {}"]\nvalues = ["a"]\nopne = true',
        'patterns = ["a {}"]\nvalues = ["a"]',
    ],
)
def test_a_malformed_topic_is_named(tmp_path, topic):
    (path := tmp_path / "topics.toml").write_text(f"[[topics]]\n{topic}")
    with pytest.raises(InputError, match=r"topics\.toml, topic 1: it needs"):
        read_topics(path)


def test_topics_that_were_pasted_with_their_code_fence_are_read(tmp_path):
    path = tmp_path / "topics.toml"
    topic = 'name = "pet"\ntype\xa0= "PET"\npatterns = ["my dog is {}"]\nvalues = ["Rex"]'
    path.write_text(f"```toml\n[[topics]]\n{topic}\n```\n", encoding="utf-8")
    assert [topic.name for topic in read_topics(path)] == ["pet"]
