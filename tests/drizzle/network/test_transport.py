"""The relays on real sockets, and the scheduler under a system's late timers."""

import contextlib
import queue
import socket
import threading
import time
from types import SimpleNamespace

import pytest

from drizzle.network import Delay, DeliveryTrace, listen, open_backend
from drizzle.network.gateway.gateway import Gateway
from drizzle.network.gateway.proxy import Proxy
from drizzle.network.impairments.path import ImpairedPath
from drizzle.network.transport import scheduler, timers
from drizzle.network.transport.relay import Reactor
from drizzle.network.transport.sockets import LOOPBACK, Endpoint
from tests.support.echoes import dial
from tests.support.waiting import eventually


@pytest.fixture
def stack():
    with contextlib.ExitStack() as stack:
        yield stack


def bound(stack, udp=False):
    sock = stack.enter_context(listen(LOOPBACK, 0, udp=udp))
    sock.settimeout(30)
    return sock


def proxied(stack, server, delay, packets=False):
    """Returns the door's address. With `packets`, the traffic takes a packet back end's extra hop."""
    reactor, door = Reactor(), bound(stack, server.type == socket.SOCK_DGRAM)
    stack.callback(reactor.stop)
    backend = open_backend("relay")
    backend.delays_packets = packets
    stack.callback(
        Proxy(reactor, backend, door, Endpoint.local(server.getsockname()[1]), delay).close
    )
    return door.getsockname()


@pytest.mark.parametrize(
    "delay",
    [Delay(bandwidth_kbps=1200), Delay(trace=DeliveryTrace.of([10]))],
    ids=["even", "traced"],
)
def test_a_link_keeps_to_its_rate_and_a_flood_cannot_fill_its_queue(stack, delay, monkeypatch):
    waits, queue_s = [], ImpairedPath.queue_s
    monkeypatch.setattr(
        ImpairedPath, "queue_s", lambda *given: waits.append(queue_s(*given)) or waits[-1]
    )
    server = bound(stack)
    player = stack.enter_context(dial(proxied(stack, server, delay)[1]))
    sender = stack.enter_context(server.accept()[0])
    sender.setblocking(False)
    data, began = bytes(range(250)) * 2000, time.perf_counter()
    assert sender.send(data) > 15_000
    got = b""
    while len(got) < 15_000:
        got += player.recv(65536)
        assert len(got) <= 150_000 * (time.perf_counter() - began)
    assert data.startswith(got)
    assert max(waits) < (1.03 if delay.trace else 0.27)


def test_a_reply_from_another_port_arrives_and_each_port_can_then_be_reached(stack):
    first, second, player = (bound(stack, udp=True) for _ in range(3))
    door = proxied(stack, first, Delay(20))
    player.sendto(b"join", door)
    seen_as = first.recvfrom(9)[1]
    second.sendto(b"welcome", seen_as)
    reply, side_door = player.recvfrom(9)
    assert reply == b"welcome"
    for target, end in ((side_door, second), (door, first)):
        began = time.perf_counter()
        player.sendto(b"move", target)
        assert end.recvfrom(9) == (b"move", seen_as)
        end.sendto(b"moved", seen_as)
        assert player.recvfrom(9) == (b"moved", target)
        assert time.perf_counter() - began >= 0.02


def test_behind_a_packet_back_end_traffic_follows_the_port_that_answered(stack):
    first, second, player = (bound(stack, udp=True) for _ in range(3))
    door = proxied(stack, first, Delay(), packets=True)
    player.sendto(b"join", door)
    second.sendto(b"welcome", first.recvfrom(9)[1])
    assert player.recvfrom(9) == (b"welcome", door)
    player.sendto(b"move", door)
    assert second.recv(9) == b"move"


def test_what_a_trace_still_holds_when_a_game_ends_reaches_the_player(stack):
    server, gateway = bound(stack), Gateway(door := listen(LOOPBACK, 0))
    stack.callback(gateway.stop)
    path = ImpairedPath(Delay(trace=DeliveryTrace.of([100, 200, 9000])))
    gateway.open("t", Endpoint.local(server.getsockname()[1]), path)
    player = stack.enter_context(dial(door.getsockname()[1]))
    player.sendall(b"GET /play/t HTTP/1.1\r\n")
    with server.accept()[0] as game:
        game.recv(99)
        game.sendall(b"end")
    gateway.close("t")
    assert player.recv(9) == b"end"


def test_on_macos_the_scheduler_is_on_time_although_waits_are_stretched(monkeypatch):
    """In virtual time, with the most that the kernel allows an ordinary program's timers."""
    clock, classes, ran_at = SimpleNamespace(now=0.0), [], []

    def stretched(seconds):
        clock.now += seconds + min(seconds / 2, 0.02)

    def perf_counter():
        clock.now += 1e-6
        return clock.now

    class Alarm:
        def __init__(self):
            self.lock = threading.Lock()
            self.locked, self.release = self.lock.locked, self.lock.release

        def acquire(self, timeout):
            return self.lock.acquire() if timeout > 60 else stretched(timeout)

    library = SimpleNamespace(pthread_set_qos_class_self_np=lambda *given: classes.append(given))
    monkeypatch.setattr(timers, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(timers, "ctypes", SimpleNamespace(CDLL=lambda name: library))
    monkeypatch.setattr(
        scheduler, "time", SimpleNamespace(perf_counter=perf_counter, sleep=stretched)
    )
    locks = iter([threading.Lock(), Alarm()])
    parts = SimpleNamespace(Lock=lambda: next(locks), Thread=threading.Thread)
    monkeypatch.setattr(scheduler, "threading", parts)
    running = scheduler.Scheduler()
    running.at(0.1, lambda: ran_at.append(clock.now))
    eventually(lambda: ran_at)
    running.stop()
    assert 0.1 <= ran_at[0] < 0.1005
    assert classes == [(0x21, 0)]


def test_the_scheduler_never_sleeps_through_a_deadline_that_is_microseconds_away():
    running, done = scheduler.Scheduler(spins=False), queue.Queue()
    try:
        for number in range(5000):
            running.at(time.perf_counter() + number % 200 * 1e-6, lambda: done.put(None))
            running.at(time.perf_counter() + number % 7 * 1e-6, lambda: done.put(None))
            done.get(timeout=30)
            done.get(timeout=30)
    finally:
        running.stop()
    assert done.empty()
