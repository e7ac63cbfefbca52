"""Files as released versions left them. Never rewrite these fixtures: migrate instead."""

import shutil
import sqlite3
from contextlib import closing
from decimal import Decimal
from pathlib import Path

from corpus.llm.llm_client_and_retries import ChatClient
from crowd import LLMBackend, MTurkBackend, Service, Tariff, Terms
from tests.crowd.market_kit import running_market
from tests.fake_chat import FakeChat


def test_a_market_and_a_journal_of_format_1_give_up_their_votes(
    task, make_batch, tmp_path, monkeypatch
):
    """One HIT of two texts, which two workers have answered and nobody has collected."""
    monkeypatch.delenv("CROWDVEIL_MARKET_KEY", raising=False)
    folder = shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "stored")
    with running_market(folder) as market:
        service = Service.market(market.url, key_file=folder / "key")
        requester = MTurkBackend(task, service, journal=folder / "run.sqlite")
        requester.publish(make_batch(2, votes=2))
        assert len(service.call("ListHITs")["HITs"]) == 1
        votes = sorted((vote.item, vote.label) for vote in requester.collect())
    assert votes == [("i0", "no"), ("i0", "yes"), ("i1", "no"), ("i1", "yes")]


def test_a_market_of_format_1_keeps_its_replaced_links(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "stored")
    with closing(sqlite3.connect(folder / "market.sqlite")) as db, db:
        db.execute("UPDATE invitation SET generation = 3")
    with running_market(folder, completion_url="https://prolific.example/done") as market:
        for kind in ("join", "prolific"):
            assert market.keys.token(kind, 3) in market.links()[kind]


def test_a_market_of_format_2_and_its_journal_open_whole(task, make_batch, tmp_path, monkeypatch):
    """Two HITs. Ana did both, and was collected and then set aside. Bo did one, uncollected."""
    monkeypatch.delenv("CROWDVEIL_MARKET_KEY", raising=False)
    folder = shutil.copytree(Path(__file__).with_name("format-2"), tmp_path / "stored")
    with running_market(folder) as market:
        service = Service.market(market.url, key_file=folder / "key")
        terms = Terms(texts_per_hit=2, wage=18)
        requester = MTurkBackend(task, service, journal=folder / "run.sqlite", terms=terms)
        requester.publish(make_batch(4, votes=2))
        assert len(service.call("ListHITs")["HITs"]) == 2
        votes, ana = requester.collect(), "A763068376717CD66"
        assert requester.blocked() == {ana: True}
    assert [vote.label for vote in votes if vote.worker == ana] == ["yes"] * 4
    assert [vote.label for vote in votes if vote.worker != ana] == ["no"] * 2


def test_a_journal_of_a_models_votes_is_not_paid_for_again(task, make_batch, tmp_path):
    journal = Path(shutil.copy(Path(__file__).with_name("format-2") / "models.sqlite", tmp_path))
    tariff = Tariff(input_price=10, output_price=100, max_spend=1)
    with FakeChat() as fake:
        backend = LLMBackend(task, [ChatClient(fake.url, "a")], journal=journal, tariff=tariff)
        backend.publish(make_batch(4, votes=2))
        assert [(vote.worker, vote.label) for vote in backend.collect()] == [("model:a", "yes")] * 4
    assert (fake.requests, backend.spent()) == ([], Decimal("0.0048"))
