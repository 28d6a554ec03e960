"""What the front is told at its start and of each seat that has a server, and the news that it sends back."""

from drizzle.match.result import Ending, Reason, Result
from drizzle.match.telemetry import Measurements
from drizzle.network.impairments.delay import Delay
from drizzle.processes import Message, Request


class OpenFront(Message, frozen=True):
    """The first message, before the gateway's own."""

    tickets: str  # the folder of those that are admitted


class OpenSeat(Request, frozen=True, kw_only=True):
    """Lead this ticket's traffic to a server. The delay is in place by the reply, which is `Done`."""

    ticket: str
    # The seats that name one match go through their stages together. Without it, a seat is alone.
    match: str = ""
    seat: int = 1  # from 1
    players: int = 1  # how many seats of this match will be opened
    host: str
    port: int
    delay: Delay
    datagrams: bool  # whether a whole WebSocket message may be dropped
    tolerance_ms: float  # of the check before play
    total_ms: float = 0  # what the round trip must come to, if the condition is a total
    own_rtt_ms: float = 0  # the browser's, with nothing added
    patience_s: float = 30  # how long the page has to open its line
    # These are the same in every condition, so that none gives its condition away.
    longest_ms: float  # the round trip that the slowest condition adds
    checking_s: float  # how long the check before play takes


class EndSeat(Request, frozen=True):
    """Tell the seat's page that the match is over. A `SeatEnded` follows, unless one has been sent."""

    ticket: str
    stopped: Reason | None = None  # None if the server ended the match as it should
    detail: str = ""


class SeatEnded(Message, frozen=True, kw_only=True):
    """The seat is closed, and its last messages have left the delay. This is sent once."""

    ticket: str
    started: bool  # whether its clock had started
    stopped: Reason | None = None  # why the game cannot count, if it cannot
    detail: str = ""
    measurements: Measurements = Measurements()  # of the network alone

    def as_result(self, fault: tuple[Reason, str] | None) -> Result:
        """`fault` is the reason to stop that counts, with its detail. It may be the server's."""
        reason, detail = fault or (None, "")
        return Result(
            status=reason.ending if reason else Ending.COMPLETED,
            reason=reason or "",
            detail=detail,
            started=self.started,
            measurements=self.measurements,
        )
