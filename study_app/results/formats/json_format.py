"""A table as a JSON list of objects. Text is exactly as it was entered."""

from datetime import datetime

import msgspec

from study_app.results.columns.column import Table
from study_app.results.formats.csv_format import cell_text
from study_app.results.spool import Scratch, batches


def to_json(table: Table) -> Scratch:
    file, names = Scratch(), table.names
    for batch in batches(table.rows):
        records = [
            {
                name: cell_text(cell) if isinstance(cell, datetime) else cell
                for name, cell in zip(names, row, strict=True)
            }
            for row in batch
        ]
        file.write(b"," if file.tell() else b"[")
        file.write(msgspec.json.format(msgspec.json.encode(records))[1:-2])  # without its brackets
    file.write(b"\n]\n" if file.tell() else b"[]\n")
    return file.rewound()
