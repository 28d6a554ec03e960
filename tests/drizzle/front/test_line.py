import socket
import time

import h11
import pytest

from drizzle.front.seats.line import SILENCE_S, Line
from drizzle.network.impairments.delay import Delay
from drizzle.network.impairments.path import ImpairedPath
from drizzle.network.transport.relay import Reactor
from tests.support.seats import UPGRADE

HEADERS = UPGRADE | {"Host": "front", "Sec-WebSocket-Key": "A" * 22 + "=="}


@pytest.mark.parametrize("spike_s", [0, 600])
def test_silence_is_counted_from_when_a_ping_has_left_our_own_delay(spike_s):
    delay = Delay(spike_ms=1000 * spike_s, spike_length_ms=9_999_999, spike_every_s=10_000)
    path, reactor = ImpairedPath(delay), Reactor()
    path.start(time.perf_counter() - 1)  # inside the spike
    ours, theirs = socket.socketpair()
    with ours, theirs:
        line = Line(reactor, ours, path, print, print)
        before = time.perf_counter()
        assert line.accept(h11.Request(method="GET", target="/", headers=[*HEADERS.items()]))
        line.ping()
        assert not line.is_silent(before + spike_s + SILENCE_S)
        assert line.is_silent(time.perf_counter() + spike_s + SILENCE_S)
        reactor.stop()
