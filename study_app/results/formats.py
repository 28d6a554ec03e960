"""The export formats, by name."""

from collections.abc import Callable
from typing import NamedTuple

from study_app.results.csv_format import to_csv
from study_app.results.json_format import to_json
from study_app.results.package_format import to_zip
from study_app.results.tables import Tables
from study_app.results.xlsx_format import to_xlsx


class Format(NamedTuple):
    suffix: str
    media_type: str
    write: Callable[[Tables], bytes]


FORMATS = {
    "csv": Format(".csv", "text/csv", lambda tables: to_csv(tables.sessions(), as_file=True)),
    "xlsx": Format(
        ".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", to_xlsx
    ),
    "json": Format(".json", "application/json", lambda tables: to_json(tables.sessions())),
    "package": Format(".zip", "application/zip", to_zip),
}
