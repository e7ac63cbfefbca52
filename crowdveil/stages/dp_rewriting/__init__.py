"""Running the rewriter: the consent, the records that it reads, and the charge in the ledger."""
