"""The private records: reading them in, and removing PII from them."""
