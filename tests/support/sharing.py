"""What a study's process makes once and keeps, and hundreds of tests would each make again."""

import contextlib
import functools
import shutil
import sqlite3

import pytest
import sqlalchemy as sa
from sqlalchemy.engine.default import DefaultDialect
from werkzeug.routing import Rule

from drizzle.games import GAMES
from drizzle.hosting.launcher import LocalLauncher
from drizzle.simulated import TaskJob
from study_app.storage.database import schema
from study_app.storage.folder import StudyFolder


@contextlib.contextmanager
def shared_by_all_tests():
    with pytest.MonkeyPatch.context() as patch, contextlib.closing(LocalLauncher()) as launcher:
        _share_compiled_sql(patch)
        _share_empty_tables(patch)
        _share_url_builders(patch)
        _share_workers(patch, launcher)
        yield


def made_once(fill):
    """For a fixture that takes `folder` and the open database, and only fills them.

    On SQLite, each test after the first gets a copy of what it stored.
    """
    made = []

    @functools.wraps(fill)
    def fixture(folder, **others):
        if folder.postgres_file.exists():
            fill(folder, **others)
        elif made:
            _copy_study(made[0], folder)
        else:
            fill(folder, **others)
            _copy_study(folder, kept := StudyFolder(folder.path.with_name("made once")))
            made.append(kept)

    return fixture


def _copy_study(source, target):
    in_use = shutil.ignore_patterns("run", *(each.name for each in source.sqlite_files))
    shutil.copytree(source, target, ignore=in_use, dirs_exist_ok=True)
    with (
        contextlib.closing(sqlite3.connect(source.sqlite_file)) as rows,
        contextlib.closing(sqlite3.connect(target.sqlite_file)) as copy,
    ):
        rows.backup(copy)


def _share_compiled_sql(patch):
    """A statement is cached under its engine's dialect, so those of one class must count as one."""
    patch.setattr(DefaultDialect, "__eq__", lambda one, other: type(one) is type(other))
    patch.setattr(DefaultDialect, "__hash__", lambda dialect: hash(type(dialect)))
    options = {"compiled_cache": sa.util.LRUCache(2000)}
    create_engine = functools.partial(sa.create_engine, execution_options=options)
    patch.setattr(sa, "create_engine", create_engine)


def _share_empty_tables(patch):
    """Our migrations make the same of every empty SQLite file, so only the first goes through them."""
    upgrade, statements = schema.upgrade, []

    def upgrade_or_copy(connection, migrations, folder=None, to="head"):
        is_usual = (connection.dialect.name, migrations, to) == (
            "sqlite",
            schema.MIGRATIONS,
            "head",
        )
        is_shared = is_usual and not sa.inspect(connection).get_table_names()
        driver = connection.connection.driver_connection
        if is_shared and statements:
            for statement in statements:
                driver.execute(statement)
            return
        upgrade(connection, migrations, folder, to)
        if is_shared:
            _begin, *dumped, _commit = driver.iterdump()
            statements.extend(dumped)

    patch.setattr(schema, "upgrade", upgrade_or_copy)


def _share_url_builders(patch):
    """Compiling them is nearly all the work of making an app."""
    compile_builder, builders = Rule._compile_builder, {}

    def builder(rule, append_unknown):
        key = rule.rule, repr(rule.defaults), append_unknown
        if key not in builders:
            builders[key] = compile_builder(rule, append_unknown)
        return builders[key]

    patch.setattr(Rule, "_compile_builder", builder)


def _share_workers(patch, shared):
    """Any other game than ours may keep state in its module, so it gets new processes."""
    play_virtually = LocalLauncher.play_virtually

    def play(launcher, jobs):
        are_ours = all(isinstance(job, TaskJob) or job.spec.match.game in GAMES for job in jobs)
        return play_virtually(shared if are_ours else launcher, jobs)

    patch.setattr(LocalLauncher, "play_virtually", play)
