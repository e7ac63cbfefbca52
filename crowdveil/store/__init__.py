"""Everything that a job keeps. All the engine's SQL is in this folder."""
