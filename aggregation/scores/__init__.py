"""How good labels and workers are: against gold, from a sample, and by agreement."""
