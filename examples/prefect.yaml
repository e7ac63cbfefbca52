# Copy this beside your project file, put in that file's path, and run `prefect deploy --all`.
name: crowdveil

# Nothing is built, uploaded or fetched: the worker runs the crowdveil that is installed with it.
build: null
push: null
pull: []

deployments:
  - name: tickets
    entrypoint: flows.orchestration.run_flow
    parameters:
      project: /srv/tickets/project.toml
    concurrency_limit: 1
    schedules:
      - cron: "0 6 * * *"
        timezone: Europe/Berlin
    work_pool:
      name: private
      job_variables:
        env:
          DO_NOT_TRACK: "1"
          PREFECT_LOGGING_TO_API_ENABLED: "false"
