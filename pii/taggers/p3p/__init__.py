"""Generated training data for the 13 sensitivity classes of the W3C's P3P."""
