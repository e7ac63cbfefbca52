import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpus import write_rows
from corpus.errors import InputError
from pii.taggers import annotations, read_examples
from pii.taggers.annotations import from_xml
from pii.taggers.examples import write_examples

TEXT = "Ask Ana Okoro in Oslo"
TOKENS = TEXT.split()
MARKED = [("Ana Okoro", "PER"), ("Oslo", "LOC")]
NAMES = ["O", "B-PER", "I-PER", "B-LOC"]


def marked(example):
    return [(example.text[span.start : span.end], span.type) for span in example.spans]


def read(tmp_path, *rows, suffix=".jsonl", **options):
    path = tmp_path / f"notes{suffix}"
    write_rows(path, list(rows[0]), rows)
    return read_examples(path, **options)


@pytest.mark.parametrize("suffix", [".jsonl", ".csv", ".xlsx"])
@pytest.mark.parametrize(
    "row",
    [
        {"text": TEXT, "spans": [{"start": 4, "end": 13, "type": "per"}, [17, 21, "LOC"]]},
        {"Text": TEXT, "Entities": [{"Start": "4", "End": 13.0, "Label": "PER"}, [17, 21, "loc"]]},
        {"tokens": TOKENS, "tags": ["O", "B-PER", "I-PER", "o", "b-loc"]},
        {"tokens": TOKENS, "tags": ["O", "I-PER", "I-PER", "O", "I-LOC"]},
        {"tokens": TOKENS, "labels": ["O", "B-PER", "E-PER", "O", "S-LOC"]},
        {"tokens": TOKENS, "ner_tags": [0, 1, 2, 0, 3]},
        {"text": "Ask <PER>Ana Okoro</PER> in <loc id='1'>Oslo</loc>"},
    ],
)
def test_every_form_gives_the_same_example(tmp_path, row, suffix):
    [example] = read(tmp_path, row, suffix=suffix, tag_names=NAMES)
    assert (example.text, marked(example), example.source) == (TEXT, MARKED, "notes")


@pytest.mark.parametrize("label", ["prénom", "pre\u0301nom", " Prénom."])
def test_a_label_has_one_spelling(tmp_path, label):
    [example] = read(tmp_path, {"text": "Ana", "spans": [[0, 3, label]]})
    assert marked(example) == [("Ana", "PRÉNOM")]


def test_conll_columns(tmp_path):
    path = tmp_path / "notes.conll"
    lines = "-DOCSTART- O\n\nAsk VB O\nAna NN B-PER\nOkoro NN I-PER\nin IN O\nOslo NN B-LOC\n\nHi O"
    path.write_text(lines.replace("\n", "\r\n"), encoding="utf-16", newline="")
    assert [marked(example) for example in read_examples(path)] == [MARKED, []]
    path.write_text("Ana B-PER\nOkoro\n")
    with pytest.raises(InputError, match="row 2: a line needs a token and a tag"):
        read_examples(path)


@pytest.mark.parametrize("with_text", [True, False])
def test_student_essays_keep_their_spacing(tmp_path, with_text):
    text = "By Ana  Okoro\n\nana@example.org."
    essay = {
        "document": 7,
        "tokens": ["By", "Ana", " ", "Okoro", "\n\n", "ana@example.org", "."],
        "trailing_whitespace": [True, True, False, False, False, False, False],
        "labels": ["O", "B-NAME_STUDENT", "I-NAME_STUDENT", "I-NAME_STUDENT", "O", "B-EMAIL", "O"],
    }
    [example] = read(tmp_path, essay | ({"full_text": text} if with_text else {}), suffix=".json")
    assert example.text == text
    assert marked(example) == [("Ana  Okoro", "NAME_STUDENT"), ("ana@example.org", "EMAIL")]


def test_the_published_essays_are_read(shared_data):
    path = shared_data / "ner" / "student_essays_sample.json"
    essays, examples = json.loads(path.read_text()), read_examples(path)
    assert [example.text for example in examples] == [essay["full_text"] for essay in essays]
    begun = [sum(tag.startswith("B-") for tag in essay["labels"]) for essay in essays]
    assert [len(example.spans) for example in examples] == begun


