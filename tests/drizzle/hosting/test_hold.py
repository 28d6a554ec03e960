"""A chained game's wait for its turn. The real loop runs on a virtual clock, over a delayed link."""

import threading

import msgspec
import pytest

from drizzle.hosting import Decided, Release, ServerSpec, chained_hold, pacing
from drizzle.hosting.server import loop
from drizzle.match import MatchSpec, Reason, protocol
from drizzle.match.match import RunningMatch
from drizzle.network import Delay

LAST_ENDED_AT = 20.0


class Surroundings:
    """The clock, the link, the client and the parent. The client asks to connect at `connects_at`."""

    fault, bytes_sent = None, 0

    def __init__(self, rtt_ms, connects_at, released_at):
        self.closed, self.released_at = threading.Event(), released_at
        self.stop, self.tell = threading.Event(), self.take
        self.one_way_s = rtt_ms / 2000
        self.now = self.next_echo = connects_at + self.one_way_s
        self.drawn, self.sounds, self.news, self.replies = {}, [], [], []

    def time(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds

    perf_counter = time

    @property
    def release(self):
        return Release(LAST_ENDED_AT) if self.now >= self.released_at else None

    def send(self, *messages):
        for message in messages:
            self.take(message)

    def take(self, message):
        if isinstance(message, protocol.Frame):
            self.drawn[message.tick] = self.now + self.one_way_s
            self.replies.append((self.now + 2 * self.one_way_s, protocol.Shown(message.tick)))
        elif isinstance(message, protocol.Asset):
            self.sounds.append(message.name)
        elif isinstance(message, Decided):
            self.news.append(message)

    def received(self):
        while self.next_echo + 2 * self.one_way_s <= self.now:
            yield self.next_echo + 2 * self.one_way_s, protocol.Echo(0)
            self.next_echo += 0.1
        while self.replies and self.replies[0][0] <= self.now:
            yield self.replies.pop(0)

    def round_trip_ms(self, echo, arrived):
        return 2000 * self.one_way_s

    def close(self):
        self.closed.set()


@pytest.fixture
def play(monkeypatch):
    def play(latency_ms, longest_ms=800, *, connects_at=0, really_ms=None, closed=False, **more):
        # The news of the last game's end comes latest if that game had the longest round trip.
        released_at = LAST_ENDED_AT + longest_ms / 2000 + 0.2
        around = Surroundings(
            latency_ms if really_ms is None else really_ms, connects_at, released_at
        )
        if closed:
            around.close()
        monkeypatch.setattr(loop, "time", around)
        delay, hold = Delay(latency_ms), msgspec.structs.replace(chained_hold(longest_ms), **more)
        match = RunningMatch(MatchSpec(limit_ticks=3, countdown_ticks=hold.countdown_ticks))
        lead_in_s = pacing(delay, longest_ms).lead_in_s
        spec = ServerSpec(match=match.spec, delay=delay, hold=hold, lead_in_s=lead_in_s)
        return loop.Loop(spec, match, around, lambda *_: None, around).run(), around

    return play


@pytest.mark.parametrize("longest_ms", [0, 400, 3000])
def test_the_gap_is_within_its_limit_and_the_same_in_every_condition(play, longest_ms):
    for latency_ms in {0, longest_ms // 4, longest_ms}:
        result, client = play(latency_ms, longest_ms)
        gap_ms = (client.drawn[0] - LAST_ENDED_AT) * 1000
        assert gap_ms == pytest.approx(900 + longest_ms)
        assert result.measurements.gap_ms == pytest.approx(gap_ms)
        assert [each.ended_at for each in client.news] == pytest.approx([client.drawn[3]])


def test_a_game_that_is_late_is_as_late_in_every_condition_and_says_so(play):
    gaps = [play(ms, connects_at=25)[0].measurements.gap_ms for ms in (0, 100, 800)]
    assert gaps[0] > 5000
    assert gaps == pytest.approx([gaps[0]] * 3)


def test_the_latency_is_checked_before_the_first_tick(play):
    result, client = play(400, really_ms=2)
    assert (result.reason, result.started, max(client.drawn)) == (Reason.LATENCY_CHECK, False, -1)


def test_a_held_game_ends_unseen_when_its_client_leaves(play):
    result, client = play(400, closed=True)
    assert (result.reason, result.started, client.drawn) == (Reason.DISCONNECTED, False, {})


def test_sounds_are_sent_only_to_a_client_that_lacks_them(play):
    assert play(0)[1].sounds
    assert not play(0, client_has_sounds=True)[1].sounds
