"""The short report's one table: the main outcomes side by side, in each condition."""

from study_app.analysis.dataset import Dataset
from study_app.analysis.inference.cells import CellSummary
from study_app.analysis.inference.outcomes import Analysed
from study_app.analysis.report.document import Report
from study_app.analysis.report.text import symbol
from study_app.analysis.report.wording import Words, level_cells, titles, units
from study_app.design.factors import Condition, distinct

_MOST_ROWS, _MOST_OUTCOMES = 16, 4  # A larger table is no overview, and the supplement has it all.

Cell = tuple[Condition, Words, CellSummary]


def _cells(parts: list[Analysed]) -> list[Cell]:
    """Of one outcome, in all its games."""
    return [
        ({**found.outcome.at, **cell.levels}, words, cell)
        for found, words in zip(parts, map(Words, parts), strict=True)
        for cell in found.cells
    ]


def _columns(parts: list[Analysed], conditions: list[Condition]) -> list[list[object]]:
    """Its means and SDs, each under its title. A rate has no SD."""
    cells, title = _cells(parts), Words(parts[0]).label.title
    rows = [next(((w, c) for at, w, c in cells if at == each), None) for each in conditions]
    means: list[object] = [title, *(row and row[0].cell(row[1].mean) for row in rows)]
    spreads: list[object] = [symbol("SD"), *(row and row[0].cell(row[1].sd) for row in rows)]
    return [means] if parts[0].outcome.answers else [means, spreads]


def add_means(report: Report, dataset: Dataset, main: list[list[Analysed]]) -> str:
    """It returns a sentence that refers to the table, if there is one."""
    if not main or dataset.staircases:  # The mean of capped thresholds would mislead.
        return ""
    varied = [{name for at, _, _ in _cells(parts) for name in at} for parts in main]
    most = max(varied, key=len)
    alike = [parts for parts, own in zip(main, varied, strict=True) if own == most]
    shown = [e for e in alike if e[0].layout.unit == alike[0][0].layout.unit][:_MOST_OUTCOMES]
    cells = [cell for parts in shown for cell in _cells(parts)]
    conditions = list(distinct(at for at, _, _ in cells))
    factors = [each for each in dataset.factors if each.name in most]
    if not 1 < len(conditions) <= _MOST_ROWS or len(factors) < len(most):
        return ""
    header, *rows = zip(*(c for parts in shown for c in _columns(parts, conditions)), strict=True)
    fewest, largest = (pick(cell.n for _, _, cell in cells) for pick in (min, max))
    people = f"{fewest} to " * (fewest < largest) + units(shown[0][0], largest)
    table = report.table(
        "main-means",
        f"Observed means in each condition ({people} each).",
        [*titles(factors), *map(str, header)],
        ([*level_cells(at, factors), *row] for at, row in zip(conditions, rows, strict=True)),
    )
    return f"{table} gives the means."
