"""From the votes to a label for each record."""
