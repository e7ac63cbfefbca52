"""The experiments of "Crowdsourcing on Sensitive Data with Privacy-Preserving Text Rewriting"."""
