"""The private half of `synthetic`: noisy histograms of the records, and what they show."""
