import os
import sys
from types import SimpleNamespace

import pytest

from drizzle.files import sync_file


@pytest.mark.parametrize(("supported", "expected"), [(True, ["full"]), (False, ["full", "plain"])])
def test_on_macos_the_drive_empties_its_cache_if_it_can(monkeypatch, supported, expected):
    def fcntl(descriptor, command):
        calls.append(command)
        if not supported:
            raise OSError

    calls = []
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "fcntl", SimpleNamespace(fcntl=fcntl, F_FULLFSYNC="full"))
        patch.setattr(os, "fsync", lambda descriptor: calls.append("plain"))
        patch.setattr(sys, "platform", "darwin")
        sync_file(3)
    assert calls == expected
