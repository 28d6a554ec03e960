"""An export that cannot be finished says why in one line, and leaves nothing behind."""

import errno
import gc
import sys
import tempfile
import zipfile
from unittest.mock import Mock

import pytest

from study_app.results import tables
from study_app.results.formats import package_format
from tests.support.studies import run, write_study


@pytest.fixture
def place(folder, visit, tmp_path, monkeypatch):
    """For the export, and for temporary files."""
    write_study(folder)
    visit().gets_ready()
    (place := tmp_path / "place").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(place))
    return place


@pytest.mark.parametrize("during", ["a sheet", "the packing"])
def test_ctrl_c_in_a_workbooks_export(place, monkeypatch, during):
    def interrupted(*_):
        raise KeyboardInterrupt

    if during == "a sheet":
        monkeypatch.setattr(tables.Tables, "_changes", lambda _: map(interrupted, [1]))
    else:
        monkeypatch.setattr(zipfile.ZipFile, "write", interrupted)
    monkeypatch.setattr(sys, "unraisablehook", tracebacks := Mock())
    result = run("export-results", "--output", place / "a.xlsx")
    said = result.stderr.strip()
    del result
    gc.collect()
    assert (said, tracebacks.call_count, list(place.iterdir())) == ("Aborted!", 0, [])


@pytest.mark.skipif(sys.platform == "win32", reason="It has no limit on a file's size")
def test_a_sheet_whose_last_bytes_cannot_be_written_makes_no_workbook(place):
    import resource

    run("export-results", "--output", path := place / "a.xlsx")
    with zipfile.ZipFile(path) as book:
        largest = max(each.file_size for each in book.infolist())
    path.unlink()
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (largest - 5, usual[1]))
    try:
        result = run("export-results", "--output", path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert (f"Cannot write {path}" in result.stderr, list(place.iterdir())) == (True, [])


def test_a_package_in_a_folder_is_not_half_replaced(place, visit, monkeypatch):
    def files():
        return {each: each.read_bytes() for each in place.rglob("*") if each.is_file()}

    command = "export-results", "--format", "package", "--output", place / "a"
    run(*command)
    before, write = files(), package_format.to_csv
    visit().gets_ready()

    def until_full(table):
        if "event" in table.names:
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(table)

    monkeypatch.setattr(package_format, "to_csv", until_full)
    assert "No space left on device. An export also needs room in" in run(*command).stderr
    assert files() == before
