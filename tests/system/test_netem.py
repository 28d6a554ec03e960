"""The netem back end on real packets. One guest runs every check in `netem_checks`."""

import json
import sys

import pytest

from drizzle.errors import LatencyError
from drizzle.network.backends.netem import Netem
from tests.support import guest
from tests.system.netem_checks import CHECKS, REPORT


@pytest.fixture(scope="module")
def console(tmp_path_factory):
    if reason := guest.lacking():
        pytest.skip(reason)
    return guest.run("tests.system.netem_checks", tmp_path_factory.mktemp("guest"), timeout_s=1000)


@pytest.mark.system
@pytest.mark.parametrize("name", CHECKS)
def test_in_a_guest(name, console, capsys):
    _, found, rest = console.partition(f"{REPORT} {name} ")
    assert found, console
    report = json.loads(rest.splitlines()[0])
    if report["failure"]:
        pytest.fail(report["failure"], pytrace=False)
    if report["figures"]:
        with capsys.disabled():
            print("", *report["figures"], sep="\n")


def test_another_platform_is_named(monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(LatencyError, match="Linux only"):
        patch.setattr(sys, "platform", "darwin")
        Netem()
