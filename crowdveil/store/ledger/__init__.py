"""The privacy ledger: what each record or person has spent, over every run and project.

One ledger may serve several corpora. `match_corpus` tells them apart, `spent_by_record` finds the
releases that a record was in, `budget_check` prices those, and `erasures` keeps what `forget`
leaves behind.
"""
