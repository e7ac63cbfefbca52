"""Marker strings in private texts and ids must reach no outbox, terminal or Prefect file."""

import html
import logging
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

MARKERS = ("zorvex", "quillane")

# Runs the command line in a process of its own, recording where it connects. With FAIL set, the
# PII detector raises an error that quotes its input, as a library's might.
DRIVER = """
import os, sys
def record(event, args):
    if event in ("socket.connect", "socket.getaddrinfo"):
        address = args[1] if event == "socket.connect" else args
        if isinstance(address, tuple):
            host = address[0].decode() if isinstance(address[0], bytes) else address[0]
            with open(os.environ["CONNECTIONS"], "a") as log:
                print(host, file=log)
sys.addaudithook(record)
if os.environ.get("FAIL"):
    import pii
    def fail(self, texts):
        try:
            raise KeyError(list(texts))
        except KeyError as error:
            raise RuntimeError(f"cannot read {error}") from error
    pii.Redactor.redact = fail
from flows.cli import main
main()
"""


@pytest.fixture
def marked(project):
    project.write_records(
        (f"quillane{id}", f"{text} from zorvex{id}", label) for id, text, label in project.records
    )
    return project


@pytest.mark.slow
def test_markers_stay_in_and_only_loopback_is_reached(marked, tmp_path_factory):
    from corpus.models.downloads import fetch_model

    fetch_model("intfloat/e5-small-v2")
    home = tmp_path_factory.mktemp("home")
    # An old login must not redirect the run. Nothing listens at this address.
    (home / "profiles.toml").write_text(
        'active = "old"\n[profiles.old]\nPREFECT_API_URL = "http://127.0.0.1:9/api"\n'
    )
    # Nor may the private server open the user's databases, wherever they are named.
    (home / "prefect.db").write_text("the user's own")
    database = f"sqlite+aiosqlite:///{home / 'named.db'}"
    (marked.folder / ".env").write_text(f"PREFECT_API_DATABASE_CONNECTION_URL={database}\n")
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_")}
    environment |= {
        "PREFECT_HOME": str(home),
        "CROWDVEIL_CACHE": str(home / "cache"),
        "PREFECT_LOGGING_LEVEL": "DEBUG",
        "CONNECTIONS": str(home / "connections"),
    }
    seen = []

    def run(status, **extra):
        command = [sys.executable, "-c", DRIVER, "run", marked.file]
        done = subprocess.run(
            command, env=environment | extra, cwd=marked.folder, capture_output=True
        )
        seen.append(done.stdout + done.stderr)
        assert done.returncode == status, done.stderr.decode()[-3000:]

    marked.nearest(pii="paper")
    run(1, FAIL="1")
    assert b"Stopped by RuntimeError" in seen[0]
    assert marked.outbox() == []
    marked.set(privacy={"pii": "off"})
    run(3)

    prefect = [path.read_bytes() for path in home.rglob("*") if path.is_file()]
    assert b"redact failed" in b"".join(prefect), "Prefect recorded no run, so this shows nothing"
    outbox = [path.read_bytes() for path in marked.run_dir.glob("outbox/*")]
    assert len(marked.outbox()) == 40
    for content in [
        *seen,
        *prefect,
        *outbox,
        (marked.folder / "crowdveil-ledger.sqlite").read_bytes(),
    ]:
        assert not any(marker.encode() in content for marker in MARKERS)
    assert set((home / "connections").read_text().split()) == {"127.0.0.1"}
    assert {path.name for path in home.iterdir()} == {
        *("cache", "connections", "prefect.db", "profiles.toml")
    }
    assert (home / "prefect.db").read_text() == "the user's own"
    with closing(sqlite3.connect(home / "cache" / "prefect" / "prefect.db")) as db:
        ended = db.execute("SELECT name FROM task_run WHERE state_type = 'COMPLETED'").fetchall()
    assert any(name.startswith("write_report") for (name,) in ended), "the last task is missing"


def test_the_report_quotes_private_text_only_on_request(marked):
    marked.nearest().complete()
    page = marked.run_dir / "report.html"
    assert not any(marker in page.read_text() for marker in MARKERS)
    marked("report", "--quote")
    assert "zorvex" in page.read_text()


def test_the_shared_report_does_not_change_with_unpublished_records(marked):
    marked.set(
        data={"public": "public.csv"}, privacy={"rewriter": "proxy"}, crowd={"max_texts": 20}
    )
    marked.complete()
    marked("report", "--share")
    before = (marked.run_dir / "report-share.html").read_text()
    marked.write_records([(f"n{i}", "", "no") for i in range(3)] + marked.records[:5])
    marked.complete()
    marked("report", "--share")
    assert (marked.run_dir / "report-share.html").read_text() == before
    assert ("ε = 0" in before, "private.csv" in before, "F1" in before) == (True, False, False)


def test_the_report_is_one_page_in_which_text_stays_text(project):
    project.write_records([("1", "<script>alert(1)</script> refund", "yes")])
    project.set(task={"question": "<img src=x>?"}).complete()
    project("report", "--quote")
    page = (project.run_dir / "report.html").read_text()
    assert "<script>alert(1)</script>" in html.unescape(page)
    assert not any(markup in page for markup in ("<script", "<img", "<link", "http://", "https://"))
    assert "1 of the 1 records match a shown text" in page


def test_no_warning_is_uploaded_even_where_a_deployment_asks_for_logs(monkeypatch):
    from prefect.logging.handlers import APILogHandler
    from prefect.settings import PREFECT_LOGGING_TO_API_ENABLED, temporary_settings

    from flows.private_tasks import private_task

    uploaded, logger = [], logging.getLogger("pii.unread_languages")
    monkeypatch.setattr("prefect.logging.handlers.emit_api_log", uploaded.append)
    monkeypatch.setattr(APILogHandler, "prepare", lambda self, record: record.getMessage())
    monkeypatch.setattr(logger, "handlers", [APILogHandler()])

    def stage():
        logger.warning("One record is in Swedish.")

    with temporary_settings({PREFECT_LOGGING_TO_API_ENABLED: True}):
        private_task(stage).fn()
        assert uploaded == []
        stage()
        assert uploaded == ["One record is in Swedish."]
