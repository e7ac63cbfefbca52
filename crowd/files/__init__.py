"""The `files` backend: the owner hands batches out, and puts the votes in an inbox."""
