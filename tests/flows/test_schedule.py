import os
import signal
import subprocess
import sys
import threading
import time

import pytest

pytestmark = pytest.mark.slow


def wait_for(condition, process, seconds=400):
    deadline = time.monotonic() + seconds
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.5)


def test_a_real_server_runs_the_job_and_then_takes_what_is_new(project, tmp_path_factory):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PREFECT_")} | {
        "PREFECT_HOME": str(tmp_path_factory.mktemp("home")),
        "PREFECT_RUNNER_POLL_FREQUENCY": "2",
    }
    log = project.folder / "schedule.log"
    command = [
        "from flows.cli import main; main()",
        "schedule",
        project.file,
        "--cron",
        "* * * * * */10",  # every ten seconds
    ]
    with log.open("wb") as output:
        process = subprocess.Popen(
            [sys.executable, "-u", "-c", *command],
            env=environment,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        wait_for(lambda: "Waiting for 120 votes" in log.read_text(), process)
        os.killpg(process.pid, signal.SIGSTOP)  # so that no run reads half a file
        project.vote()
        project.write_records([*project.records, ("late", "a refund, please", "yes")])
        os.killpg(process.pid, signal.SIGCONT)
        wait_for(lambda: "Waiting for 3 votes" in log.read_text(), process)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        print(log.read_text())
    assert sorted(row["text"] for row in project.outbox()) == sorted(r[1] for r in project.records)
    assert [row["label"] for row in project.labels()] == [r[2] for r in project.records[:40]] + [""]


def test_runs_that_overlap_publish_once(project):
    import flows

    project.nearest()
    results = []
    threads = [
        threading.Thread(target=lambda: results.append(flows.run(project.file))) for _ in range(4)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (results, len(project.outbox()), project.charges()) == ([False] * 4, 40, 1)


def test_new_records_can_be_labelled_at_no_cost(project):
    project.nearest().set(labels={"new_records": "transfer"}).complete()
    project.write_records([*project.records, ("late", "i want a refund", "yes")])
    assert (project("run").status, len(project.outbox()), project.charges()) == (0, 40, 1)
    assert (project.labels()[-1]["label"], project.labels()[-1]["source"]) == ("yes", "transfer")


def test_a_schedule_needs_ids(project):
    project.write_records([record[1:] for record in project.records], ("text", "label"))
    result = project("schedule", "--cron", "* * * * *")
    assert (result.status, "data.id" in result.err) == (2, True)


@pytest.mark.parametrize("options", [["often"], ["* * * * *", "--timezone", "Mars/Olympus"]])
def test_a_bad_schedule_is_refused(project, options):
    assert project("schedule", "--cron", *options).status == 2
