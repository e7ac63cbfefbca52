from collections import Counter

import pytest

from corpus.errors import InputError
from pii import entity_types
from pii.spans import Span
from pii.taggers.examples import Example
from pii.taggers.piibench_types import TYPES, canonical, family, read_label_map
from pii.taggers.unify import unify


def source(label, count):
    return [Example(f"{label} {n}", (Span(0, 1, label),)) for n in range(count)]


def test_the_types_are_piibenchs(shared_data):
    assert sorted(TYPES) == sorted((shared_data / "ner" / "piibench_types.txt").read_text().split())


def test_labels_map_to_the_48_types():
    assert len(TYPES) == 48
    assert all(canonical(kind.lower()) == kind for kind in TYPES)
    assert all(canonical(kind) in TYPES for kind in entity_types.TYPES)
    labels = ["FIRSTNAME", "BITCOINADDRESS", "creative-work", "CARDINAL", "zodiac"]
    assert list(map(canonical, labels)) == ["PERSON", "CRYPTO_ADDRESS", "MISC", "O", None]
    assert canonical("FROMLOC_CITY", {"*.city": "LOC", "*": "O"}) == "LOC"
    assert list(map(family, ["first_name", "PER", "PERCENT", "zodiac"])) == [
        *("PERSON", "PERSON"),
        *(None, "ZODIAC"),
    ]


def test_each_source_is_capped_and_split_by_itself():
    sources = {"big": source("PER", 500), "small": source("GPE", 50), "rare": source("IBAN", 10)}
    corpus = unify(sources, min_mentions=11, cap=200)
    sizes = [Counter(example.source for example in split) for split in corpus.splits.values()]
    assert [[size[name] for size in sizes] for name in sources] == [
        *([160, 20, 20], [40, 5, 5]),
        [8, 1, 1],
    ]
    assert (corpus.mentions, corpus.suppressed) == ({"PERSON": 500, "LOC": 50}, {"IBAN": 10})
    assert {s.type for e in corpus.splits["train"] for s in e.spans} == {"PERSON", "LOC"}
    assert unify(sources, min_mentions=11, cap=200) == corpus
    assert unify(sources, min_mentions=11, cap=200, seed=1) != corpus


def test_no_text_is_in_two_splits():
    corpus = unify({"a": source("PER", 30) * 2, "b": source("PER", 40)}, min_mentions=1)
    texts = [example.text for split in corpus.splits.values() for example in split]
    assert (len(texts), len(set(texts)), corpus.repeats) == (40, 40, 60)


def test_an_unknown_label_is_refused_until_it_is_mapped(tmp_path):
    sources = {"stars": source("ZODIAC", 10)}
    with pytest.raises(
        InputError, match="stars has labels that match none of the 48 types: ZODIAC"
    ):
        unify(sources, min_mentions=1)
    (path := tmp_path / "map.csv").write_text("label,type\nzodiac,misc\n")
    assert unify(sources, min_mentions=1, label_map=read_label_map(path)).mentions == {"MISC": 10}
    with pytest.raises(InputError, match="No type has 500 mentions; the commonest has 10"):
        unify(sources, label_map=read_label_map(path))
    path.write_text("label,type\nzodiac,stars\n")
    with pytest.raises(InputError, match="row 2: give each label one type"):
        read_label_map(path)
