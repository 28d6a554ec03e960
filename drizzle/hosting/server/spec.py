"""The settings of a game's server, and the waits that hide a game's latency from its player."""

import math
from typing import NamedTuple

import msgspec

from drizzle import streaming
from drizzle.engine.world import FRAME_RATE
from drizzle.match.spec import MatchSpec
from drizzle.network.backends.registry import delays_packets
from drizzle.network.impairments.delay import Delay
from drizzle.network.transport.sockets import LOOPBACK

_HANDOVER_S = 0.4  # for storing one game's result, and telling the next game's server
_CHAINED_COUNTDOWN_TICKS = FRAME_RATE // 2


class Hold(msgspec.Struct, frozen=True, kw_only=True):
    """How a chained game waits, with its client connected, for the game before it to end."""

    least_s: float  # after the lead-in, so that the latency check has its echoes by tick 0
    gap_s: float  # from the last tick of the game before to tick 0, as the player sees them
    countdown_ticks: int
    client_has_sounds: bool = False  # from the game before


class ServerSpec(msgspec.Struct, frozen=True, kw_only=True):
    match: MatchSpec
    host: str = LOOPBACK  # to listen on
    ticket: str | None = None  # None admits any client
    folder: str | None = None  # for the result and the recording
    delay: Delay | None = None  # what the server checks the connection for; None skips the check
    tolerance_ms: float = 50  # how much slower than the delay the round trip may be
    total_ms: float = 0  # what the round trip must come to, if the condition is a total
    own_rtt_ms: float = 0  # the client's, with nothing added
    # Every streaming mode of the study is loaded, so that none starts sooner.
    modes: list[str] = []
    lead_in_s: float = 0  # from the handshake to the first frame
    hold: Hold | None = None

    @property
    def load(self) -> int:
        return streaming.heaviest_load([self.match.streaming, *self.modes])


class Pacing(NamedTuple):
    lead_in_s: float  # see `ServerSpec`
    settle_ticks: int  # see `MatchSpec`
    shortest_countdown_ticks: int  # long enough for the latency check to get a few echoes


def pacing(
    delay: Delay,
    longest_rtt_ms: float,
    backend: str = "relay",
    own_rtt_ms: float = 0,
    longest_pause_ms: float = 0,
) -> Pacing:
    """Waits that make a game start and end as it would in the study's slowest condition.

    Otherwise a player could tell the condition from how soon the first frame comes. The WebSocket
    handshake and the first frame take one round trip between them. So in a study whose longest
    round trip is 400 ms, a game at 100 ms waits 300 ms longer before its first frame.

    If the back end delays packets, TCP's own handshake takes a second round trip, and TCP's slow
    start uses up three more during the countdown.

    `longest_pause_ms` is how late any condition's local impairments may show the game's end.
    """
    packets = delays_packets(backend)

    def ticks(round_trips: int) -> int:
        return math.ceil((round_trips * longest_rtt_ms + own_rtt_ms + 200) * FRAME_RATE / 1000)

    return Pacing(
        lead_in_s=(2 if packets else 1) * max(longest_rtt_ms - delay.steady_ms, 0) / 1000 + 0.1,
        settle_ticks=max(ticks(1) + math.ceil(longest_pause_ms * FRAME_RATE / 1000), FRAME_RATE),
        shortest_countdown_ticks=ticks(4 if packets else 1) + FRAME_RATE // 3,
    )


def chained_hold(longest_rtt_ms: float, backend: str = "relay", own_rtt_ms: float = 0) -> Hold:
    """The waits of a chained game. They do not depend on its condition, or on that of the last game.

    The gap holds one round trip: half for the news that the player saw the last game end, and half
    for this game's first frame. If the back end delays packets, the countdown cannot be shortened,
    because only frames take TCP through its slow start.
    """
    usual = pacing(Delay(), longest_rtt_ms, backend, own_rtt_ms).shortest_countdown_ticks
    countdown = usual if delays_packets(backend) else _CHAINED_COUNTDOWN_TICKS
    return Hold(
        least_s=max(usual - countdown, 0) / FRAME_RATE,
        gap_s=longest_rtt_ms / 1000 + _HANDOVER_S + countdown / FRAME_RATE,
        countdown_ticks=countdown,
    )
