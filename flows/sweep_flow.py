"""The sweep as a Prefect flow, with a task for each cell. Prefect gets a path and cell numbers."""

from collections.abc import Iterator, Sequence

from crowdveil.settings.load import load_settings
from crowdveil.sweep.measure_cells import CellRunner
from crowdveil.sweep.run_sweep import sweep
from flows.dask_cluster import open_executor
from flows.private_tasks import private_flow, private_task

# isort: split
# The import above has loaded Prefect with its telemetry off.
from prefect.task_runners import ThreadPoolTaskRunner


def cell(runner: CellRunner, number: int) -> None:
    """Measure one setting with one seed."""
    runner.measure(number)


cell_task = private_task(cell, task_run_name="cell {number}")


# One thread keeps the cells in order, and so lets neighbours share a draw and its votes.
@private_flow("crowdveil-sweep", task_runner=ThreadPoolTaskRunner(max_workers=1))
def sweep_flow(project: str, goal: float) -> None:
    """Run the sweep of a project file, and report the smallest ε whose F1 reaches `goal`."""
    sweep(load_settings(project), goal, _submit, open_executor)


def _submit(runner: CellRunner, numbers: Sequence[int]) -> Iterator[None]:
    futures = [cell_task.submit(runner, number) for number in numbers]
    try:
        for future in futures:
            yield future.result()
    finally:  # after a failure, no cell may start or go on once the sweep's stores are closed
        for future in [f for f in futures if not f.wrapped_future.cancel()]:
            future.wait()
