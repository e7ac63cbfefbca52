"""Generated training data for the 13 sensitivity classes of the W3C's P3P."""

from pii.taggers.p3p.injection import SETTINGS, generate
from pii.taggers.p3p.topics import DisclosureTopic, read_topics

__all__ = ["SETTINGS", "DisclosureTopic", "generate", "read_topics"]
