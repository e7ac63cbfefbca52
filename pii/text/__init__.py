"""Plain-text tools: decode and fold a text, keep its offsets, and find phrases in it."""
