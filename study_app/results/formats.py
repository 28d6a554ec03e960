"""The export formats, by name."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from study_app.results.columns import Table
from study_app.results.csv_format import to_csv
from study_app.results.json_format import to_json
from study_app.results.package_format import to_zip
from study_app.results.sav_format import to_sav
from study_app.results.tables import MAIN_TABLE, Tables
from study_app.results.xlsx_format import to_xlsx


class Format(NamedTuple):
    suffix: str
    media_type: str
    of_one: Callable[[Table], bytes] | None = None  # A format holds either one table,
    of_all: Callable[[Tables, str], bytes] | None = None  # or all, with that one first.

    def write(self, tables: Tables, table: str = MAIN_TABLE) -> bytes:
        if self.of_one:
            return self.of_one(tables.named(table))
        assert self.of_all
        return self.of_all(tables, table)


FORMATS = {
    "csv": Format(".csv", "text/csv", of_one=partial(to_csv, as_file=True)),
    "xlsx": Format(
        ".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", of_all=to_xlsx
    ),
    "json": Format(".json", "application/json", of_one=to_json),
    "sav": Format(".sav", "application/x-spss-sav", of_one=to_sav),
    "package": Format(".zip", "application/zip", of_all=lambda tables, _: to_zip(tables)),
}
