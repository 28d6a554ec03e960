"""How the real-time loop ends a game. It runs here on a virtual clock, with a scripted client."""

import threading

import msgspec
import pytest

from drizzle.errors import ProtocolError
from drizzle.hosting import Lateness
from drizzle.hosting.server import loop
from drizzle.hosting.server.spec import ServerSpec
from drizzle.match import RECORDING_FILE, RESULT_FILE, STARTED_FILE, MatchSpec, Result, protocol
from drizzle.match.match import RunningMatch
from drizzle.network import Delay


class Client:
    """Stands in for the `Link` and the clock. It reports each frame and answers an echo with it."""

    bytes_sent = 0

    def __init__(self, at_tick, change):
        """When the frame of this tick comes, `change` is called with the client."""
        self._at_tick, self._change, self._now, self._inbox = at_tick, change, 0.0, []
        self.closed, self.stop, self.fault = threading.Event(), threading.Event(), None
        self.news, self.oversleep_s = [], 0
        self.rtt_ms, self.draws, self.told_the_end = 100, True, False

    def perf_counter(self):
        return self._now

    time = perf_counter

    def sleep(self, seconds):
        self._now += seconds + self.oversleep_s * (seconds > 0.001)

    def says(self, message):
        self._inbox.append((self._now, message))

    def send(self, *messages):
        for message in messages:
            self.take(message)

    def take(self, message):
        self.told_the_end |= isinstance(message, protocol.End)
        if isinstance(message, protocol.Frame):
            if message.tick == self._at_tick:
                self._change(self)
            self.says(protocol.Echo(0))
            if self.draws:
                self.says(protocol.Shown(message.tick))

    def received(self):
        messages, self._inbox = self._inbox, []
        return messages

    def round_trip_ms(self, echo, arrived):
        return self.rtt_ms

    def close(self):
        self.closed.set()


def sets(**attributes):
    return lambda client: vars(client).update(attributes)


def stalls_the_server(client):
    client.sleep(5)
    client.draws = False  # No frame reached it meanwhile.


@pytest.fixture
def play(monkeypatch):
    def play(at_tick, change):
        client, files = Client(at_tick, change), {}
        told = client.news
        monkeypatch.setattr(loop, "time", client)
        match = RunningMatch(MatchSpec(limit_ticks=90, countdown_ticks=10))
        spec = ServerSpec(match=match.spec, delay=Delay(100))
        loop.Loop(
            spec, match, client, files.__setitem__, loop.Control(told.append, client.stop)
        ).run()
        result = msgspec.json.decode(files[RESULT_FILE], type=Result)
        assert (STARTED_FILE in files) == (RECORDING_FILE in files) == result.started
        assert result.rules_version == match.game.rules_version
        assert client.closed.is_set()
        return result, client

    return play


def test_an_undisturbed_game_completes_and_the_client_is_told(play):
    result, client = play(None, None)
    assert (result.status, result.reason, result.ticks) == ("completed", "time_limit", 90)
    assert client.told_the_end


@pytest.mark.parametrize(
    ("change", "status", "reason"),
    [
        (sets(draws=False), "interrupted", "silence"),  # It still answers echoes.
        (lambda client: client.says(protocol.Leave("hidden")), "interrupted", "hidden"),
        (lambda client: client.says(protocol.Leave("closed")), "interrupted", "closed"),
        (lambda client: client.closed.set(), "interrupted", "disconnected"),
        (lambda client: client.stop.set(), "interrupted", "server_stopped"),
        (stalls_the_server, "interrupted", "server_stalled"),
        (sets(fault=ProtocolError("Nonsense.")), "failed", "protocol_error"),
        (sets(rtt_ms=1), "failed", "latency_lost"),
        (lambda client: 1 / 0, "failed", "server_error"),
    ],
)
def test_each_way_of_stopping_mid_game_is_stored_with_its_reason(play, change, status, reason):
    result, client = play(5, change)
    assert (result.status, result.reason, result.started) == (status, reason, True)
    assert not client.told_the_end


@pytest.mark.parametrize(
    ("rtt_ms", "detail"), [(1, "the delay is missing"), (200, "too slow"), (None, "No echo")]
)
def test_a_wrong_delay_fails_the_attempt_before_tick_zero(play, rtt_ms, detail):
    result, _ = play(-10, sets(rtt_ms=rtt_ms))
    assert (result.status, result.reason, result.started) == ("failed", "latency_check", False)
    assert detail in result.detail


def test_leaving_after_the_last_frame_does_not_undo_the_result(play):
    result, _ = play(90, lambda client: client.closed.set())
    assert (result.status, result.ticks) == ("completed", 90)


def test_a_busy_machine_makes_ticks_late_but_a_slow_game_does_not(play, monkeypatch):
    def reports(client):
        return {each.p95_ms for each in client.news if isinstance(each, Lateness)}

    assert reports(play(-10, sets(oversleep_s=0.02))[1]) == {20}

    def slows_the_game(client):
        advance = RunningMatch.advance
        monkeypatch.setattr(
            RunningMatch, "advance", lambda match: client.sleep(0.1) or advance(match)
        )

    assert reports(play(-10, slows_the_game)[1]) == {0}
