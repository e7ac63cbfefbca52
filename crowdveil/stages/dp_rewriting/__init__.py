"""The draw: consent to it, the records that it reads, and its charge in the ledger."""
