"""Rows of cells, read from and written to files of every supported format."""
