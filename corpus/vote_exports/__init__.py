"""Votes in files, as the `aggregate` command and a job's inbox both read them."""
