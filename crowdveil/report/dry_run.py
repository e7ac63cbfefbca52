"""The requests that the next run would make, under what the whole job would cost."""

from dataclasses import replace
from pathlib import Path

from corpus.safe_writing import write_text
from crowdveil import run_files
from crowdveil.report.terminal_summary import cost_lines
from crowdveil.settings.all_tables import JobSettings
from crowdveil.settings.crowd.every_backend import Workplace
from crowdveil.settings.crowd.llm_only import LanguageModels
from crowdveil.settings.crowd.mturk import as_hits
from crowdveil.stages.rounds.cost_forecast import Planned, bills, look_ahead, require_within_caps
from crowdveil.store.database import Store


def write_dry_run(store: Store, settings: JobSettings, place: Workplace, planned: Planned) -> Path:
    """Check the requests and write their pages; returns the page that lists them."""
    folder, own = store.folder / run_files.DRY_RUN, settings.crowd
    table = settings.tables.get("crowd", {})
    shown = own if isinstance(own, LanguageModels) else as_hits(own, table)
    remarks = []
    if shown is not own:
        place = replace(place, journal=folder / "unused.sqlite")
        remarks.append(f"The {own.backend} backend has no HITs. This is how MTurk would run it.")
    every = bills(store, shown, shown.connect(place), planned, look_ahead(store, settings, planned))
    require_within_caps(every)
    notes = [*cost_lines(shown, every), *remarks]
    batches = store.batches.unsent() + [batch for _, batch in planned]
    page = shown.open(place).dry_run(batches, folder, notes)
    write_text(folder / run_files.DRY_RUN_COST, "\n".join(notes))
    return page
