import shutil

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from study_app.errors import StudyError
from study_app.storage.database import MIGRATIONS, Database, schema
from study_app.storage.models import Base, StudySetting
from tests.support.studies import exported, write_study

pytestmark = pytest.mark.both_databases

NEXT = """
import sqlalchemy as sa
from alembic import op
revision, down_revision = "9999", {head!r}
def upgrade():
    rebuilt = op.get_bind().dialect.name == "sqlite"
    with op.batch_alter_table("participants", recreate="always" if rebuilt else "auto") as table:
        table.add_column(sa.Column("extra", sa.Integer))
    {then}
"""


def with_next_migration(tmp_path, then=""):
    migrations = shutil.copytree(MIGRATIONS, tmp_path / "migrations")
    head = ScriptDirectory(str(migrations)).get_current_head()
    (migrations / "versions" / "9999_next.py").write_text(
        NEXT.format(head=head, then=then), "utf-8"
    )
    return migrations


def test_the_migrations_make_the_models_tables(database):
    with database.read() as tx:
        assert compare_metadata(MigrationContext.configure(tx.connection()), Base.metadata) == []
        durability = "PRAGMA synchronous" if tx.bind.name == "sqlite" else "SHOW synchronous_commit"
        assert tx.scalar(sa.text(durability)) in (2, "on")


def test_a_migration_keeps_child_rows_and_leaves_a_backup(folder, person, tmp_path, monkeypatch):
    write_study(folder)
    person.gets_ready().finishes()
    before = exported()
    with Database(folder, with_next_migration(tmp_path)) as migrated, migrated.read() as tx:
        assert tx.scalar(sa.text("SELECT count(*) FROM answers")) == 7
    with pytest.raises(StudyError, match="written by a newer"):
        Database(folder)
    [backup] = folder.backups.iterdir()
    shutil.copy(backup, tmp_path / folder.sqlite_file.name)
    monkeypatch.setenv("DRIZZLE_INSTANCE", str(tmp_path))
    assert exported() == before


def test_a_migration_that_fails_changes_nothing(folder, database, tmp_path):
    cause = "does not exist" if folder.postgres_file.exists() else "no such table"
    with pytest.raises(StudyError, match=cause):
        Database(folder, with_next_migration(tmp_path, 'op.execute("DROP TABLE nothing_")'))
    with database.read() as tx:
        assert compare_metadata(MigrationContext.configure(tx.connection()), Base.metadata) == []


def test_a_file_that_is_no_database_is_named_and_kept(folder):
    folder.sqlite_file.write_bytes(b"my notes" * 99)
    with pytest.raises(StudyError, match="not a database"):
        Database(folder)
    assert folder.sqlite_file.read_bytes() == b"my notes" * 99


def test_an_empty_database_never_takes_over_another_studys_recordings(folder):
    folder.attempt("P001", 1, 1).mkdir(parents=True)
    with pytest.raises(StudyError, match="would overwrite"):
        Database(folder)


def test_a_read_sees_one_moment(database):
    with database.read() as tx:
        before = tx.scalar(sa.text("SELECT count(*) FROM settings"))
        with database.write() as other:
            other.add(StudySetting(name="later\0", value="\0"))
        assert tx.scalar(sa.text("SELECT count(*) FROM settings")) == before


def test_the_migrations_files_are_named_by_their_revisions_and_in_their_order():
    scripts = ScriptDirectory(MIGRATIONS).walk_revisions()
    assert [each.revision for each in scripts][::-1] == schema.revisions(MIGRATIONS)
