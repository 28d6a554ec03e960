"""One seat, from its opening to the news of its end. Only the reactor's reading thread uses it.

    opened -> the line comes -> checked -> begun -> over -> drained -> closed

The game begins when the pages of all the match's seats have loaded it (together.py). The page or the
orchestrator says when it is over. A fault closes the seat from any of these, and the others with it.
"""

import contextlib
import socket
import time
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial

import h11

from drizzle.front.messages import OpenSeat, SeatEnded
from drizzle.front.policy import Policy
from drizzle.front.seats.forwarding import Forwarding
from drizzle.front.seats.headers import Purpose, header, purpose_of, refusal
from drizzle.front.seats.limits import MB, MOST_BODY_BYTES, MOST_CONNECTIONS
from drizzle.front.seats.line import SILENCE_S, Line
from drizzle.front.seats.played import Played
from drizzle.front.seats.together import Together
from drizzle.front.seats.traffic import Traffic
from drizzle.match.result import Reason
from drizzle.network.impairments.delay import Delay
from drizzle.network.impairments.path import ImpairedPath
from drizzle.network.measuring.checks import latency_fault
from drizzle.network.transport.relay import Connection, Reactor
from drizzle.network.transport.sockets import Endpoint

_PING_S = 0.097  # out of step with a game's own ticks
_BEAT_S = 1  # A line that waits for its game is pinged only so often.
_LAST_WORDS_S = 0.1  # for the far end to read the last messages, and act on them
_SKEW_S = 0.4  # by which the seats of a match may end apart, besides their latency
_LOADING_S = (
    660  # once another seat waits. This is past the page's own limit, in shim/start/rule.js.
)
_LAST_WORDS = {Reason.DISCONNECTED: "disconnected", Reason.OTHER_SEAT: "other_seat"}


