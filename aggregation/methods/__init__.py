"""From votes to labels. `aggregate` runs a method by its name."""
