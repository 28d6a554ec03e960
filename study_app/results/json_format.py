"""A table as a JSON list of objects. Text is exactly as it was entered."""

from datetime import datetime

import msgspec

from study_app.results.columns import Table
from study_app.results.csv_format import cell_text


def to_json(table: Table) -> bytes:
    records = [
        {
            name: cell_text(cell) if isinstance(cell, datetime) else cell
            for name, cell in row.items()
        }
        for row in table.records()
    ]
    return msgspec.json.format(msgspec.json.encode(records)) + b"\n"
