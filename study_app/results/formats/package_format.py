"""A Frictionless data package: every table as CSV, and each version of the study in full."""

import io
import json
import shutil
import zipfile
from collections.abc import Iterator
from typing import IO

import msgspec

from study_app.results.columns.column import Table
from study_app.results.formats.csv_format import cell_text, for_spreadsheets, to_csv
from study_app.results.spool import Scratch
from study_app.results.tables import TABLES, Tables
from study_app.storage.models import now

_CODEBOOK_KEY = ["table", "column"]  # of the tables about columns. Any other has its first.


def _resource(name: str, table: Table) -> dict[str, object]:
    fields = [
        {"name": for_spreadsheets(c.name), "type": c.type, "description": c.description}
        for c in table.columns
    ]
    entry = TABLES.get(name)
    own_key = _CODEBOOK_KEY if table.names[:2] == _CODEBOOK_KEY else table.names[:1]
    schema: dict[str, object] = {
        "fields": fields,
        "primaryKey": entry.key if entry else own_key,
    }
    if entry and (parent := entry.parent):
        key = TABLES[parent].key
        schema["foreignKeys"] = [{"fields": key, "reference": {"resource": parent, "fields": key}}]
    return {
        "name": name,
        "path": f"{name}.csv",
        "profile": "tabular-data-resource",
        "format": "csv",
        "encoding": "utf-8",
        "dialect": {"delimiter": ",", "doubleQuote": True, "skipInitialSpace": False},
        "schema": schema,
    }


def package_files(tables: Tables) -> Iterator[tuple[str, IO[bytes]]]:
    everything = tables.all()
    descriptor = {
        "name": f"drizzle-study-{tables.kind}",
        "title": f"{tables.studies[-1].settings.title}: {tables.kind} participants",
        "profile": "tabular-data-package",
        **({"created": cell_text(now())} if tables.is_dated else {}),
        "drizzle_study_format": 1,
        "resources": [_resource(name, table) for name, table in everything.items()],
    }
    yield "datapackage.json", io.BytesIO(json.dumps(descriptor, indent=2).encode())
    for name, table in everything.items():
        yield f"{name}.csv", to_csv(table)
    for version in tables.versions:
        document = msgspec.json.format(tables.document(version).encode())
        yield f"versions/{version.id}.json", io.BytesIO(document)


def to_zip(tables: Tables) -> Scratch:
    with zipfile.ZipFile(packed := Scratch(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in package_files(tables):
            with archive.open(name, "w", force_zip64=True) as member:  # It may pass 2 GB.
                shutil.copyfileobj(file, member)
    return packed.rewound()
