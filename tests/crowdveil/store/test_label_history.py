import pytest

from crowdveil.store.label_history import Edition, LabelHistory


def history(first, *changes, **options):
    """Each change is today's labels, and what became of those that do not simply stay."""
    editions = [Edition(list(first))]
    for labels, told in changes:
        same = {old: [old] for old in editions[-1].labels if old in labels}
        editions.append(Edition(list(labels), same | {k: list(v) for k, v in told.items()}))
    return LabelHistory(editions, **options)


RENAMED = ("xbc", {"a": "x"})
SPLIT = ("xybc", {"a": "xy"})
SPLIT_OFF = ("aybc", {"a": "ay"})
DROPPED = ("bc", {"a": ""})
ADDED = ("abcn", {})


@pytest.mark.parametrize(
    ("changes", "today"),
    [
        ([RENAMED], ["x", "b", "c"]),
        ([("bc", {"a": "b"})], ["b", "b", "c"]),
        ([SPLIT], [None, "b", "c"]),
        ([SPLIT_OFF], [None, "b", "c"]),
        ([DROPPED], [None, "b", "c"]),
        ([RENAMED, ("xac", {"b": "a"})], ["x", "a", "c"]),
        ([SPLIT, ("abc", {"x": "a", "y": "a"})], ["a", "b", "c"]),
        ([SPLIT, ("xbc", {"y": ""})], [None, "b", "c"]),
        ([DROPPED, ("abc", {})], [None, "b", "c"]),
    ],
)
def test_a_vote_is_carried_where_it_has_one_meaning(changes, today):
    assert [history("abc", *changes).carry(label, 0) for label in "abc"] == today


@pytest.mark.parametrize(
    ("change", "today"),
    [
        (RENAMED, ["b;x", "x", "c", "none"]),
        (("bc", {"a": "b"}), ["b", "b", "c", "none"]),
        (SPLIT, [None, None, "c", "none"]),
        (DROPPED, ["b", "none", "c", "none"]),
        (ADDED, [None, None, None, None]),
    ],
)
def test_answers_with_several_labels(change, today):
    past = history("abc", change, multiple=True)
    assert [past.still_holds(answer, 0) for answer in ("a;b", "a", "c", "none")] == today


def test_a_vote_may_be_in_labels_from_before_or_after_its_batch():
    past = history("abc", SPLIT, ("xyzc", {"b": "z"}))
    assert [past.carry("y", 0), past.carry("b", 2), past.carry("q", 1)] == ["y", "z", None]


@pytest.mark.parametrize(
    ("changes", "cells", "today"),
    [
        ([RENAMED], "axb", ["x", "x", "b"]),
        ([SPLIT], "axb", [None, "x", "b"]),
        ([SPLIT_OFF], "ab", [None, "b"]),
        ([SPLIT_OFF], "ayb", ["a", "y", "b"]),
        ([SPLIT_OFF, ("ayzbc", {"a": "az"})], "ayb", [None, "y", "b"]),
        ([ADDED], "ac", ["a", None]),
        ([ADDED], "acn", ["a", "c", "n"]),
        ([RENAMED, ("xac", {"b": "a"})], "ab", ["x", "a"]),
        ([RENAMED, ("xac", {"b": "a"})], "xa", ["x", "a"]),
    ],
)
def test_a_column_is_in_the_old_labels_until_it_shows_otherwise(changes, cells, today):
    found = history("abc", *changes, catch_alls=["c"]).read_column([*cells, "unknown"])
    assert found == dict(zip(cells, today, strict=True))
