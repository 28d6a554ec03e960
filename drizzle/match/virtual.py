"""Plays a match against a simulated player in virtual time, over a delayed connection."""

from collections import deque

from drizzle import streaming
from drizzle.display.raster import as_grid
from drizzle.engine.player import Player
from drizzle.engine.world import FRAME_RATE
from drizzle.match import protocol
from drizzle.match.bot_client import BotClient
from drizzle.match.match import RunningMatch
from drizzle.match.wire import Wire
from drizzle.network.impairments.delay import Delay
from drizzle.network.impairments.path import DelayLine, ImpairedPath
from drizzle.network.measuring.planned import Counted, Planned

# A real connection and client add a little time. With it, no message arrives exactly on a tick.
_CLIENT_TIME_S = 0.001
_JUST_BEFORE_MS = 0.01


def play_virtually(match: RunningMatch, player: Player, delay: Delay) -> None:
    """Run the match until it is decided.

    A lost message is sent again a frame and a round trip later, as TCP does once the next frame has
    been acknowledged without it.
    """
    decoder, wire = streaming.find(match.spec.streaming).decoder(), Wire(match.spec.streaming)
    path, resend_s = ImpairedPath(delay), 1 / FRAME_RATE + delay.steady_ms / 1000
    path.start(0)
    match.telemetry.planned = Planned(delay, 1000 * _CLIENT_TIME_S)
    down, up = path.line("down"), path.line("up")

    def carry(line: DelayLine, at: float, size: int) -> float:
        line.passed(at, size, due := line.resent_due(at, size, resend_s))
        return due

    replies: deque[tuple[float, protocol.Input | protocol.Shown]] = deque()
    client = BotClient(player, match.spec.local)

    def act_until(until_ms: float, arrival: float | None = None) -> None:
        """Send what the client has held back. With `arrival`, it shares another message's packet."""
        while (due_ms := client.due_ms) <= until_ms:
            if sent := list(client.act(due_ms)):
                at = carry(up, due_ms / 1000, 0) if arrival is None else arrival
                replies.extend((at, each) for each in sent)

    last_arrival = 0.0  # Frames are counted ahead of time, so the counts run until then.
    while not match.decided:
        now = (match.tick + 1) / FRAME_RATE
        act_until(now * 1000)
        while replies and replies[0][0] <= now:
            arrival, reply = replies.popleft()
            match.receive(reply, arrival)
        for message in match.advance():
            if isinstance(message, protocol.Frame):
                size = wire.payload_bytes(message) if delay.has_link else 0
                # The player answers frames in order, so it can answer each one ahead of time.
                received = carry(down, now, size) + _CLIENT_TIME_S
                act_until(received * 1000 - _JUST_BEFORE_MS)
                last_arrival = arrival = carry(up, received, 0)
                if message.tick % 3 == 0:
                    match.measured((arrival - now) * 1000, arrival)
                client.take(message.tick, as_grid(decoder.decode(message.payload)), received * 1000)
                act_until(received * 1000, arrival)
    counted = Counted.of(path.counts(max(match.tick / FRAME_RATE, last_arrival)), delay)
    match.telemetry.counted = counted if delay.has_link else counted._replace(delivered_kbps=None)
