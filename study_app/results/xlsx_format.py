"""All the tables as one workbook."""

import io
import re
from datetime import datetime

from study_app.results.columns import Cell
from study_app.results.csv_format import cell_text
from study_app.results.tables import Tables

# What XML cannot hold, in the escape that spreadsheets read back.
_ESCAPED = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SHEET_ROWS = 2**20 - 1  # Excel opens no more under a header, so a longer table takes more sheets.


def to_xlsx(tables: Tables, first_table: str) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)

    def typed(cell: Cell) -> object:
        if not isinstance(cell, str | datetime):
            return cell
        # Times are text too, because a spreadsheet's own have no zone.
        text = _ESCAPED.sub(lambda found: f"_x{ord(found[0]):04X}_", cell_text(cell))
        written = WriteOnlyCell(sheet, text)
        written.data_type = "s"  # never a formula or an error code
        return written if text else None

    for name, table in sorted(tables.all().items(), key=lambda each: each[0] != first_table):
        for part, first in enumerate(range(0, len(table.rows) or 1, _SHEET_ROWS), 1):
            sheet = book.create_sheet(f"{name} {part}" if first else name)
            sheet.freeze_panes = "A2"
            sheet.append([column.name for column in table.columns])
            for row in table.rows[first : first + _SHEET_ROWS]:
                sheet.append([typed(cell) for cell in row])
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()
