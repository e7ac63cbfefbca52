from hypothesis import given, settings
from hypothesis import strategies as st

from pii.spans import Span, unite
from pii.text.windows import windows

spans = st.builds(
    lambda start, length, kind: Span(start, start + length, kind, 0.5, kind.lower()),
    st.integers(0, 40),
    st.integers(0, 8),
    st.sampled_from(["NAME", "PHONE", "ID"]),
)


def covered(found):
    return {i for span in found for i in range(span.start, span.end)}


@settings(derandomize=True, deadline=None)
@given(st.lists(spans, max_size=10))
def test_the_union_covers_the_same_characters_once_in_any_order(found):
    united = unite(found)
    assert covered(united) == covered(found)
    assert sum(span.end - span.start for span in united) == len(covered(found))
    assert united == sorted(united, key=lambda span: span.start)
    assert united == unite(reversed(found)) == unite(united)


def test_the_longest_span_names_the_union_and_every_source_is_kept():
    found = [Span(0, 4, "NAME", 0.9, "a"), Span(2, 12, "EMAIL", 0.8, "b"), Span(12, 14, "ID")]
    assert unite(found) == [Span(0, 12, "EMAIL", 0.8, "b+a"), Span(12, 14, "ID")]


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 200), st.integers(1, 20), st.integers(0, 10))
def test_windows_keep_each_position_once_with_its_context(length, room, margin):
    size = room + 2 * margin
    found = list(windows(length, size=size, margin=margin))
    assert [i for w in found for i in range(w.keep_start, w.keep_end)] == list(range(length))
    for window in found:
        assert window.end - window.start <= size
        assert window.start <= max(0, window.keep_start - margin)
        assert window.end >= min(length, window.keep_end + margin)
