"""Against a real Dask cluster of two worker processes on loopback."""

import os
import signal
from contextlib import suppress

import numpy as np
import pytest

from corpus import Encoder
from corpus.errors import CrowdveilError
from crowdveil import shards
from crowdveil.settings.load import load_settings
from crowdveil.stage_context import open_job
from flows.dask_cluster import open_executor

pytestmark = pytest.mark.slow

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        yield cluster


@pytest.fixture
def sharded(prefect_project, cluster):
    return prefect_project.set(compute={"dask": cluster.scheduler_address, "shard_size": 7})


def opened(project):
    return open_job(load_settings(project.file), open_executor=open_executor)


def test_redactions_are_those_of_one_machine(sharded):
    pytest.importorskip("en_core_web_sm")
    sharded.write_records(
        (id, f"{text}. Write to {id}@example.org by Friday.", y) for id, text, y in sharded.records
    )
    assert sharded.set(privacy={"pii": "paper"})("run").status == 3
    on_cluster = sorted(row["text"] for row in sharded.outbox())
    sharded.set(run_dir="alone", compute={"dask": None})("run")
    assert on_cluster == sorted(row["text"] for row in sharded.outbox())
    assert all("<EMAIL>" in text for text in on_cluster)


def test_a_killed_worker_neither_loses_a_record_nor_releases_one_twice(sharded, monkeypatch):
    from dprewrite import Adept

    killed, rewrite, apply = sharded.folder / "killed", Adept.rewrite, shards.apply

    def rewrite_and_die_once(rewriter, texts):
        rewrites = rewrite(rewriter, texts)
        with suppress(FileExistsError):
            killed.touch(exist_ok=False)
            os.kill(os.getpid(), signal.SIGKILL)
        return rewrites

    monkeypatch.setattr(
        shards, "apply", lambda executor, _, *rest: apply(executor, rewrite_and_die_once, *rest)
    )
    monkeypatch.setattr(
        "crowdveil.rewriters.adept.AdeptRewriter._fit",
        lambda _, material: Adept(epsilon=300, delta=1e-6, epochs=1).fit(
            material.public, cache=False
        ),
    )
    sharded.set(data={"public": "public.csv"}, privacy={"rewriter": "adept", "epsilon": 300})
    result = sharded("run")
    assert (result.status, killed.exists()) == (3, True), result.err
    with sharded.store() as store:
        handles = [item.handle for item in store.items.all()]
    assert len(handles) == len(set(handles)) == 40
    assert (len(sharded.outbox()), sharded.charges()) == (40, 1)


def test_vectors_are_those_of_one_machine(sharded):
    texts = [text for _, text, _ in sharded.records[:3]]
    with opened(sharded) as job:
        vectors = job.encoder.encode_each(texts)
    np.testing.assert_allclose(vectors, Encoder().encode(texts), atol=1e-5)


def test_a_failure_on_a_worker_quotes_no_text(sharded, cluster):
    def fail(tool, texts):
        raise ValueError(texts)

    with opened(sharded) as job, pytest.raises(CrowdveilError) as failure:
        list(shards.apply(job.executor, fail, None, ["zorvex"]))
    assert "ValueError" in str(failure.value)
    assert "zorvex" not in f"{failure.value}{cluster.get_logs()}"
