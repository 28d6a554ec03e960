"""constraints.txt must install without a compiler on every Python and system that we name."""

import re

import pytest

from scripts import environment
from scripts.upkeep import lock


@pytest.mark.system
def test_the_lock_is_whole_and_has_wheels_everywhere():
    packages = lock.locked_packages()
    pins = re.findall(r"^(\S+)==(\S+)", lock.LOCK.read_text("utf-8"), re.MULTILINE)
    assert {(each["name"], each["version"]) for each in packages} == set(pins)
    assert lock.missing_wheels(packages) == set()

    for each in packages:  # With one pin for all, the check must fail.
        each.pop("marker", None)
    missing = lock.missing_wheels(packages)
    assert {("numpy", "3.15", "linux", "x86_64"), ("ray", "3.12", "darwin", "x86_64")} <= missing


@pytest.mark.parametrize(
    ("place", "words"),
    [
        (("3.16", "linux", "x86_64"), "Python 3.11 to 3.15, and this is 3.16"),
        (("3.12", "linux", "armv7l"), "this is linux on armv7l"),
        (("3.12", "darwin", "arm64"), "macOS 14 or later"),
    ],
)
def test_the_first_command_says_why_it_cannot_install(place, words):
    assert words in environment.why_not_installed(*place)
