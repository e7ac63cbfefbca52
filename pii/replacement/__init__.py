"""What is written in place of a span."""
