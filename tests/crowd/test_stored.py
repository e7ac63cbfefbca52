"""Files as released versions left them. Never rewrite these fixtures: migrate instead."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from crowd import MTurkBackend, Service
from tests.crowd.market_kit import running_market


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
