"""The cells of a sweep, and the project that each one stands for."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, get_args

from corpus.errors import InputError
from crowdveil import run_files
from crowdveil.rewriters.privacy_table import Rewriter
from crowdveil.rewriters.proxy import ProxyRewriter
from crowdveil.rewriters.synthetic_and_proxy_base import WRITER_KEYS
from crowdveil.settings.all_tables import JobSettings
from crowdveil.settings.crowd.simulated import Simulated
from crowdveil.settings.load import as_written, build_settings
from crowdveil.settings.sweep import Control

MAX_CELLS = 10_000
CONTROLS: tuple[str, ...] = get_args(Control)
WITHOUT_CROWD = ("constant", "zero-shot")


@dataclass(frozen=True)
class Cell:
    """One run of a rewriter or a control. A setting that would change nothing is None."""

    system: str
    pii: str | None = None
    epsilon: float | None = None
    versions: int | None = None
    seed: int | None = None
    votes: int | None = None
    method: str | None = None

    @property
    def rewriter(self) -> type[Rewriter]:
        """The random public texts are a pool that is shown whole, and so a case of proxy."""
        return ProxyRewriter if self.system == "random-public" else Rewriter.kind(self.system)


def sweep_dir(project: JobSettings) -> Path:
    return work_dir(project).parent


def work_dir(project: JobSettings) -> Path:
    """Where the sweep keeps everything that holds private text."""
    return project.run_dir / run_files.SWEEP_WORK


def list_cells(project: JobSettings) -> list[Cell]:
    """The controls and then the grid, with the cells that share a draw next to each other."""
    sweep, privacy = project.sweep, project.privacy
    rewriters = sweep.rewriter or [privacy.rewriter]
    if sweep.epsilon and sweep.epsilon.keys().isdisjoint(rewriters):
        raise InputError(
            f"{project.origin}: sweep.epsilon is for none of the rewriters that are swept "
            f"({', '.join(rewriters)}). Name others in sweep.rewriter, or remove it."
        )
    controls = _controls(project)
    cells = [Cell(name) for name in WITHOUT_CROWD if name in controls]
    first_seed = privacy.seed or 0
    for system in [*(name for name in controls if name not in WITHOUT_CROWD), *rewriters]:
        for values in product(
            *_drawing_axes(project, Cell(system).rewriter),
            range(first_seed, first_seed + sweep.seeds),
            sweep.votes or [project.crowd.votes],
            sweep.method or [project.labels.method],
        ):
            cells.append(Cell(system, *values))
            if len(cells) > MAX_CELLS:
                raise InputError(
                    f"{project.origin}: [sweep] has over {MAX_CELLS:,} cells. List fewer values."
                )
    return list(dict.fromkeys(cells))


def _controls(project: JobSettings) -> list[str]:
    named, has_public = project.sweep.controls, project.has_public or project.sweep.labelled
    if named is None:
        return [name for name in CONTROLS if has_public or name != "random-public"]
    if "random-public" in named and not has_public:
        raise InputError(
            f'{project.origin}: the control "random-public" needs public text. '
            "Set data.public, or take it out of sweep.controls."
        )
    return list(named)


def _drawing_axes(
    project: JobSettings, kind: type[Rewriter]
) -> tuple[list[Any], list[Any], list[Any]]:
    """The PII presets, ε values and numbers of versions that make a difference to this rewriter."""
    sweep, privacy = project.sweep, project.privacy
    presets: list[Any] = [None]
    epsilons: list[Any] = [None]
    versions: list[Any] = [None]
    if kind.reads_records:
        presets = sweep.pii or [privacy.pii]
    if kind.spends_epsilon:
        own = [privacy.spend] if isinstance(privacy, kind) else []
        epsilons = sorted(map(float, sweep.epsilon.get(kind.name) or {*kind.usual_epsilons, *own}))
    if "versions" in kind.model_fields:
        versions = sweep.versions or [getattr(privacy, "versions", 1)]
    return presets, epsilons, versions


def cell_settings(project: JobSettings, cell: Cell) -> JobSettings:
    """The project with this cell's settings, a simulated crowd, and the sweep's own run folder.

    Only what a simulation uses is carried over, so no cell knows of a ledger or a real backend.
    """
    tables = {name: table for name, table in project.tables.items() if name != "sweep"}
    kind, most = cell.rewriter, project.crowd.max_votes
    tables["run_dir"] = str(work_dir(project))
    tables["privacy"] = kind.own_keys(tables["privacy"]) | {
        "rewriter": kind.name,
        "pii": cell.pii or "off",
        "epsilon": cell.epsilon,
        "versions": cell.versions,
        "seed": cell.seed,
        **dict.fromkeys(("budget", "delta_budget", "ledger")),
    }
    if cell.system == "random-public":
        tables["privacy"] |= dict.fromkeys(WRITER_KEYS)
    tables["crowd"] = Simulated.own_keys(tables.get("crowd", {})) | {
        "backend": Simulated.name,
        "votes": cell.votes,
        "max_votes": most and max(most, cell.votes or 0),
    }
    tables["labels"] = tables.get("labels", {}) | {
        "method": cell.method,
        "transfer": None if kind.pooled else project.labels.transfer,
        "new_records": None,
    }
    if tables["privacy"]["pii"] == "off":
        tables["pii"] = None
    if not (kind.spends_epsilon or kind.protects_persons):
        tables["data"] = tables["data"] | {"person": None}
    try:
        return build_settings(as_written(tables), project.file, folder=project.folder)
    except InputError as error:
        raise InputError(f'{error} (In the [sweep] cells of "{cell.system}".)') from None
