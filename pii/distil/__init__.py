"""Train the two models that ship in the package: `python -m pii.distil -h`."""
