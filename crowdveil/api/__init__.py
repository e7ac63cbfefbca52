"""What `Project` does: its methods, and the larger of their bodies."""
