"""The flows as a Prefect user meets them, on a real server of the user's own, on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

import httpx
import pytest
import sklearn  # noqa: F401  (its import sets a variable, which a test here would blame on us)

from corpus.errors import Unreachable
from crowd import FilesBackend

pytestmark = pytest.mark.slow

PASSWORD = "owner:sesame"
PREFECT = [sys.executable, "-m", "prefect"]
CROWDVEIL = [sys.executable, "-c", "from flows.cli import main; main()"]


def clean_environment(home, **extra):
    inherited = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_")}
    return inherited | {"PREFECT_HOME": str(home), "DO_NOT_TRACK": "1"} | extra


def eventually(find, seconds=300):
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


class Server:
    def __init__(self, home, port):
        self.home, self.url = home, f"http://127.0.0.1:{port}/api"

    def ask(self, kind, **query):
        auth = tuple(PASSWORD.split(":"))
        url = f"{self.url}/{kind}/filter"
        return httpx.post(url, json=query, auth=auth, trust_env=False, timeout=60).json()

    def is_up(self):
        try:
            return httpx.get(f"{self.url}/health", trust_env=False).is_success
        except httpx.HTTPError:
            return False

    def runs(self, project):
        runs = self.ask("flow_runs", sort="START_TIME_ASC")
        return [run for run in runs if run["parameters"].get("project") == str(project.file)]

    def tasks(self, run, last):
        """The task runs in order, once the server has recorded the end of the last."""

        def find():
            query = {"flow_runs": {"id": {"any_": [run["id"]]}}, "sort": "EXPECTED_START_TIME_ASC"}
            tasks = self.ask("task_runs", **query)
            return tasks and tasks[-1]["name"].startswith(last) and tasks[-1]["end_time"] and tasks

        return eventually(find)

    def holds(self, text):
        return any(text.encode() in path.read_bytes() for path in self.home.glob("prefect.db*"))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = Server(tmp_path_factory.mktemp("server"), port)
    options = ["--host", "127.0.0.1", "--port", str(port), "--no-ui", "--analytics-off"]
    with subprocess.Popen(
        [*PREFECT, "server", "start", *options],
        cwd=server.home,
        env=clean_environment(server.home, PREFECT_SERVER_API_AUTH_STRING=PASSWORD),
    ) as process:
        try:
            eventually(lambda: process.poll() is not None or server.is_up())
            assert process.poll() is None
            yield server
        finally:
            process.kill()


@pytest.fixture
def hosted(prefect_project, server, monkeypatch):
    """A project with marker words in its records, which runs on that server."""
    from prefect.settings import PREFECT_API_AUTH_STRING, PREFECT_API_URL, temporary_settings

    project = prefect_project
    project.write_records((f"zorvex{i}", f"{t} zorvex", gold) for i, t, gold in project.records)
    monkeypatch.setenv("PREFECT_API_URL", server.url)
    with temporary_settings({PREFECT_API_URL: server.url, PREFECT_API_AUTH_STRING: PASSWORD}):
        yield project


def test_the_server_shows_states_edges_and_the_summary_and_no_private_text(hosted, server):
    before = dict(os.environ)
    assert hosted.nearest()("preview").status == 0
    hosted.complete()
    assert dict(os.environ) == before

    preview, waiting, done = server.runs(hosted)
    assert [run["state_name"] for run in (waiting, done)] == ["Waiting", "Done"]
    names = {flow["id"]: flow["name"] for flow in server.ask("flows")}
    assert [names[run["flow_id"]] for run in (preview, done)] == [
        "crowdveil-preview",
        "crowdveil-run",
    ]
    tasks = server.tasks(done, "write_report")
    assert [task["name"].split("-")[0] for task in tasks] == [
        *("reconcile", "settle", "ingest", "redact", "release"),
        *("collect", "publish", "label", "write_report"),
    ]
    for earlier, later in pairwise(tasks):
        assert [edge["id"] for edge in later["task_inputs"]["wait_for"]] == [earlier["id"]]
    (artifact,) = server.ask("artifacts", artifacts={"flow_run_id": {"any_": [done["id"]]}})
    assert (artifact["key"], "ε = 8" in artifact["data"]) == ("crowdveil-summary", True)
    assert (server.holds("crowdveil-summary"), server.holds("zorvex")) == (True, False)


@pytest.mark.parametrize(("error", "tries", "status"), [(Unreachable, 2, 3), (KeyError, 1, 1)])
def test_only_an_unreachable_backend_is_tried_again(
    hosted, server, monkeypatch, error, tries, status
):
    calls, publish = [], FilesBackend.publish

    def fail_once(self, batch):
        calls.append(batch.name)
        if len(calls) == 1:
            raise error("zorvex")
        publish(self, batch)

    monkeypatch.setattr(FilesBackend, "publish", fail_once)
    assert (hosted("run").status, calls) == (status, ["batch-001"] * tries)
    (run,) = server.runs(hosted)
    tasks = server.tasks(run, "encode" if status == 3 else "publish")
    assert max(task["run_count"] for task in tasks) == tries
    assert not server.holds("zorvex")


def test_the_profiles_key_is_used_and_its_absence_has_a_remedy(project, server, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    environment = clean_environment(home, PREFECT_API_URL=server.url)

    def run():
        command = [*CROWDVEIL, "run", project.file]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    refused = run()
    assert (refused.returncode, project.outbox()) == (2, [])
    assert "401" in refused.stderr and "PREFECT_API_AUTH_STRING" in refused.stderr
    profile = f'active = "work"\n[profiles.work]\nPREFECT_API_AUTH_STRING = "{PASSWORD}"\n'
    (home / "profiles.toml").write_text(profile)
    assert run().returncode == 3
    assert [run["state_name"] for run in server.runs(project)] == ["Waiting"]


def test_the_example_deploys_and_a_worker_runs_it(hosted, server, tmp_path_factory):
    example = (Path(__file__).parents[2] / "examples" / "prefect.yaml").read_text()
    path, daily = json.dumps(str(hosted.file)), '"0 6 * * *"'
    assert daily in example  # and must not fall due while the worker looks for work
    example = example.replace(daily, f'"0 {(time.gmtime().tm_hour + 12) % 24} * * *"')
    (hosted.folder / "prefect.yaml").write_text(example.replace("/srv/tickets/project.toml", path))
    login = {"PREFECT_API_URL": server.url, "PREFECT_API_AUTH_STRING": PASSWORD}
    environment = clean_environment(tmp_path_factory.mktemp("home"), **login)
    for command in (
        "work-pool create private --type process",
        "--no-prompt deploy --all",
        "deployment run crowdveil-run/tickets",
        "worker start --pool private --run-once",
    ):
        subprocess.run([*PREFECT, *command.split()], cwd=hosted.folder, env=environment, check=True)
    states = [run["state_name"] for run in server.runs(hosted) if run["start_time"]]
    assert (states, len(hosted.outbox())) == (["Waiting"], 40)
    assert not server.holds("zorvex")
