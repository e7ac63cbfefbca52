"""Run a grid of settings with the simulated crowd, and plot label quality against ε."""
