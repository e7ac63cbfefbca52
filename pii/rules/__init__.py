"""Detectors that need no model."""

from pii.rules import contact

RULE_SETS = {"paper": (contact.EMAIL, contact.PHONE), "all": (contact.EMAIL, contact.PHONE)}
