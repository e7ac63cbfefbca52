import pytest

from crowd import Batch, Item, Task


@pytest.fixture
def task():
    return Task("Does this ask for a refund?", ("yes", "no"))


@pytest.fixture
def make_batch():
    def make(texts=3, *, name="round-1", votes=1, versions=1, prefix="i"):
        if isinstance(texts, int):
            texts = [f"text number {number}" for number in range(texts)]
        items = (
            Item(f"{prefix}{number}", text, f"g{prefix}{number // versions}")
            for number, text in enumerate(texts)
        )
        return Batch(name, tuple(items), votes)

    return make
