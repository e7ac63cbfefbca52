"""Time, memory and robustness of runs and of the market."""
