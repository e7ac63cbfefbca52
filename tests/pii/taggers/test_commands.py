import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from corpus import write_rows
from corpus.tables.table import open_table
from pii.taggers import load_tagger, read_examples
from pii.taggers.detectors import open_detector
from pii.taggers.examples import write_examples

pytestmark = pytest.mark.slow

QUICK = "--hidden 32 --epochs 7 --learning-rate 0.02"
FORMAT_1 = Path(__file__).with_name("format_1")


def rows(name):
    return [row.cells for row in open_table(Path(name))]


def test_train_evaluate_and_redact(crowdveil, animals):
    write_examples(Path("train.jsonl"), animals.train)
    write_examples(Path("test.jsonl"), animals.test)
    trained = crowdveil(f"tagger train train.jsonl --validation test.jsonl -o tagger {QUICK}")
    assert "Types: CODE, NAME. Validation F1: 1.000." in trained.out
    assert "do not use it ahead of a DP rewriter" in trained.out

    assert "f5" in crowdveil("tagger evaluate test.jsonl -d tagger -o scores.jsonl").out
    scores = {(row["by"], row["name"]): row for row in rows("scores.jsonl")}
    assert (scores["all", "spans"]["f5"], scores["source", "test"]["leak_rate"]) == (1, 0)
    assert scores["type", "CODE"]["gold"] == 10

    Path("in.txt").write_text("so the code was owl eel then\n")
    assert crowdveil("redact in.txt --preset off --tagger tagger -o out.txt").status == 0
    assert Path("out.txt").read_text() == "so the code was <CODE> then\n"


def test_one_command_builds_a_tagger_from_patterns_alone(crowdveil):
    Path("own.toml").write_text(
        '[[topics]]\ntype = "ward"\npatterns = ["I am on ward {}"]\nvalues = ["?%#"]'
    )
    options = "--patterns own.toml --size 120"
    done = crowdveil(f"tagger train --p3p {options} --embeddings random -o tagger {QUICK}")
    assert done.status == 0
    [span] = load_tagger(Path("tagger")).predict("I am on ward K71.")
    assert (span.start, span.end, span.type) == (13, 16, "WARD")
    assert "Examples: 120." in crowdveil(f"tagger generate {options} -o made.csv").out
    assert len(read_examples(Path("made.csv"))) == 120


def test_a_lexicon_labels_text_for_cps_lstm(crowdveil):
    Path("terms.csv").write_text("term,type\n位置,data\nAAID,data\n", encoding="utf-8")
    Path("policy.txt").write_text("我们收集位置和AAID。" * 30, encoding="utf-8")
    labelled = crowdveil("tagger label policy.txt --lexicon terms.csv -o labelled.jsonl")
    assert "Examples: 4. Spans: 60." in labelled.out
    Path("more.txt").write_text("OpenID\n")
    crowdveil("tagger train labelled.jsonl --model cps-lstm --lexicon more.txt --epochs 1 -o cps")
    stored = json.loads(Path("cps/tagger.json").read_text())["vocabulary"]["lexicon"]
    assert stored == {"位置": "DATA", "aaid": "DATA", "openid": "SENSITIVE"}


def test_corpus_unifies_the_four_forms(crowdveil):
    forms = {
        "integers": lambda n: {"tokens": ["Ana", f"a{n}"], "tags": [1, 0]},
        "strings": lambda n: {"tokens": ["Ana", f"b{n}"], "tags": ["B-FIRSTNAME", "O"]},
        "offsets": lambda n: {"text": f"Ana c{n}", "spans": [[0, 3, "person"]]},
        "xml": lambda n: {"text": f"<PER>Ana</PER> d{n}"},
    }
    for name, form in forms.items():
        write_rows(Path(f"{name}.jsonl"), list(form(0)), map(form, range(10)))
    files = " ".join(f"{name}.jsonl" for name in forms)
    done = crowdveil(f"tagger corpus {files} --tag-names integers=O,B-PER --min-mentions 5 -o all")
    assert "Types: PERSON 40." in done.out
    assert len(rows("all/train.jsonl")) == 32
    test = {row["source"]: row["tags"] for row in rows("all/test.jsonl")}
    assert test == {name: ["B-PERSON", "O"] for name in forms}


@pytest.mark.parametrize(("match", "f1"), [("exact", 0), ("family", 0.5), ("any", 1)])
def test_how_closely_types_must_match(crowdveil, match, f1):
    Path("gold.txt").write_text(
        "my name is <PER>ant bee</PER> okay\nmy name is <LOC>ant bee</LOC> okay\n"
    )
    crowdveil(f"tagger evaluate gold.txt --match {match} -o scores.jsonl -d", FORMAT_1)
    assert rows("scores.jsonl")[0]["f1"] == f1


@pytest.mark.parametrize(
    ("name", "kind"),
    [("paper", "LOCATION"), ("spacy", "GPE"), ("presidio:en_core_web_sm", "LOCATION")],
)
def test_other_detectors_run_offline(name, kind, monkeypatch):
    pytest.importorskip("en_core_web_sm")
    if name.startswith("presidio"):
        pytest.importorskip("presidio_analyzer")
    lookups = []

    def refuse(*address, **options):
        lookups.append(address)
        raise OSError

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    found = open_detector(name)("She moved to France last year; write to ana@example.org.")
    assert (13, 19, kind) in [(span.start, span.end, span.type) for span in found]
    assert not lookups


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train -o out", "Name annotated files"),
        ("train good.txt -o out --size 5", "Add --p3p"),
        ("train good.txt -o .", "exists already"),
        ("train good.txt -o good.txt/out", "cannot be written"),
        ("train good.txt -o out --lexicon good.txt", "Only cps-lstm"),
        ("train good.txt -o out --tag-names god=O", "god, which is not among the files"),
        ("train good.txt bad.txt -o out", "bad.txt, row 2: a tag is never closed"),
        ("evaluate good.txt -d presido", "is not a detector"),
        ("evaluate good.txt -d spacy:xx_none", "python -m spacy download xx_none"),
        ("evaluate good.txt -d default -o good.txt", "would be overwritten"),
        ("corpus good.txt ./good.txt -o out", "two are the same"),
    ],
)
def test_bad_input_gets_one_message(crowdveil, line, message):
    Path("good.txt").write_text("<NAME>Ana</NAME>\n")
    Path("bad.txt").write_text("fine\n<NAME>Ana\n")
    done = crowdveil(f"tagger {line}")
    assert done.status == 2
    assert message in done.err
    assert not Path("out").exists()


def test_importing_the_package_loads_no_heavy_library():
    check = (
        "import sys, pii.taggers.p3p.injection; "
        "sys.exit(bool({'torch', 'spacy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
