"""The names of the files in a run folder that derive from the store."""

LABELS = "labels.csv"
REPORT = "report.html"
SHARED_REPORT = "report-share.html"
PREVIEW = "preview.csv"
PREVIEW_POOL = "preview-pool.csv"
CHECK_SHEET = "check.csv"
VECTORS = "vectors"
DASK = "dask"
DRY_RUN = "dry-run"
DRY_RUN_COST = "cost.txt"
SWEEP_WORK = "sweep/work"
UP_TO_DATE = ".up-to-date"

RESULTS = (LABELS, REPORT, SHARED_REPORT)
SHOWN_LOCALLY = (PREVIEW, PREVIEW_POOL, DRY_RUN)
"""Copies of drawn texts, which must not outlive the draw: someone might hand them out."""
WORK = (VECTORS, DASK, SWEEP_WORK)
"""What derives from private texts, and can be made again."""
