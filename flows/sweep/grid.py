"""The cells of a sweep, and the project that each one stands for."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, get_args

from corpus import InputError
from flows import layout
from flows.settings.load import build_project
from flows.settings.project import Project
from flows.settings.sweep import Control
from flows.settings.tables import POOLED, SPENDS_EPSILON

MAX_CELLS = 10_000
USUAL_EPSILONS: dict[str, list[float]] = {
    "adept": [30, 100, 300, 1000],
    "nearest": [1, 2, 4, 8],
    "synthetic": [1, 2, 4, 8],
}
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
    def rewriter(self) -> str:
        """The random public texts are a pool that is shown whole, and so a case of proxy."""
        return "proxy" if self.system == "random-public" else self.system


def sweep_dir(project: Project) -> Path:
    return work_dir(project).parent


def work_dir(project: Project) -> Path:
    """Where the sweep keeps everything that holds private text."""
    return project.run_dir / layout.SWEEP_WORK


def list_cells(project: Project) -> list[Cell]:
    """The controls and then the grid, with the cells that share a draw next to each other."""
    sweep, privacy = project.sweep, project.privacy
    rewriters = sweep.rewriter or [privacy.rewriter]
    if sweep.epsilon and sweep.epsilon.keys().isdisjoint(rewriters):
        raise InputError(
            f"{project.file}: sweep.epsilon is for none of the rewriters that are swept "
            f"({', '.join(rewriters)}). Name others in sweep.rewriter, or remove it."
        )
    controls = _controls(project)
    cells = [Cell(name) for name in WITHOUT_CROWD if name in controls]
    first_seed = privacy.seed or 0
    for system in [*(name for name in controls if name not in WITHOUT_CROWD), *rewriters]:
        for values in product(
            *_drawing_axes(project, system),
            range(first_seed, first_seed + sweep.seeds),
            sweep.votes or [project.crowd.votes],
            sweep.method or [project.labels.method],
        ):
            cells.append(Cell(system, *values))
            if len(cells) > MAX_CELLS:
                raise InputError(
                    f"{project.file}: [sweep] has over {MAX_CELLS:,} cells. List fewer values."
                )
    return list(dict.fromkeys(cells))


def _controls(project: Project) -> list[str]:
    named, has_public = project.sweep.controls, project.has_public or project.sweep.labelled
    if named is None:
        return [name for name in CONTROLS if has_public or name != "random-public"]
    if "random-public" in named and not has_public:
        raise InputError(
            f'{project.file}: the control "random-public" needs public text. '
            "Set data.public, or take it out of sweep.controls."
        )
    return list(named)


def _drawing_axes(project: Project, system: str) -> tuple[list[Any], list[Any], list[Any]]:
    """The PII presets, ε values and numbers of versions that make a difference to this system."""
    sweep, privacy = project.sweep, project.privacy
    presets: list[Any] = [None]
    epsilons: list[Any] = [None]
    versions: list[Any] = [None]
    if system not in ("proxy", "random-public"):
        presets = sweep.pii or [privacy.pii]
    if system in SPENDS_EPSILON:
        listed = {str(name): values for name, values in sweep.epsilon.items()}
        own = [privacy.epsilon or 0] if system == privacy.rewriter else []
        epsilons = sorted(map(float, listed.get(system) or {*USUAL_EPSILONS[system], *own}))
    if system in ("adept", "nearest"):
        versions = sweep.versions or [privacy.versions]
    return presets, epsilons, versions


def cell_project(project: Project, cell: Cell) -> Project:
    """The project with this cell's settings, a simulated crowd, and the sweep's own run folder.

    Only what a simulation uses is carried over, so no cell knows of a ledger or a real backend.
    """
    tables = project.model_dump(mode="json", exclude_defaults=True, exclude={"sweep"})
    privacy, crowd, labels = (tables.get(name, {}) for name in ("privacy", "crowd", "labels"))
    rewriter = cell.rewriter
    tables["run_dir"] = str(work_dir(project))
    tables["privacy"] = _given(
        rewriter=rewriter,
        pii=cell.pii or "off",
        epsilon=cell.epsilon,
        versions=cell.versions,
        seed=cell.seed,
        delta=privacy.get("delta"),
        noise=privacy.get("noise") if rewriter == "adept" else None,
        language_model=privacy.get("language_model"),
    )
    tables["crowd"] = _given(
        backend="simulated",
        votes=cell.votes,
        max_votes=project.crowd.max_votes and max(project.crowd.max_votes, cell.votes or 0),
        **{key: crowd.get(key) for key in ("max_texts", "controls", "reader")},
    )
    tables["labels"] = _given(
        method=cell.method,
        transfer=None if rewriter in POOLED else labels.get("transfer"),
        **{key: labels.get(key) for key in ("encoder", "vector_cache")},
    )
    if tables["privacy"]["pii"] == "off":
        tables.pop("pii", None)
    if rewriter == "none":
        tables["data"].pop("person", None)
    try:
        return build_project(tables, project.file)
    except InputError as error:
        raise InputError(f'{error} (In the [sweep] cells of "{cell.system}".)') from None


def _given(**settings: Any) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value is not None}
