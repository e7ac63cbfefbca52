"""Plan and check the texts of a round. This is post-processing: it never sees a record."""
