"""Rounds of crowd work: planning one, its cost, vetoes, and the exchange with workers."""
