"""Train the small model that the default preset ships with: `python -m pii.distil -h`."""
