from dataclasses import asdict

import pytest
from pydantic import ValidationError

from corpus import InputError, Record
from crowd import Terms
from flows.backends import dry_run, open_backend
from flows.settings.crowd import CrowdSettings


def test_the_project_file_and_the_library_have_the_same_defaults():
    defaults = asdict(Terms()) | {"countries": []}
    assert CrowdSettings().model_dump(include=set(defaults)) == defaults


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
    with pytest.raises(ValidationError, match=cause):
        CrowdSettings(**table)


def test_pricing_and_a_dry_run_need_no_key_and_no_journal(task, make_batch, tmp_path):
    table = {"endpoint": "http://127.0.0.1:9", "wage": 36, "texts_per_hit": 2}
    settings, journal = CrowdSettings(backend="market", **table), tmp_path / "store.sqlite"
    backend = open_backend(settings, task, run_dir=tmp_path, journal=journal)
    assert str(backend.cost(make_batch(3))) == "0.30"
    index = dry_run(settings, task, [make_batch(3)], run_dir=tmp_path)
    assert len(list(index.parent.glob("hit-*.html"))) == 2
    assert not list(tmp_path.rglob("*.sqlite"))


def test_the_readers_labels_must_be_the_tasks(task, tmp_path):
    rows = [Record("1", "a", "YES"), Record("2", "b", "perhaps")]
    settings = CrowdSettings(backend="simulated")
    with pytest.raises(InputError, match="record 2: unknown label"):
        open_backend(settings, task, run_dir=tmp_path, journal=tmp_path / "j", reader_rows=rows)
