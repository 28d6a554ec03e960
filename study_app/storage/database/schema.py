"""Runs the Alembic migrations. Alembic is slow to load, so an up-to-date database does without it."""

from pathlib import Path

import sqlalchemy as sa

from study_app.errors import StudyError

_PACKAGE = Path(__file__).parents[2]
_IN_WHEEL = _PACKAGE / "_migrations"
MIGRATIONS = _IN_WHEEL if _IN_WHEEL.exists() else _PACKAGE.parent / "migrations"


def revision(connection: sa.Connection) -> str | None:
    """The database's revision, or None if it is empty."""
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    found: str | None = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
    return found


def revisions(migrations: Path) -> list[str]:
    """The oldest first. Each migration's file begins with its number."""
    return sorted(path.name.partition("_")[0] for path in migrations.glob("versions/[0-9]*.py"))


def is_behind(current: str | None, migrations: Path, name: str) -> bool:
    known = revisions(migrations)
    if current not in (None, *known):
        raise StudyError(f"{name} was written by a newer Drizzle Study. Upgrade this one.")
    return current != known[-1]


def upgrade(
    connection: sa.Connection, migrations: Path, folder: Path | None = None, to: str = "head"
) -> None:
    """A migration may read the recordings in the study's `folder`, and never changes them."""
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(migrations).replace("%", "%%"))
    config.attributes.update(connection=connection, folder=folder)
    command.upgrade(config, to)
