"""The words that announce PII in each language: "my name is", "password", the months.

Each module describes one language, in a `Language` called LANGUAGE.
"""
