"""The project file, the run store, the Prefect flows, the report and the command line."""

from flows.api import run

__all__ = ["run"]
