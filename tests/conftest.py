import gc
import os
import shutil
import socket
import tempfile
import warnings
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings
from jinja2 import FileSystemBytecodeCache
from werkzeug.security import generate_password_hash

from study_app import create_app
from study_app.orchestrator.address import Address, publish
from study_app.orchestrator.keeper import orchestrator_lock
from study_app.storage.database import Database
from study_app.storage.folder import StudyFolder
from study_app.workflow import settings as study_settings
from study_app.workflow.experimenter import password as passwords
from tests.support.actors import Visitor
from tests.support.chromium import open_chromium
from tests.support.live import Served
from tests.support.sharing import shared_by_all_tests
from tests.support.transports import AppTransport

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_configure():
    gc.set_threshold(50_000)  # Most objects then die before a collection has to look at them.


def pytest_collection_modifyitems(items):
    """The slowest go first, so that no worker is left with a long one at the end."""
    ranks = {"system": 0, "end_to_end": 1}
    items.sort(key=lambda item: ranks.get(item.path.parent.name, 2))


def pytest_collection_finish():
    gc.freeze()  # Otherwise each full collection would scan every module that the tests import.


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"In CI a skip fails: {report.longrepr[2]}"
    return report


def pytest_generate_tests(metafunc):
    if (
        metafunc.definition.get_closest_marker("both_databases")
        and "folder" in metafunc.fixturenames
    ):
        choices = ["sqlite", pytest.param("postgres", marks=pytest.mark.system)]
        metafunc.parametrize("folder", choices, indirect=True)


@pytest.fixture(scope="session", autouse=True)
def sharing():
    with shared_by_all_tests():
        yield


@pytest.fixture(scope="session")
def postgres():
    from tests.support.postgres import Server, find_programs

    programs = find_programs() or pytest.skip("PostgreSQL is not installed")
    with tempfile.TemporaryDirectory() as home:
        server = Server(programs, Path(home))
        yield server
        server.crash()


@pytest.fixture
def folder(request, tmp_path, monkeypatch):
    """An empty study folder, with the kind of name that breaks careless code."""
    path = tmp_path / "my stüdy 100%"
    monkeypatch.setenv("DRIZZLE_INSTANCE", str(path))
    folder = StudyFolder.locate().create()
    if getattr(request, "param", None) == "postgres":
        server = request.getfixturevalue("postgres")
        template = server.migrated if "database" in request.fixturenames else "template0"
        name = server.give_database(folder, template=template)
        request.addfinalizer(lambda: server.drop(name))
    return folder


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    """Migrating takes far longer than copying, so it is done once."""
    template = StudyFolder(tmp_path_factory.mktemp("empty"))
    with Database(template) as database, database.write() as tx:
        # Someone alone would have matches and attempts of the same ids, which would hide a mix-up.
        tx.connection().exec_driver_sql("INSERT INTO sqlite_sequence VALUES ('matches', 1000)")
    return template.sqlite_file


def open_seeded(folder, empty_database):
    """A study draws its seed at random, and with it every order and game. A test's must not."""
    if not folder.has_data:
        shutil.copy(empty_database, folder.sqlite_file)
    database = Database(folder)
    with database.write() as tx:
        study_settings.put(tx, "seed", 1)
    return database


@pytest.fixture(scope="session")
def compiled_templates(tmp_path_factory):
    return FileSystemBytecodeCache(str(tmp_path_factory.mktemp("templates")))


@pytest.fixture(autouse=True)
def quick_password_hash(monkeypatch):
    """The real hash is slow on purpose. Served studies, in their own processes, still use it."""
    quick = partial(generate_password_hash, method="pbkdf2:sha256:1")
    monkeypatch.setattr(passwords, "generate_password_hash", quick)


@pytest.fixture
def database(folder, empty_database):
    with open_seeded(folder, empty_database) as database:
        yield database


@pytest.fixture
def app(folder, compiled_templates):
    """The test holds the orchestrator's lock, and plays the games itself in virtual time."""
    app = create_app()
    app.testing = True
    app.jinja_env.bytecode_cache = compiled_templates
    with orchestrator_lock(folder), socket.create_server(("127.0.0.1", 0)) as gateway:
        publish(folder, Address(*gateway.getsockname()))
        yield app
    app.extensions["study"].close()


@pytest.fixture
def visit(app, database):
    """Opens the study in a new browser."""
    return lambda: Visitor(AppTransport(app), database).opens("/")


@pytest.fixture
def person(visit):
    return visit()


@pytest.fixture
def serve(folder, empty_database):
    """Starts real `drizzle-study serve` processes. With `fresh`, they find no database."""
    started = []

    def serve(*options, fresh=False, **keywords):
        if not (fresh or folder.has_data):
            open_seeded(folder, empty_database).close()
        started.append(served := Served(folder, *options, **keywords))
        return served.wait_until_ready()

    yield serve
    for served in started:
        served.kill_everything()


@pytest.fixture(scope="module")
def chromium():
    with open_chromium() as browser:
        yield browser


@pytest.fixture
def page(chromium):
    """A tab of a browser that has no cookies yet. A script's error in it fails the test."""
    size = {"width": 1280, "height": 900}
    with chromium.new_context(viewport=size, ignore_https_errors=True) as context:
        context.set_default_timeout(60_000)
        problems = []
        context.on("weberror", lambda error: problems.append(error.error))
        context.on("console", lambda m: "Security Policy" in m.text and problems.append(m.text))
        yield context.new_page()
    assert not problems


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("Firefox is not on PATH")
    # Marionette's client imports a deprecated module, and drops sockets while it waits for Firefox.
    with warnings.catch_warnings(action="ignore"):
        from tests.support.firefox import Firefox

        browser = Firefox(program, tmp_path_factory.mktemp("firefox"))
        gc.collect()
    yield browser
    browser.close()


@pytest.fixture
def password(database):
    return passwords.make(database, replace=True)


@pytest.fixture
def experimenter(password, visit):
    return visit().logs_in(password)
