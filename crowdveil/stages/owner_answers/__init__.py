"""The owner's own answers: `review` and `check`."""