GOOD = {"text": "Ana", "spans": [[0, 3, "PER"]], "tokens": ["Ana"], "tags": ["B-PER"]}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"text": TEXT, "spans": [[17, 22, "LOC"]]}, "span 1 is empty or lies outside"),
        ({"text": TEXT, "spans": [[-1, 3, "LOC"]]}, "span 1 is empty or lies outside"),
        ({"text": TEXT, "spans": [[0, 3, "X"], [4, 4, "X"]]}, "span 2 is empty"),
        ({"text": TEXT, "spans": [[0.5, 3, "X"]]}, "whole-number start"),
        ({"text": TEXT, "spans": [[True, 3, "X"]]}, "whole-number start"),
        ({"text": TEXT, "spans": [{"start": 0, "end": 3}]}, "and a type"),
        ({"text": TEXT, "spans": [[0, 3, " "]]}, "needs a type"),
        ({"text": TEXT, "spans": "Okoro"}, "not a list"),
        (
            {"text": TEXT, "spans": [{"start": 9, "end": 14, "type": "X", "value": "Okoro"}]},
            "value",
        ),
        ({"tokens": TOKENS, "tags": ["O"]}, "5 tokens but 1 tags"),
        ({"tokens": ["Ana"], "tags": ["Okoro"]}, "neither O nor"),
        ({"tokens": ["Ana"], "tags": [4]}, "outside the 4 tag names"),
        ({"tokens": ["Ana"], "tags": [-100]}, "outside the 4 tag names"),
        ({"text": TEXT, "tokens": ["Okoro"], "tags": ["O"]}, "token 1 is not what comes next"),
        ({"text": TEXT, "tokens": ["Ask"], "tags": ["O"]}, "goes on after the last token"),
        ({"text": "<PER>Okoro"}, "never closed"),
        ({"text": "<PER>Okoro</LOC>"}, "closes no open tag"),
    ],
)
def test_a_malformed_row_is_named_and_not_quoted(tmp_path, row, message):
    with pytest.raises(InputError, match=rf"notes.jsonl, row 2: .*{message}") as refusal:
        read(tmp_path, {name: GOOD[name] for name in row}, row, tag_names=NAMES)
    assert "Okoro" not in str(refusal.value)


@pytest.mark.parametrize(("text", "warnings"), [(TEXT, 0), (f" {TEXT}", 1)])
def test_offsets_that_have_drifted_are_reported(tmp_path, monkeypatch, text, warnings):
    logged = []
    monkeypatch.setattr(annotations.logger, "warning", lambda form, *a: logged.append(form % a))
    read(tmp_path, {"text": text, "spans": [[4, 13, "PER"]]})
    assert ["the first in row 1" in message for message in logged] == [True] * warnings


def test_annotations_under_an_unknown_name_are_not_taken_for_none(tmp_path):
    with pytest.raises(InputError, match="holds no annotations"):
        read(tmp_path, {"text": TEXT, "marks": [[0, 3, "X"]]})


def test_xml_can_nest_and_escape():
    text, spans = from_xml("3 < 5 &amp; <ORG>Bank of <LOC>Oslo</LOC></ORG>")
    assert text == "3 < 5 & Bank of Oslo"
    assert {text[s.start : s.end]: s.type for s in spans} == {"Bank of Oslo": "ORG", "Oslo": "LOC"}


def test_what_is_written_reads_back_from_its_spans_and_from_its_tags(tmp_path, animals):
    write_examples(path := tmp_path / "all.jsonl", animals.test)
    rows = [json.loads(line) for line in path.read_text().splitlines()]
    from_tags = read(tmp_path, *({"tokens": row["tokens"], "tags": row["tags"]} for row in rows))
    for examples in (read_examples(path), from_tags):
        assert list(map(marked, examples)) == list(map(marked, animals.test))


LEAVES = st.sampled_from([None, True, 0, 1, 3, 1e99, "", "O", "B-X", "a", "<X>a</X>", "[", "\0"])
KEYS = st.sampled_from(["start", "end", "type", "value"])
CELLS = st.recursive(LEAVES, lambda c: st.lists(c, max_size=3) | st.dictionaries(KEYS, c))
COLUMNS = st.sampled_from(["text", "spans", "tokens", "tags", "trailing_whitespace"])


@settings(max_examples=150, derandomize=True, deadline=None)
@given(row=st.dictionaries(COLUMNS, CELLS, min_size=1))
@pytest.mark.slow
def test_any_row_is_read_or_refused(tmp_path_factory, row):
    path = tmp_path_factory.getbasetemp() / "fuzzed.jsonl"
    path.write_text(json.dumps(row))
    try:
        examples = read_examples(path, tag_names=NAMES)
    except InputError as error:
        assert path.name in str(error)
    else:
        assert all(value for example in examples for value, _ in marked(example))
