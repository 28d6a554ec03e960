"""Puts tables end to end, with their columns matched by name."""

from collections.abc import Sequence

from drizzle.files import check_extent
from study_app.analysis.files.cells import Cells
from study_app.analysis.files.columns import FILE, Sheet, end_to_end
from study_app.analysis.files.exports import MARKS, OF_STAIRCASE
from study_app.analysis.files.options import FileOptions
from study_app.analysis.files.sheets import FEW
from study_app.errors import StudyError
from study_app.results.wide import SESSIONS


def in_file(sheet: Sheet, index: int, files: Sequence[str]) -> Sheet:
    """With columns that can say which of the files a cell is in."""
    if not files:
        return sheet
    numbers = sheet.first.numbers + index * FILE
    named, others = (
        {key: each._replace(numbers=numbers, files=files) for key, each in part.items()}
        for part in sheet[:2]
    )
    return sheet._replace(named=named, others=others)


def read_numbers(parts: Sequence[Sheet], names: Sequence[str], options: FileOptions) -> None:
    """Each part has a decimal mark of its own. --decimal is for those that do not show theirs."""
    readers = []
    doubts: dict[bool, str] = {}  # where a number such as 1,234 is, by whether it has a comma
    for part in parts:
        columns = [part.named[name] for name in names if name in part.named]
        cells = Cells(columns, part, None, options)
        unclear = [(x, code) for x in columns for code in cells.in_doubt(x)]
        for column, code in unclear:
            if (has_comma := "," in str(column.values[code])) not in doubts:
                doubts[has_comma] = f"{column.place(code)} has {column.values[code]}"
            cells.decimal = options.decimal
        readers.append((part, columns, cells))
    if len(doubts) > 1:
        raise StudyError(
            f"{'. '.join(doubts.values())}. Neither shows whether that is a decimal mark or a "
            "thousands mark. Save the files with the same decimal mark, and no thousands mark."
        )
    for part, columns, cells in readers:
        for column in columns:
            part.named[column.name] = column._replace(values=cells.with_numbers(column))


def joined(parts: Sequence[Sheet], notes: list[str]) -> Sheet:
    """A column that no option names is kept if all parts have it, or if it marks rows."""
    if not parts[1:]:
        return parts[0]._replace(notes=notes)
    header = list(dict.fromkeys(name for each in parts for name in each.header))
    check_extent(sum(len(each.first.codes) for each in parts))
    named = {
        name: end_to_end(name, [each.named[name] for each in parts]) for name in parts[0].named
    }
    others = {}
    names = {key: column.name for each in parts for key, column in each.others.items()}
    for key, name in names.items():
        is_mark = key in MARKS or key == SESSIONS
        if all(key in each.others for each in parts) or (is_mark and key not in OF_STAIRCASE):
            own = [each.others.get(key) or each.first.filled_with(name, "") for each in parts]
            if len((column := end_to_end(name, own)).values) <= FEW or is_mark:
                others[key] = column
    return Sheet(named, others, parts[0].separator, notes, header)
