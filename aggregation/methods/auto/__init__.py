"""`auto`, the default method: one model of workers, ambiguous texts and rewritten versions."""
