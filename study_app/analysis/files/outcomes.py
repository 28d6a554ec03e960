"""What kind of outcome each of a file's columns is, and the scores that are made of several."""

import math
from collections.abc import Iterable

import numpy as np

from drizzle.files import as_text, folded, to_number
from study_app.analysis.dataset import Dataset, Outcome, Scale, why_only_described
from study_app.analysis.files.cells import Cells
from study_app.analysis.files.columns import Sheet
from study_app.analysis.files.exports import is_ours
from study_app.analysis.files.options import FileOptions, quoted
from study_app.analysis.statistics import Floats
from study_app.design.labels import Labels
from study_app.design.questions.branch_rules import ASKED
from study_app.errors import StudyError
from study_app.results.wide import SESSIONS

Results = dict[str, tuple[Floats, bool]]  # by column: its values, and whether they are yes and no
_LARGEST_GUESSED, _MOST_POINTS = 10, 21
_USUAL_SCALES = {(0, 4), (0, 5), (0, 6), (0, 10), (1, 4), (1, 5), (1, 6), (1, 7), (1, 9), (1, 10)}
_USUAL_SCALES |= {(-2, 2), (-3, 3), (-5, 5)}


def add_outcomes(
    dataset: Dataset,
    sheet: Sheet,
    options: FileOptions,
    labels: Labels,
    results: Results,
    cells: Cells,
) -> None:
    told, over, rows = options.limits(), [each.name for each in dataset.factors], dataset.rows
    for name in (each for each in options.outcomes if each in results):
        values, is_binary = results[name]
        outcome = Outcome(name, labels(name), rows, values, over)
        is_whole = _is_whole(_totals(sheet, values))
        if name not in told:
            outcome = (
                outcome._replace(answers=("0", "1"))
                if is_binary
                else _guessed(outcome, dataset.notes, is_whole=is_whole)
            )
        elif limits := told[name]:
            _require_within(sheet, cells, name, values, limits)
            is_stepped = is_whole and _is_whole(np.array(limits)) and np.ptp(limits) < _MOST_POINTS
            points = range(int(limits[0]), int(limits[1]) + 1) if is_stepped else None
            outcome = outcome._replace(limits=limits, points=points)
            if points and len(points) == 2:
                answers = str(points[0]), str(points[1])
                outcome = Outcome(
                    name, labels(name), rows, values - points[0], over, answers=answers
                )
        dataset.outcomes.append(_as_asked(outcome, sheet, [name]))
    for name, items in options.items().items():
        limits = next((told[each] for each in (name, *items) if each in told), None)
        if any(items.values()) and not limits:
            raise StudyError(
                f"To reverse an item of {name}, add --scale {quoted(f'{name}=LOW:HIGH')}, with the lowest "
                "and the highest answer that people could give."
            )
        for item in items if limits else ():
            _require_within(sheet, cells, item, results[item][0], limits or (0, 0))
        given = np.column_stack([results[each][0] for each in items])
        given = np.where(list(items.values()), sum(limits or ()) - given, given)
        whole, label = ~np.isnan(means := given.mean(axis=1)), labels(name)
        score = Outcome(name, label, rows, means, over, limits=limits)
        dataset.outcomes.append(_as_asked(score, sheet, items))
        dataset.scales.append(
            Scale(name, label, given[whole], rows.subject[whole], rows.condition[whole])
        )
        parts = (
            labels(each).text + " (reversed)" * is_reversed for each, is_reversed in items.items()
        )
        dataset.notes.append(
            f"{label.text} is the mean of {', '.join(parts)}, in rows that have them all."
        )


def _as_asked(outcome: Outcome, sheet: Sheet, columns: Iterable[str]) -> Outcome:
    """Our export says in which rows a question was asked. If the person and the condition do not
    account for that, it went by an answer after a game, and a study's report would not test it."""
    rows = outcome.rows
    names = {folded(each + ASKED) for each in columns}
    for mark in (each for each in sheet.others.values() if folded(each.name) in names):
        asked, passed_over = (mark.where(lambda v, x=x: as_text(v) == x) for x in "10")  # type: ignore[misc]
        could_be = np.isin(rows.subject, rows.subject[asked])
        could_be &= np.isin(rows.condition, rows.condition[asked])
        if (passed_over & could_be).any():
            said = f"“{outcome.label.text}” was asked only where {mark.name} is 1."
            return outcome._replace(asked_if=said, untested=why_only_described(said))
    return outcome


def _totals(sheet: Sheet, values: Floats) -> Floats:
    """A cell of our wide export is the mean of its sessions, so a rating may be a fraction there."""
    if not (is_ours(sheet.header) and (column := sheet.others.get(SESSIONS))):
        return values
    if np.ptp(np.append(values[~np.isnan(values)], 1)) <= 1:  # Shares of yes are no rating.
        return values
    counts = np.array([to_number(as_text(each), ".") or 1 for each in column.values])
    totals: Floats = values * counts[column.codes]
    return totals.round(6)  # The export has rounded each mean.


def _is_whole(values: Floats) -> bool:
    return bool((values[~np.isnan(values)] % 1 == 0).all())


def _require_within(
    sheet: Sheet, cells: Cells, name: str, values: Floats, limits: tuple[float, float]
) -> None:
    column, (low, high) = sheet.named[name], limits
    if (outside := (values < low) | (values > high)).any():
        fault = f"is outside its --scale of {low:g} to {high:g}. Check those ends first"
        raise cells.refusal(column, column.codes[outside.argmax()], fault)


def _guessed(outcome: Outcome, notes: list[str], *, is_whole: bool) -> Outcome:
    """A few small whole numbers are taken for a rating. It has a midpoint only if its lowest and
    highest value are the ends of a usual scale."""
    given = outcome.values[~np.isnan(outcome.values)]
    if not (len(given) and np.ptp(given) and is_whole) or abs(given).max() > _LARGEST_GUESSED:
        return outcome
    low, high = math.floor(given.min()), math.ceil(given.max())
    limits = (low, high) if (low, high) in _USUAL_SCALES else None
    notes.append(
        f"{outcome.label.text} is taken for a rating"
        f"{f' from {low} to {high}' if limits else ', with unknown ends and so no midpoint'}. "
        f"To say otherwise, add --scale {quoted(f'{outcome.name}=LOW:HIGH')}, or =none if it is no rating."
    )
    return outcome._replace(limits=limits, points=range(low, high + 1))
