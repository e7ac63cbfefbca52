"""`crowdveil demo`: several pipelines on one set of records, with a simulated crowd."""
