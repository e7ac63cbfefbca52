"""The project file, the run store, the Prefect flows, the report and the command line."""
