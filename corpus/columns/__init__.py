"""Which column of a table holds the text, the id and the person."""
