"""The stages of a job. Each reads the run store, adds to it, and is safe to repeat."""
