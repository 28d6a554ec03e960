"""A Frictionless data package: every table as CSV, and each version of the study in full."""

import io
import json
import zipfile

import msgspec

from study_app.results.columns import Table
from study_app.results.csv_format import cell_text, to_csv
from study_app.results.tables import TABLES, Tables
from study_app.storage.models import now

_CODEBOOK_KEY = ["table", "column"]


def _resource(name: str, table: Table) -> dict[str, object]:
    fields = [{"name": c.name, "type": c.type, "description": c.description} for c in table.columns]
    entry = TABLES.get(name)
    schema: dict[str, object] = {
        "fields": fields,
        "primaryKey": entry.key if entry else _CODEBOOK_KEY,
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


def package_files(tables: Tables) -> dict[str, bytes]:
    everything = tables.all()
    descriptor = {
        "name": f"drizzle-study-{tables.kind}",
        "title": f"{tables.studies[-1].settings.title}: {tables.kind} participants",
        "profile": "tabular-data-package",
        **({"created": cell_text(now())} if tables.is_dated else {}),
        "drizzle_study_format": 1,
        "resources": [_resource(name, table) for name, table in everything.items()],
    }
    return {
        "datapackage.json": json.dumps(descriptor, indent=2).encode(),
        **{f"{name}.csv": to_csv(table, as_file=True) for name, table in everything.items()},
        **{
            f"versions/{version.id}.json": msgspec.json.format(tables.document(version).encode())
            for version in tables.versions
        },
    }


def to_zip(tables: Tables) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in package_files(tables).items():
            archive.writestr(name, data)
    return buffer.getvalue()
