from contextlib import ExitStack

import pytest

from crowd import Batch, Item, MTurkBackend, Service, Task, Terms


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


@pytest.fixture
def market(tmp_path, monkeypatch):
    from tests.crowd.market_kit import running_market

    monkeypatch.delenv("CROWDVEIL_MARKET_KEY", raising=False)
    options = {"completion_url": "https://prolific.example/done?cc=C0DE", "quota": 4}
    with running_market(tmp_path / "market", **options) as market:
        yield market


@pytest.fixture
def market_service(market, tmp_path):
    return Service.market(market.url, key_file=tmp_path / "market/key")


@pytest.fixture
def requester(task, market_service, tmp_path):
    terms = Terms(texts_per_hit=2, wage=18)
    return MTurkBackend(task, market_service, journal=tmp_path / "run.sqlite", terms=terms)


@pytest.fixture
def visit(market):
    """A new browser, which joins under `name` if one is given."""
    from tests.crowd.market_kit import Visitor

    with ExitStack() as stack:

        def visitor(name=None):
            client = stack.enter_context(Visitor(market))
            if name:
                client.post(market.links()["join"], data={"name": name}).raise_for_status()
            return client

        yield visitor
