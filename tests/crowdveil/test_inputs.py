"""What a job asks about its data before the draw, and what it then holds fixed."""

import pandas as pd
import pytest

from corpus.errors import InputError
from crowdveil import Project, pipeline
from crowdveil.settings.load import load_settings
from crowdveil.stage_context import open_job


def add_column(project, name, values):
    rows = [(*row[:3], values[n % len(values)]) for n, row in enumerate(project.records)]
    project.write_records(rows, header=("id", "text", "label", name))
    return project


@pytest.mark.parametrize("command", ["run", "preview", "run --dry-run", "schedule --cron @daily"])
def test_a_column_of_persons_stops_the_first_draw_until_person_is_written(project, command):
    result = add_column(project.nearest(), "Kunde", ["K1001", "K1002"])(*command.split())
    assert (result.status, project.charges(), project.outbox()) == (2, 0, [])
    assert 'person = "Kunde"' in result.err and 'person = ""' in result.err
    assert "K100" not in result.err
    assert project.set(data={"person": ""})("run").status == 3


def test_it_stops_the_stages_themselves_since_the_data_may_change_under_a_schedule(project):
    settings = load_settings(add_column(project.nearest(), "uid", [7, 8]).file)
    with open_job(settings) as job, pytest.raises(InputError, match='person = "uid"'):
        pipeline.advance(job)
    assert project.charges() == 0


@pytest.mark.parametrize("data", [{}, {"person": None}])
def test_it_stops_a_job_on_a_dataframe_too(project, data):
    frame = pd.read_csv(add_column(project, "uid", [7, 8]).folder / "private.csv")
    privacy = {"rewriter": "synthetic", "epsilon": 3, "ledger": project.folder / "ledger.sqlite"}
    job = Project(frame, project.run_dir, data=data, task=project.tables["task"], privacy=privacy)
    with pytest.raises(InputError, match=r'up to 20 records.*person = "uid" to.*person = ""'):
        job.preview()


def test_it_does_not_stop_a_job_whose_draw_is_made(project):
    assert project.nearest()("run").status == 3
    assert add_column(project, "uid", [7, 8])("run").status == 3


def test_nor_one_that_reads_no_record(project):
    project.set(data={"public": "public.csv"}, privacy={"rewriter": "proxy"})
    assert add_column(project, "uid", [7, 8])("run").status == 3


def test_a_later_record_does_not_change_the_encoding_of_the_others(project):
    data, first = project.folder / "private.csv", "please refund Łukasz Wałęsa today"
    data.write_text(f"id,text,label\nr0,{first},yes\n", encoding="cp1250")
    assert project("run").status == 3
    with data.open("a", encoding="cp1252") as file:
        file.writelines(f"r{n},très désolé ça coûte £{n} à l’hôtel,no\n" for n in range(1, 50))
    assert project("run").status == 3
    with project.store() as store:
        assert (store.encoding, store.records.all()[0].text) == ("cp1250", first)


def test_a_large_corpus_is_not_drawn_on_at_the_default_delta(project, monkeypatch):
    monkeypatch.setattr("crowdveil.store.records.StoredRecords.units", lambda _: 250_000)
    result = project.set(privacy={"rewriter": "synthetic", "epsilon": 3})("preview")
    assert (result.status, "delta = 1e-9 " in result.err, project.charges()) == (2, True, 0)
    assert project.nearest()("preview").status == 0  # which spends no δ


def test_a_person_within_an_object_is_named_by_its_field(project, quick_writer):
    users = [{"id": n % 2, "posts": n} for n in range(40)]
    frame = pd.read_csv(project.folder / "private.csv").assign(user=users)
    tables = {"task": project.tables["task"], "privacy": {"rewriter": "synthetic", "epsilon": 3}}
    tables["privacy"]["pii"] = "off"
    for name, data in {"unset": {}, "whole": {"person": "user"}}.items():
        with pytest.raises(InputError, match=r'"user\.id"'):
            Project(frame, project.folder / name, data=data, **tables).preview()
