"""The file formats of the `files` backend: batches out, and answers in."""
