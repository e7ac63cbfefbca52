"""Our figures beside the paper's, as Markdown."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial

from benchmarks.paper import published
from benchmarks.paper.experiments import FIVE, METHODS, THREE, Findings
from benchmarks.paper.published import CORPORA
from benchmarks.paper.rewriting import DELTA, REWRITINGS, VERSIONS
from benchmarks.paper.words import commonest_words

HEATMAP_NAME = "paper-words-changed.png"
HIGH, LOW, CALIBRATED = "DP-only", "DP-only, lower ε", "DP-only, calibrated"

Theirs = Mapping[str, float | None] | None
Row = tuple[Sequence[str], Callable[[Findings], str], Theirs]
"""A row's headings, how to get our figure for a corpus, and the paper's figures."""


def markdown(findings: dict[str, Findings]) -> str:
    table = partial(_beside, findings)
    sections = {
        "Table 3: the three pipelines": [
            "F1 with five votes and MACE.",
            table(["Pipeline", "ε"], _pipelines()),
        ],
        "Tables 4 and 5: a lower ε, and several versions": [
            "F1 of DP-only with three votes a version: MACE, then a majority of the versions.",
            table(["Versions", "ε"], _epsilons()),
        ],
        "Which differences are significant": [
            "p of a paired permutation test on F1. The paper finds each below 0.05.",
            _table(["Comparison", *CORPORA.values()], _significance(findings)),
        ],
        "Table 6: aggregating three versions": [
            f"F1 with three votes a version, at {_epsilon(LOW, VERSIONS)}.",
            table(["Method"], _methods(LOW, published.METHODS)),
            f"The same at {_epsilon(CALIBRATED, VERSIONS)}.",
            table(["Method"], _methods(CALIBRATED, None)),
        ],
        "Table 7: the shift between classes": [
            "Per cent of records in the target class, with five votes and MACE.",
            table(["Labels", "ε"], _shares(), digits=1),
        ],
        "Table 8: indicator words": [
            "Occurrences, by gold class. They point to the target in ATIS and SNIPS, and away from "
            "it in TripAdvisor, where they are VADER's clearly negative words.",
            table(["Text", "ε", "Class"], _indicators(), digits=0),
        ],
        "Figures 3 to 5: the commonest words": [
            "The 25 commonest words of each class after PII removal, stop words aside.",
            _table(["Corpus", "Target class", "The rest", "In both"], _commonest(findings)),
        ],
        "Figure 6: words changed": [
            f"![A heatmap of records by the number of words changed]({HEATMAP_NAME})",
            "Per cent of records under PII-only, for the cells that the paper's text gives.",
            table(["Words changed"], _changed(), digits=1),
        ],
    }
    opening = (
        "# The paper's experiments\n\nOur workers are simulated, and the paper's were people. Our "
        "TripAdvisor titles are another sample than theirs. F1 is for the target class, with a 95% "
        f"bootstrap interval. δ is {DELTA:g}, and a true ε covers all versions together."
    )
    parts = [f"## {title}\n\n" + "\n\n".join(body) for title, body in sections.items()]
    return "\n\n".join([opening, *parts]) + "\n"


def _epsilon(pipeline: str, versions: int = 1) -> str:
    """No textbook ε is ever shown without the true one."""
    if pipeline not in REWRITINGS:
        return "–"
    rewriting = REWRITINGS[pipeline]
    true, each = f"true ε {rewriting.true_epsilon(versions):,.0f}", " each" * (versions > 1)
    if rewriting.noise == "textbook":
        return f"textbook ε {rewriting.epsilon:,.0f}{each} ({true})"
    return f"calibrated ε {rewriting.epsilon:,.0f}{each}" + f" ({true})" * (versions > 1)


def _f1(pipeline: str, way: str, found: Findings) -> str:
    return "{:.3f} ({:.2f}–{:.2f})".format(*found.f1(pipeline, way))


def _pipelines() -> Iterator[Row]:
    for name in (*published.PIPELINES, "original", CALIBRATED):
        headings = [name.partition(",")[0], _epsilon(name)]
        yield headings, partial(_f1, name, FIVE), published.PIPELINES.get(name)


def _epsilons() -> Iterator[Row]:
    for name in (HIGH, LOW, CALIBRATED):
        rewriting = REWRITINGS[name]
        theirs = published.THREE_VOTES.get(int(rewriting.epsilon))
        yield ["1", _epsilon(name)], partial(_f1, name, THREE), theirs
        if rewriting.versions > 1:
            headings = [str(VERSIONS), _epsilon(name, VERSIONS)]
            yield headings, partial(_f1, name, "mace_mv"), theirs and published.METHODS["mace_mv"]


def _significance(findings: dict[str, Findings]) -> Iterator[list[str]]:
    pairs = {
        "PII-only and DP-only, in Table 3": (("PII-only", FIVE), (HIGH, FIVE)),
        "DP-only and PII+DP, in Table 3": ((HIGH, FIVE), ("PII+DP", FIVE)),
        "The paper's two ε, in Table 4": ((HIGH, THREE), (LOW, THREE)),
    }
    for title, pair in pairs.items():
        values = {corpus: found.p_value(*pair) for corpus, found in findings.items()}
        shown = {corpus: "< 0.001" if p < 0.001 else f"{p:.3f}" for corpus, p in values.items()}
        yield [title, *(shown.get(corpus, "skipped") for corpus in CORPORA)]


def _methods(pipeline: str, theirs: Mapping[str, Theirs] | None) -> Iterator[Row]:
    for method in METHODS:
        yield [f"`{method}`"], partial(_f1, pipeline, method), (theirs or {}).get(method)


def _shares() -> Iterator[Row]:
    def share(name: str, found: Findings) -> str:
        return f"{found.target_share(name):.1f}"

    for name in ("gold", HIGH, CALIBRATED):
        headings = [name.partition(",")[0], _epsilon(name)]
        yield headings, partial(share, name), published.TARGET_SHARES.get(name)


def _indicators() -> Iterator[Row]:
    def count(name: str, group: str, found: Findings) -> str:
        return str(found.indicators(name, group))

    for name in ("original", HIGH, CALIBRATED):
        for group in ("target", "rest"):
            headings = [name.partition(",")[0], _epsilon(name), group]
            theirs = published.INDICATOR_COUNTS.get((name, group))
            yield headings, partial(count, name, group), theirs


def _commonest(findings: dict[str, Findings]) -> Iterator[list[str]]:
    for corpus, title in CORPORA.items():
        if (found := findings.get(corpus)) is None:
            yield [title, "skipped", "skipped", "skipped"]
            continue
        lists = [commonest_words(found.of_class("PII-only", group)) for group in ("target", "rest")]
        cells = [", ".join(f"`{w}`" if w[0] == "<" else w for w in listed) for listed in lists]
        yield [title, *cells, str(len(set(lists[0]) & set(lists[1])))]


def _changed() -> Iterator[Row]:
    def share(column: str, found: Findings) -> str:
        return f"{found.changed('PII-only')[column]:.1f}"

    for column, theirs in published.WORDS_CHANGED.items():
        yield [column], partial(share, column), theirs


def _beside(
    findings: dict[str, Findings], headings: list[str], rows: Iterable[Row], digits: int = 3
) -> str:
    """A column of ours for each corpus and, if the paper has any of these figures, one of its."""
    rows = list(rows)
    in_paper = any(theirs for _, _, theirs in rows)
    lines = []
    for names, ours, theirs in rows:
        line = list(names)
        for corpus in CORPORA:
            line.append(ours(findings[corpus]) if corpus in findings else "skipped")
            if in_paper:
                figure = theirs[corpus] if theirs else None
                line.append("–" if figure is None else f"*{figure:.{digits}f}*")
        lines.append(line)
    columns = [name for title in CORPORA.values() for name in [title, "*paper*"][: 1 + in_paper]]
    return _table([*headings, *columns], lines)


def _table(headings: list[str], rows: Iterable[list[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])