class Seat:
    def __init__(
        self,
        reactor: Reactor,
        spec: OpenSeat,
        together: Together,
        server: Endpoint,
        workers: Executor,
        report: Callable[[Callable[[], SeatEnded]], None],
    ) -> None:
        """`report` is given the work of making the news, which is too slow for this thread."""
        self._reactor, self._spec, self._server = reactor, spec, server
        self._together, self._workers, self._report = together, workers, report
        self._traffic = Traffic(spec, partial(self.stop, Reason.PROTOCOL_ERROR))
        self._line: Line | None = None
        self._is_checked = self._is_waiting = self.closed = False
        self._beat_at = 0.0
        self._played: Played | None = None  # once the game is over
        reactor.call_later(spec.patience_s, self._miss_line)

    @property
    def is_over(self) -> bool:
        return self.closed or self._played is not None

    def take(
        self, client: socket.socket, request: h11.Request, rest: bytes, policy: Policy
    ) -> None:
        traffic = self._traffic
        refused = self._refusal(request)
        if refused:
            traffic.activity.refused(request.target, refused[1])
            refuse(self._reactor, client, refused[0], f"This was refused: {refused[1]}.")
            return
        forwarding = Forwarding(traffic, request, policy, self._workers)
        # A thin link shrinks a connection's buffer, which must not slow what the game loads.
        streams = (
            forwarding.purpose is Purpose.SOCKET
            or header(request, b"accept") == b"text/event-stream"
        )
        in_play = forwarding.purpose is Purpose.REQUEST and traffic.began is not None
        path = traffic.path if streams or in_play else ImpairedPath(Delay())
        sent = forwarding.head + rest
        try:
            connection = Connection(
                self._reactor, client, self._server, path, sent, forwarding.passages
            )
        except OSError as error:  # This process may open no more sockets.
            refuse(self._reactor, client, 503, f"The study cannot reach the server: {error}.")
            return
        traffic.connections.append(connection)
        if forwarding.purpose is Purpose.REQUEST:
            traffic.activity.asked(connection, time.perf_counter())

    def take_line(self, client: socket.socket, request: h11.Request) -> None:
        if self._line:
            refuse(self._reactor, client, 403, "This seat's line has been taken.")
            return
        line = Line(self._reactor, client, self._traffic.path, self._hear, self._lose_line)
        if line.accept(request):
            self._line = line
            self._reactor.call_later(self._spec.checking_s, self._check)
            self._tick()

    def say(self, word: str) -> None:
        if self._line:
            self._line.say(word)

    def start(self, now: float) -> None:
        self._traffic.began = now
        self._traffic.path.start(now)

    def end_match(self) -> None:
        """The server has ended as it should."""
        if self._traffic.began is None:
            self.stop(Reason.COMMAND_CRASHED, "The server ended before the game had begun.")
        else:
            self._drain("server_exit")

    def stop(self, reason: Reason, detail: str = "") -> None:
        self._finish(_LAST_WORDS.get(reason, "failed"), reason, detail)

    def drop(self) -> None:
        """Cut everything, and send no news."""
        was_over = self.is_over
        self._close("failed")
        if not was_over:
            self._together.fail(Reason.CLOSED)

    def _close(self, last_word: str) -> None:
        if self.closed:
            return
        self.closed = True
        for connection in self._traffic.connections:
            connection.close()
        if self._line:
            self._line.say(last_word)
            self._line.close()

    def _refusal(self, request: h11.Request) -> tuple[int, str] | None:
        if header(request, b"transfer-encoding"):
            return 411, "a request must give the length of its body"
        body_bytes = int(header(request, b"content-length") or 0)
        if body_bytes and purpose_of(request) is Purpose.SOCKET:
            return 400, "a WebSocket's request has no body"  # A server may take it for the next.
        if body_bytes > MOST_BODY_BYTES:
            return 413, f"a request's body may have {MOST_BODY_BYTES // MB} MB at most"
        self._traffic.forget_closed()
        if len(self._traffic.connections) >= MOST_CONNECTIONS:
            return 503, f"a game may have {MOST_CONNECTIONS} connections at most"
        return None

    def _miss_line(self) -> None:
        if not self._line:
            self.stop(Reason.NO_CLIENT)

    def _lose_line(self) -> None:
        if self._played is None:
            self.stop(Reason.DISCONNECTED)

    def _tick(self) -> None:
        assert self._line
        if self.is_over:
            return
        now = time.perf_counter()
        if self._line.is_silent(now):
            self.stop(Reason.DISCONNECTED, f"The browser did not answer for {SILENCE_S} s.")
            return
        beats = now >= self._beat_at
        if beats:
            self._beat_at = now + _BEAT_S
            self._line.say("wait" if self._together.waits(self, now) else "beat")
        if beats or not self._is_checked or self._traffic.began is not None:
            self._line.ping()
        self._reactor.call_later(_PING_S, self._tick)

    def _check(self) -> None:
        assert self._line
        if self.closed:
            return
        spec = self._spec
        round_trips = [each.rtt_ms for each in self._line.echoes(0)]
        fault = latency_fault(round_trips, spec.delay, spec.tolerance_ms, spec.total_ms)
        if fault:
            self.stop(Reason.LATENCY_CHECK, fault)
        else:
            self._is_checked = True
            self._together.check(self)

    def _hear(self, word: str) -> None:
        together, now = self._together, time.perf_counter()
        if self.is_over:
            return
        match word:
            case "loaded" if not together.is_checked:
                self.stop(Reason.LATENCY_CHECK, "The game began before its delay had been checked.")
            case "loaded":
                together.load(self, now)
                self._wait_for_others()
            case "unloaded":
                together.unload(self)
            case "settled":
                together.settle(self)
            case "idle":
                together.idle(self, now)
                self._wait_for_others()
            case "end" if self._traffic.began is None and together.has_loaded(self):
                self.stop(Reason.GAME_ERROR, "The game ended before all its seats had loaded it.")
            case "end" | "stop" if self._traffic.began is None:
                self._finish("ended", Reason.CLOSED)
            case "stop" if self._spec.players > 1:  # Its log will say why. The others hear at once.
                self._finish("ended", Reason.CLOSED)
            case "end" | "stop":
                self._drain("ended", lingers=self._spec.players > 1)

    def _wait_for_others(self) -> None:
        if not self._is_waiting and self._traffic.began is None:
            self._is_waiting = True
            self._reactor.call_later(_LOADING_S, self._together.give_up_loading)

    def _drain(self, last_word: str, *, lingers: bool = False) -> None:
        """Let the last messages arrive, in a time that is the same in every condition.

        A spike or a queue may hold some for longer than that, so those are then hurried. A page that
        `lingers` keeps its game connected until then. So the server sees nobody leave while another
        seat plays its last moments, and does not see the seat with the least latency leave first.
        """
        if self.is_over:
            return
        self._played = Played.until(time.perf_counter(), self._traffic)
        fault = self._played.fault
        finish = partial(self._finish, last_word, Reason.NO_TRAFFIC if fault else None, fault or "")
        wait_s = self._spec.longest_ms / 1000 + lingers * _SKEW_S
        self._reactor.call_later(wait_s, self._hurry)
        if lingers:
            self._reactor.call_later(wait_s, partial(self.say, "leave"))
            wait_s += self._spec.own_rtt_ms / 1000 + _LAST_WORDS_S
        self._reactor.call_later(wait_s + _LAST_WORDS_S, finish)

    def _hurry(self) -> None:
        self._traffic.is_hurried = True
        for connection in self._traffic.connections:
            connection.hurry()

    def _finish(self, last_word: str, stopped: Reason | None, detail: str = "") -> None:
        if self.closed:
            return
        self._close(last_word)
        if stopped:
            self._together.fail(stopped, detail)
        traffic, line = self._traffic, self._line
        news = partial(SeatEnded, ticket=self._spec.ticket, stopped=stopped, detail=detail)
        if traffic.began is None or line is None:
            self._report(partial(news, started=False))
        else:
            played = self._played or Played.until(time.perf_counter(), traffic)
            self._report(lambda: news(started=True, measurements=played.measure(traffic, line)))


def refuse(reactor: Reactor, client: socket.socket, status: int, text: str) -> None:
    with contextlib.suppress(OSError):
        client.send(refusal(status, text))
    reactor.discard(client)
