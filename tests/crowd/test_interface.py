import pytest

from corpus.errors import InputError
from corpus.records import Record
from crowd import Batch, Item, Task


def test_a_private_record_cannot_enter_a_batch():
    with pytest.raises(TypeError, match="only Items"):
        Batch("b", (Record("1", "secret"),), 1)


@pytest.mark.parametrize("name", ["", "../up", "a/b", ".hidden", "x" * 65, "ana@example.org"])
def test_names_are_safe_in_paths_and_forms_and_never_quoted(name):
    with pytest.raises(InputError):
        Batch(name, (), 1)
    with pytest.raises(InputError) as error:
        Item(name, "text", "g")
    assert not name or name not in str(error.value)


@pytest.mark.parametrize("labels", [("yes",), ("yes", "Yes "), ("yes", "?"), ("yes", "no", "")])
def test_labels_must_be_distinct_and_not_abstentions(labels):
    with pytest.raises(InputError, match="two or more labels"):
        Task("Refund?", labels)


def test_a_batch_names_an_item_once():
    with pytest.raises(InputError, match="twice"):
        Batch("b", (Item("a", "x", "g"), Item("a", "y", "h")), 1)
