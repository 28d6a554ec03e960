"""Finds the visit in our own export of a study that had several."""

from drizzle.files import folded
from study_app.analysis.files.options import FileOptions
from study_app.analysis.files.sheets import Sheet
from study_app.design.settings import VISIT
from study_app.results.columns.visit_columns import VISITS_DONE


def with_visit(sheet: Sheet, options: FileOptions) -> FileOptions:
    """It is a factor without being named, because a mean over visits would mix in who came back."""
    column = sheet.others.get(VISIT)
    if not (column and VISITS_DONE in sheet.others) or options.staircase or not column.values[1:]:
        return options
    sheet.notes.append(f"The column {column.name} is taken as a factor within participants.")
    sheet.named[column.name] = sheet.others.pop(VISIT)
    return options._replace(within=[*options.within, column.name])


def visit_in(sheet: Sheet) -> str | None:
    """The name of that factor's column, if this is such an export."""
    names = (name for name in sheet.named if folded(name) == VISIT)
    return next(names, None) if VISITS_DONE in sheet.others else None
