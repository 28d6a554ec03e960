import contextlib
import ctypes
import os
import subprocess
import sys

import pytest

CLONE_NEWNET = 0x40000000


@contextlib.contextmanager
def own_network():
    """Moves this thread, and all that it starts, to a new network that has only loopback."""
    if sys.platform != "linux" or os.geteuid() != 0:
        pytest.skip("A network namespace needs root on Linux")
    libc = ctypes.CDLL(None, use_errno=True)
    home = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
    assert libc.unshare(CLONE_NEWNET) == 0
    try:
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        yield
    finally:
        assert libc.setns(home, CLONE_NEWNET) == 0
        os.close(home)
