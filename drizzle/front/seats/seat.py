"""One seat, from its opening to the news of its end. Only the reactor's reading thread uses it.

    opened -> the line comes -> checked -> begun -> over -> drained -> closed

The page says when the game has begun. The page or the orchestrator says when it is over. A fault
closes the seat from any of these.
"""

import contextlib
import socket
import time
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import h11

from drizzle.front.messages import OpenSeat, SeatEnded
from drizzle.front.policy import Policy
from drizzle.front.seats.forwarding import Forwarding
from drizzle.front.seats.headers import Purpose, header, refusal
from drizzle.front.seats.limits import MB, MOST_BODY_BYTES, MOST_CONNECTIONS
from drizzle.front.seats.line import SILENCE_S, Line
from drizzle.front.seats.traffic import Traffic
from drizzle.match.result import Reason
from drizzle.match.telemetry import Measurements, of_echoes
from drizzle.network.impairments.delay import Delay
from drizzle.network.impairments.path import ImpairedPath
from drizzle.network.measuring.checks import latency_fault
from drizzle.network.measuring.planned import Counted, Planned
from drizzle.network.transport.relay import Connection, Reactor
from drizzle.network.transport.sockets import Endpoint

_PING_S = 0.097  # out of step with a game's own ticks
_BEAT_S = 1  # A line that waits for its game is pinged only so often.
_LAST_WORDS_S = 0.1  # for the far end to read the last messages, and act on them


class _Played(NamedTuple):
    began: float
    seconds: float
    quiet_s: float  # at its end
    counted: Counted
    fault: str | None  # why its traffic did not pass the delay


class Seat:
    def __init__(
        self,
        reactor: Reactor,
        spec: OpenSeat,
        server: Endpoint,
        workers: Executor,
        report: Callable[[Callable[[], SeatEnded]], None],
    ) -> None:
        """`report` is given the work of making the news, which is too slow for this thread."""
        self._reactor, self._spec, self._server = reactor, spec, server
        self._workers, self._report = workers, report
        self._traffic = Traffic(spec, partial(self.stop, Reason.PROTOCOL_ERROR))
        self._line: Line | None = None
        self._is_checked = self.closed = False
        self._beat_at = 0.0
        self._played: _Played | None = None  # once the game is over
        reactor.call_later(spec.patience_s, self._miss_line)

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

    def end_match(self) -> None:
        """The server has ended as it should."""
        if self._traffic.began is None:
            self.stop(Reason.COMMAND_CRASHED, "The server ended before the game had begun.")
        else:
            self._drain("server_exit")

    def stop(self, reason: Reason, detail: str = "") -> None:
        self._finish("disconnected" if reason is Reason.DISCONNECTED else "failed", reason, detail)

    def close(self, last_word: str = "failed") -> None:
        """Cut everything, and send no news."""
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
        if int(header(request, b"content-length") or 0) > MOST_BODY_BYTES:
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
        if self.closed or self._played is not None:
            return
        now = time.perf_counter()
        if self._line.is_silent(now):
            self.stop(Reason.DISCONNECTED, f"The browser did not answer for {SILENCE_S} s.")
            return
        beats = now >= self._beat_at
        if beats:
            self._beat_at = now + _BEAT_S
            self._line.say("beat")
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
            self._line.say(f"checked {self._traffic.server_name}")

    def _hear(self, word: str) -> None:
        traffic = self._traffic
        if word == "begin" and not self._is_checked:
            self.stop(Reason.LATENCY_CHECK, "The game began before its delay had been checked.")
        elif word == "begin" and traffic.began is None:
            traffic.began = time.perf_counter()
            traffic.path.start(traffic.began)
        elif word == "end" and traffic.began is None:
            self._finish("ended", Reason.CLOSED)
        elif word == "end":
            self._drain("ended")

    def _drain(self, last_word: str) -> None:
        """Let the last messages arrive, in a time that is the same in every condition.

        A spike or a queue may hold some for longer than that, so those are then hurried.
        """
        if self._played is not None:
            return
        fault = self._end_play().fault
        finish = partial(self._finish, last_word, Reason.NO_TRAFFIC if fault else None, fault or "")
        wait_s = self._spec.longest_ms / 1000
        self._reactor.call_later(wait_s, self._hurry)
        self._reactor.call_later(wait_s + _LAST_WORDS_S, finish)

    def _end_play(self) -> _Played:
        """What is sent from now on, such as a score, was no part of play."""
        traffic, ended = self._traffic, time.perf_counter()
        assert traffic.began is not None
        traffic.forget_closed()
        self._played = _Played(
            traffic.began,
            ended - traffic.began,
            ended - max(traffic.activity.answered_at, traffic.began),
            Counted.of(traffic.path.counts(ended), self._spec.delay),
            traffic.activity.fault(traffic.began, ended),
        )
        return self._played

    def _hurry(self) -> None:
        self._traffic.is_hurried = True
        for connection in self._traffic.connections:
            connection.hurry()

    def _finish(self, last_word: str, stopped: Reason | None, detail: str = "") -> None:
        if self.closed:
            return
        self.close(last_word)
        news = partial(SeatEnded, ticket=self._spec.ticket, stopped=stopped, detail=detail)
        if self._traffic.began is None:
            self._report(partial(news, started=False))
        else:
            played = self._played or self._end_play()
            self._report(lambda: news(started=True, measurements=self._measure(played)))

    def _measure(self, played: _Played) -> Measurements:
        assert self._line
        spec, path = self._spec, self._traffic.path
        everything = self._line.echoes(played.began)
        echoes = [each for each in everything if each.sent_s >= 0] or everything[-1:]
        return Measurements(
            **of_echoes(echoes, Planned(spec.delay, spec.own_rtt_ms), played.seconds),
            **played.counted._asdict(),
            rtt_method="ping",
            delayed_bytes_up=path.count("up").passed_bytes,
            delayed_bytes_down=path.count("down").passed_bytes,
            quiet_end_s=round(played.quiet_s, 1),
        )


def refuse(reactor: Reactor, client: socket.socket, status: int, text: str) -> None:
    with contextlib.suppress(OSError):
        client.send(refusal(status, text))
    reactor.discard(client)
