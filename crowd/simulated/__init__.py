"""The `simulated` backend: made-up workers on this machine, for experiments."""
