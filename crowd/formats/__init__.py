"""The file formats of the `files` backend: each writes batches and reads answers."""
