"""One module for each language, with a `pii.language.Language` called LANGUAGE."""
