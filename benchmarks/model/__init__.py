"""Quality and speed of the job's classifier, and of `check`."""
