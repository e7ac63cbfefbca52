"""The project file. Its `[privacy]` table is a `Rewriter`, and its `[crowd]` table a `Backend`."""
