"""The sweep as a Prefect flow, with a task for each cell. Prefect gets a path and cell numbers."""

from collections.abc import Callable

from flows.orchestration import guarded

# isort: split
# The import above has chosen Prefect's server and switched off its telemetry.
from prefect import flow, task
from prefect.cache_policies import NO_CACHE

from flows.settings.load import load_project
from flows.sweep.running import sweep


def _as_task(number: int, work: Callable[[], None]) -> None:
    name = f"cell {number}"

    @task(name="cell", task_run_name=name, cache_policy=NO_CACHE, persist_result=False, retries=0)
    def run_cell() -> None:
        guarded(name, work)

    run_cell()


@flow(name="crowdveil-sweep", persist_result=False, retries=0, log_prints=False)
def sweep_flow(project: str, goal: float) -> None:
    """Run the sweep of a project file, and report the smallest ε whose F1 reaches `goal`."""
    guarded("the sweep", lambda: sweep(load_project(project), goal, _as_task))
