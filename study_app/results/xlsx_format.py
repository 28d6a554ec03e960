"""All the tables as one workbook."""

import re
from datetime import datetime
from typing import Any

from study_app.results.columns import Cell
from study_app.results.csv_format import cell_text
from study_app.results.spool import Scratch
from study_app.results.tables import Tables

# What XML cannot hold, in the escape that spreadsheets read back.
_ESCAPED = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SHEET_ROWS = 2**20 - 1  # Excel opens no more under a header, so a longer table takes more sheets.


def to_xlsx(tables: Tables, first_table: str) -> Scratch:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)

    def typed(sheet: Any, cell: Cell) -> object:
        if not isinstance(cell, str | datetime):
            return cell
        # Times are text too, because a spreadsheet's own have no zone.
        text = _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", cell_text(cell))
        written = WriteOnlyCell(sheet, text)
        written.data_type = "s"  # never a formula or an error code
        return written if text else None

    def new_sheet(title: str, header: list[str]) -> Any:
        made = book.create_sheet(title)
        made.freeze_panes = "A2"
        made.append([typed(made, each) for each in header])
        return made

    for name, table in sorted(tables.all().items(), key=lambda each: each[0] != first_table):
        sheet = new_sheet(name, table.names)
        for count, row in enumerate(table.rows):
            if count and not count % _SHEET_ROWS:
                sheet = new_sheet(f"{name} {count // _SHEET_ROWS + 1}", table.names)
            sheet.append([typed(sheet, cell) for cell in row])
    book.save(file := Scratch())
    return file.rewound()
