"""The engine's `Project`, with its stages run as Prefect tasks and its shards on Dask."""

from crowdveil.api.project import Project
from flows.dask_cluster import open_executor
from flows.prefect_session import connected


class FlowProject(Project):
    """Open it from a project file: a flow is handed nothing but that file's path."""

    _open_executor = open_executor

    def _prepare(self) -> None:
        with connected():
            from flows.orchestration import preview_flow

            preview_flow(str(self.settings.file))

    def _advance(self, *, finish: bool = False, confirmed: bool, waits: bool) -> None:
        with connected():
            from flows.orchestration import run_flow

            run_flow(str(self.settings.file), finish, confirmed, waits)
