from dataclasses import asdict

import pytest

from corpus.errors import InputError
from corpus.records import Record
from crowd import Terms
from crowdveil.settings.crowd.every_backend import Workplace
from crowdveil.settings.load import build_settings


def backend_of(table):
    tables = {"data": {"dataset": "atis"}, "privacy": {"rewriter": "none"}, "crowd": table}
    return build_settings(tables, None).crowd


def test_the_project_file_and_the_library_have_the_same_defaults():
    defaults = asdict(Terms()) | {"countries": []}
    assert backend_of({"backend": "mturk"}).model_dump(include=set(defaults)) == defaults


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"votes": 5, "max_votes": 3}, "at least votes"),
        ({"max_spend": 5}, "max_spend needs backend"),
        ({"backend": "market", "countries": ["US"]}, "countries needs backend"),
        ({"backend": "mturk", "countries": ["usa"]}, "countries"),
    ],
)
def test_a_key_that_could_not_be_kept_is_refused(table, cause):
    with pytest.raises(InputError, match=cause):
        backend_of(table)


def test_pricing_and_a_dry_run_need_no_key_and_no_journal(task, make_batch, tmp_path):
    table = {"endpoint": "http://127.0.0.1:9", "wage": 36, "texts_per_hit": 2}
    settings, journal = backend_of({"backend": "market", **table}), tmp_path / "store.sqlite"
    backend = settings.open(Workplace(task, tmp_path, journal))
    assert str(backend.cost(make_batch(3))) == "0.30"
    index = backend.dry_run([make_batch(3)], tmp_path / "dry")
    assert len(list(index.parent.glob("hit-*.html"))) == 2
    assert not list(tmp_path.rglob("*.sqlite"))


def test_the_readers_labels_must_be_the_tasks(task, tmp_path):
    rows = [Record("1", "a", "YES"), Record("2", "b", "perhaps")]
    settings = backend_of({"backend": "simulated"})
    with pytest.raises(InputError, match="record 2: unknown label"):
        settings.open(Workplace(task, tmp_path, tmp_path / "j", examples=lambda: rows))
