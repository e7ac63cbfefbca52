"""PII removal as a stage of a job."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from crowdveil.settings.pii import PiiSettings
from crowdveil.stages.records.redact import PiiRemoval

# As the release of format 1 left it: eight texts drawn by `nearest`, after a [pii] table's
# redactor, and waiting for votes. Never rewrite it.
STORED = Path(__file__).parents[2] / "formats" / "format-1-with-pii"


def test_a_draw_paid_for_under_other_detectors_is_kept_and_its_settings_stay_fixed(project):
    shutil.copytree(STORED, project.folder, dirs_exist_ok=True)
    published, settings = project.outbox(), project.file.read_text()
    project.file.write_text(f'{settings}language = "de"\n')
    refused = project("run")
    assert (refused.status, "[pii] has changed" in refused.err) == (2, True)

    project.file.write_text(settings)
    waiting = project("run")
    assert (waiting.status, project.outbox()) == (3, published)
    assert "drawn at a cost in ε, stays as it is" in waiting.err
    project.vote()
    assert project("run").status == 0
    assert (len(project.labels()), project.charges()) == (8, 1)


@pytest.mark.slow
def test_shards_give_one_warning_of_the_records_that_no_model_read(monkeypatch):
    warnings = []
    monkeypatch.setattr(
        "pii.unread_languages._log.warning", lambda form, *a: warnings.append(form % a)
    )
    executor = SimpleNamespace(
        shard_size=1, map=lambda work, tool, shards: (work(tool, shard) for shard in shards)
    )
    redactions = SimpleNamespace(all=dict, add=lambda done: None)
    store = SimpleNamespace(redactions=redactions, hash=lambda *parts: repr(parts))
    texts = ["mitt paket har inte kommit fram till mig", "包裹没有送到", *["it is late"] * 200]
    removed = PiiRemoval(store, "fast", PiiSettings(), executor).remove(texts)
    assert removed[:3] == ["<UNREAD>", "<UNREAD>", "it is late"]
    [warning] = warnings
    assert "2 of 3 records" in warning


@pytest.mark.slow
def test_a_record_that_no_model_reads_stops_every_run_before_anything_is_published(project):
    text = "jag heter torbjörn och mitt paket har inte kommit fram"
    project.write_records([*project.records, ("swedish", text, project.records[0][2])])
    project.set(privacy={"pii": "fast"})
    for stopped in (project("run"), project("run")):
        assert (stopped.status, "no model reads (sv: 1)" in stopped.err) == (2, True)
    assert not list(project.folder.rglob("outbox/*"))
