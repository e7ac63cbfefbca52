"""Every request that publishing would make, checked and written down, but not sent."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from pathlib import Path

from corpus.safe_writing import write_text
from crowd.interface import Batch
from crowd.mturk.hit_requests import Hit, HitPlanner
from crowd.render_templates import render


def write_dry_run(
    planner: HitPlanner, batches: Iterable[Batch], folder: Path, notes: Sequence[str]
) -> Path:
    """Write a page and the requests for each HIT, and return the index that links them."""
    history: dict[str, list[str]] = defaultdict(list)
    hits: dict[str, Hit] = {}
    for batch in batches:
        for number, hit in enumerate(planner.hits(batch, history), start=1):
            name = f"{batch.name}-{number:04}"
            hits[name] = hit
            for item in hit.items:
                history[item.group].append(name)
    requests = {name: planner.checked_requests(hit) for name, hit in hits.items()}
    total = sum((hit.cost for hit in hits.values()), Decimal("0.00"))
    planner.check_spend(total)
    notes = notes or [f"Cost: at most ${total} for these HITs, with fees"]

    for stale in folder.glob("hit-*.*"):
        stale.unlink()
    for name, hit in hits.items():
        write_text(folder / f"hit-{name}.html", planner.page(hit.items))
        write_text(folder / f"hit-{name}.json", json.dumps(requests[name], indent=1))
    write_text(folder / "index.html", render("dry_run.html", hits=hits, notes=notes))
    return folder / "index.html"
