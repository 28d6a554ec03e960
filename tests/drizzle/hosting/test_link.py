"""What a server's end of a real connection refuses."""

import math
import queue
import socket

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from drizzle.hosting.server import link
from drizzle.hosting.server.listener import Listener
from drizzle.match import protocol
from drizzle.network import LOOPBACK, listen
from drizzle.network.transport.relay import Reactor

BLUR = protocol.encode(protocol.Blur())


@pytest.fixture
def door():
    """The port of a listener with a ticket, and the queue of its links."""
    reactor, links = Reactor(), queue.SimpleQueue()
    yield Listener(reactor, listen(LOOPBACK, 0), "ticket", links.put, deflate=False).port, links
    reactor.stop()


def dial(port, ticket="ticket", **options):
    return connect(f"ws://{LOOPBACK}:{port}/play/{ticket}", proxy=None, **options)


@pytest.mark.parametrize(
    ("messages", "within_s", "taken", "is_fault"),
    [
        ([BLUR] * 4, math.inf, 4, False),
        ([BLUR] * 5, math.inf, 4, True),
        ([BLUR] * 9, 0, 9, False),
        ([b"\x00{"], math.inf, 0, True),
        (["text"], math.inf, 0, True),
        ([[BLUR[:3], BLUR[3:]]], math.inf, 1, False),  # in two pieces
    ],
)
def test_nonsense_and_floods_are_faults(door, monkeypatch, messages, within_s, taken, is_fault):
    monkeypatch.setattr(link, "_MOST_MESSAGES", 5)
    monkeypatch.setattr(link, "_WITHIN_S", within_s)
    with dial(door[0]) as client:
        accepted = door[1].get(timeout=60)
        for message in messages:
            client.send(message)
    assert accepted.closed.wait(60)
    assert (len(list(accepted.received())), bool(accepted.fault)) == (taken, is_fault)


def test_only_one_client_with_the_ticket_is_admitted_whatever_others_send(door):
    with socket.create_connection((LOOPBACK, door[0]), 60) as stranger:
        stranger.sendall(b"\xff nonsense\r\n\r\n")
        assert b" 101 " not in stranger.recv(1000)
    with pytest.raises(InvalidStatus, match="403"), dial(door[0], "wrong"):
        pass
    with dial(door[0]), pytest.raises(InvalidStatus, match="409"), dial(door[0]):
        pass
    assert door[1].qsize() == 1


def test_a_client_that_does_not_read_holds_nobody_up_and_later_gets_everything(door):
    frames = [protocol.Frame(tick, 0, bytes([tick]) * 2**19) for tick in range(40)]
    with dial(door[0], max_queue=1, close_timeout=0) as client:
        accepted = door[1].get(timeout=60)
        accepted.send(*frames)  # It is more than the sockets hold, and yet this returns.
        got = []
        while len(got) < len(frames):
            message = protocol.decode_from_server(client.recv(60))
            got += [message] if isinstance(message, protocol.Frame) else []
    assert got == frames
