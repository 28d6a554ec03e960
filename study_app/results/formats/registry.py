"""The export formats, by name."""

import contextlib
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import IO, NamedTuple

from drizzle.files import writing_durably
from study_app.results.columns.column import Table
from study_app.results.formats.csv_format import to_csv
from study_app.results.formats.json_format import to_json
from study_app.results.formats.package_format import package_files, to_zip
from study_app.results.formats.sav_format import to_sav
from study_app.results.formats.xlsx_format import to_xlsx
from study_app.results.spool import Scratch
from study_app.results.tables import MAIN_TABLE, Tables


class Format(NamedTuple):
    suffix: str
    media_type: str
    of_one: Callable[[Table], Scratch] | None = None  # A format holds either one table,
    of_all: Callable[[Tables, str], Scratch] | None = None  # or all, with that one first.

    def write(self, tables: Tables, table: str = MAIN_TABLE) -> Scratch:
        """The whole export, to be read from where the file stands."""
        if self.of_one:
            return self.of_one(tables.named(table))
        assert self.of_all
        return self.of_all(tables, table)

    def save(self, tables: Tables, table: str, path: Path) -> None:
        """A package is a folder, unless the path ends in .zip."""
        if self.suffix == ".zip" != path.suffix.lower():
            _save_folder(package_files(tables), path)
        else:
            file = self.write(tables, table)
            with writing_durably(path) as target:
                shutil.copyfileobj(file, target)


def _save_folder(files: Iterable[tuple[str, IO[bytes]]], path: Path) -> None:
    """No file is replaced until all are written, or a failure would leave a mix of two exports."""
    with contextlib.ExitStack() as drafts:
        for name, file in files:
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            target = drafts.enter_context(writing_durably(path / name))
            shutil.copyfileobj(file, target)
            target.flush()


FORMATS = {
    "csv": Format(".csv", "text/csv", of_one=to_csv),
    "xlsx": Format(
        ".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", of_all=to_xlsx
    ),
    "json": Format(".json", "application/json", of_one=to_json),
    "sav": Format(".sav", "application/x-spss-sav", of_one=to_sav),
    "package": Format(".zip", "application/zip", of_all=lambda tables, _: to_zip(tables)),
}
