"""The flows of a job. Prefect gets a path and some flags, and learns whether the job is done."""

from contextlib import AbstractContextManager
from typing import Any

from crowdveil import pipeline
from crowdveil.report import job_statistics
from crowdveil.report.terminal_summary import shareable_lines
from crowdveil.settings.load import load_settings
from crowdveil.stage_context import Job, open_job
from flows.dask_cluster import open_executor
from flows.private_tasks import private_flow, private_task

# isort: split
# The import above has loaded Prefect with its telemetry off.
from prefect.artifacts import create_markdown_artifact
from prefect.states import Completed

ARTIFACT_KEY = "crowdveil-summary"
TASKS = {stage: private_task(stage) for stage in pipeline.STAGES}


class _InSequence:
    """Runs each stage as a task that waits for the one before, so that the UI draws the edge."""

    def __init__(self) -> None:
        self._previous: list[Any] = []

    def __call__(self, stage: pipeline.Stage, job: Job) -> Any:
        state = TASKS[stage](job, wait_for=self._previous, return_state=True)
        self._previous = [state]
        return state.result()


@private_flow("crowdveil-run")
def run_flow(
    project: str, finish: bool = False, confirm_production: bool = False, waits: bool = False
) -> Any:
    """Advance the job of a project file as far as it can go. It ends as Done or as Waiting."""
    return run_job(project, finish=finish, confirmed=confirm_production, waits=waits)


@private_flow("crowdveil-preview")
def preview_flow(project: str) -> None:
    """Draw the texts that the next run will publish, and charge them. Workers get nothing."""
    with _open(project) as job:
        pipeline.prepare(job, _InSequence())
        _attach_summary(job)


def run_job(project: str, *, finish: bool, confirmed: bool, waits: bool = False) -> Any:
    """The body of a flow. It returns the flow's last state, whose result is whether it is done."""
    with _open(project, confirmed=confirmed) as job:
        step = _InSequence()
        done = pipeline.finish(job, step) if finish else pipeline.advance(job, step, waits=waits)
        _attach_summary(job)
    if done:
        return Completed(name="Done", message="Every record has its result.", data=True)
    return Completed(name="Waiting", message="Run again when more votes are in.", data=False)


def _open(project: str, *, confirmed: bool = False) -> AbstractContextManager[Job]:
    return open_job(load_settings(project), open_executor=open_executor, confirmed=confirmed)


def _attach_summary(job: Job) -> None:
    public = job_statistics.published(job.store, job.settings)
    if public.may_share:
        lines = "".join(f"    {line}\n" for line in shareable_lines(public))
        create_markdown_artifact(lines, key=ARTIFACT_KEY, description="What has been published")
