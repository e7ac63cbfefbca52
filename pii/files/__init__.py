"""Redact and restore whole files, with their vault and review page."""
