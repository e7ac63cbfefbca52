"""The names of the files in a run folder, and which of them are removed together."""

LABELS = "labels.csv"
REPORT = "report.html"
SHARED_REPORT = "report-share.html"
TOPICS = "explore.html"
TOPICS_MARK = '<meta name="generator" content="crowdveil explore">'
"""Near the start of that page, so that `forget` knows a copy of it under any name."""
PREVIEW = "preview.csv"
PREVIEW_POOL = "preview-pool.csv"
PREVIEW_WORDS = "preview-words.csv"
WRITER_SPEND = "writer-spend.txt"
PROBABILITIES = "probabilities.csv"
DOUBTED = "doubted.csv"
CHECK_SHEETS = ("check.csv", "check.xlsx")
REVIEW_SHEETS = ("review.csv", "review.xlsx")
OLD_SHEETS = "old-sheets"
VECTORS = "vectors"
WRITER_VECTORS = f"{VECTORS}/writer"
"""Apart from the others, so that no vector of a record can steer what is written."""
DASK = "dask"
DRY_RUN = "dry-run"
DRY_RUN_COST = "cost.txt"
SWEEP_WORK = "sweep/work"
UP_TO_DATE = ".up-to-date"

RESULTS = (LABELS, PROBABILITIES, DOUBTED, REPORT, SHARED_REPORT)
SHEETS = (*CHECK_SHEETS, *REVIEW_SHEETS)
"""For the owner to fill in. They quote records."""
SHOWN_LOCALLY = (PREVIEW, PREVIEW_POOL, PREVIEW_WORDS, DRY_RUN)
"""Copies of drawn texts, which must not outlive the draw: someone might hand them out."""
WORK = (VECTORS, DASK, SWEEP_WORK)
"""What derives from private texts, and can be made again."""
