"""The private records: reading them in, removing PII from them, and forgetting them."""
