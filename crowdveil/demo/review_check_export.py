"""What follows the votes in the demo: a review, a check, and an exported model."""

import shutil
from pathlib import Path

from corpus import read_records
from corpus.safe_writing import atomic_path, write_text
from crowdveil import run_files
from crowdveil.api import check_and_review
from crowdveil.api.export import export_model
from crowdveil.demo.comparison import Outcome
from crowdveil.report.check_and_review_output import Check, Review
from crowdveil.report.html_pages import owner_page
from crowdveil.settings.load import load_settings
from crowdveil.stage_context import open_job, view_job

MODEL = "model"
REVIEWED, CHECKED = 20, 80


def review_check_and_export(project: Path, folder: Path) -> tuple[Review, Check]:
    """The gold labels answer in the owner's place."""
    gold = {row.text: row.gold for row in read_records(folder / "private.csv", gold="label")}
    with open_job(load_settings(project)) as job:
        review = check_and_review.review(job, REVIEWED, label=None, ask=gold.get, xlsx=False)
        check = check_and_review.check(job, CHECKED, ask=gold.get, accuracy=None, xlsx=False)
        export_model(job, folder / MODEL, shareable=False)
    return review, check


def hand_over(outcomes: list[Outcome], folder: Path) -> None:
    """Leave the last pipeline's labels and report in the folder, with the others beside it."""
    with view_job(load_settings(outcomes[-1].project)) as job:
        with atomic_path(folder / run_files.LABELS) as labels:
            shutil.copyfile(job.store.folder / run_files.LABELS, labels)
        page = owner_page(job.store, job.settings, job.account, comparison=outcomes)
    write_text(folder / run_files.REPORT, page)
