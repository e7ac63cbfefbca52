"""What the detectors know of each language, and which language a text is in.

A module named for a two-letter code describes that language, in a `Language` called LANGUAGE.
"""
