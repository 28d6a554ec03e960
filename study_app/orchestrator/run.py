"""One match, from the launch of its server to the end of its last process."""

import math
import shutil
import time
from collections.abc import Callable

import msgspec

from drizzle import DrizzleError
from drizzle.clients import PingsShown
from drizzle.files import tail_of
from drizzle.hosting import (
    Connected,
    Decided,
    DelayedPorts,
    DelayPorts,
    Ended,
    GetTraffic,
    Lateness,
    Launcher,
    Listening,
    NodeLost,
    Release,
    Server,
    Starting,
)
from drizzle.match import LOG_FILE, RESULT_FILE, STARTED_FILE, Ending, Reason, read_result
from drizzle.network import LOOPBACK, Counted, GatewayProcess, PathState, resolve_backend
from drizzle.processes import Child, Failure, Message, Request
from study_app.design.kinds.kind import GameProcess
from study_app.design.statuses import AttemptStatus
from study_app.storage.database import Database
from study_app.workflow.playing import attempts, matches, shown_ping
from study_app.workflow.playing.launch import Launch

_START_TIMEOUT_S = 30
_LATENESS_KEPT_S = 5
_OVERTIME_S = 120  # A server counts as hung this long after twice its time limit.


class Run:
    """The processes of one match: what its kind of game starts, and any window."""

    def __init__(
        self,
        database: Database,
        gateway: GatewayProcess,
        launcher: Launcher,
        launch: Launch,
        wake: Callable[[], None],
    ) -> None:
        """`wake` is called, on another thread, when a runner or a window has news."""
        self._wake = wake
        self._late_ms = self._late_until = 0.0
        self.starting = True
        self.match_id, self.follows = launch.match_id, launch.follows
        self.held = launch.follows is not None  # until the game before it has been completed
        self.ended_at: float | None = None  # as in `Decided`
        self._database, self._gateway, self._launch = database, gateway, launch
        self.recorded = self._connected = False
        self._fault: tuple[Reason, str] | None = None  # the first reason to stop, and its detail
        self._window: GameProcess | None = None
        self._pings_shown = 0  # by the window
        self._is_remote = False  # whether the server is on another machine
        self._unhandled: Message | None = None
        self._backend: str | None = None  # It is set once the delayed path is open.
        self._deadline = time.monotonic() + _START_TIMEOUT_S
        launch.folder.mkdir(parents=True, exist_ok=True)
        for stale in (RESULT_FILE, STARTED_FILE):
            (launch.folder / stale).unlink(missing_ok=True)
        self._log = launch.folder / LOG_FILE
        self._server = launch.kind.start(launch.spec, launcher, self._log, wake)

    @property
    def late_ms(self) -> float:
        """As its server last said. A game that has hung says nothing, and holds nobody up."""
        return self._late_ms if time.monotonic() < self._late_until else 0

    def poll(self) -> bool:
        """Move the match along, without waiting. Returns False once its processes have ended.

        If the database or the disk refuses a write, this raises, and the next call handles the same
        message again.
        """
        alive = self._server.alive
        while message := self._unhandled or self._server.poll():
            self._unhandled = message
            self._handle(message)
            self._unhandled = None
        while self._window and (news := self._window.poll()):
            if isinstance(news, PingsShown):
                self._pings_shown = news.count
            elif isinstance(news, Failure) and not (self._launch.folder / RESULT_FILE).exists():
                self.abort(Reason.CLIENT_ERROR, news.error)
        if self._window and not self._window.alive and not self._connected:
            self.abort(Reason.CLIENT_ERROR, f"The game's window did not open. See {self._log}.")
        if time.monotonic() > self._deadline:
            self.abort(Reason.SERVER_ERROR, "The game's server hung.")
            self._server.stop(0)
        if not alive:
            self.finish()
        return alive

    def release(self, last_ended_at: float | None) -> None:
        """Let a chained game begin, at its usual gap after the end of the game before it."""
        assert isinstance(self._server, Server)  # Nothing else is ever held.
        self._server.release(Release(last_ended_at))
        self.held = False
        if not self.starting:
            self._set_deadline()

    def abort(self, reason: Reason, detail: str = "") -> None:
        """Ask the processes to exit. A completed game whose result is stored still counts."""
        self._fault = self._fault or (reason, detail)
        self._server.dismiss()
        if self._window:
            self._window.dismiss()

    def finish(self) -> None:
        """Stop the processes, record the result and close the delayed path."""
        self._server.stop(0.5)
        if self._window:
            self._window.stop(0.5)
        self._launch.kind.clean_up(self._launch.ticket)
        self.record()
        self._gateway.close(self._launch.ticket)
        if attempts.withdrawn(self._database, self._launch.id):
            shutil.rmtree(self._launch.folder, ignore_errors=True)

    def _handle(self, message: Message) -> None:
        match message:
            case Listening() | DelayPorts():
                if self.starting:
                    self._open_path(message)
                if self._backend:
                    self._admit_client(self._backend)
            case GetTraffic():
                self._reply(message, self._traffic())
            case Connected():
                if self.starting:  # A game that has no network asks for no path.
                    self._note_start()
                self._connected = True
                matches.move(
                    self._database, self.match_id, AttemptStatus.READY, AttemptStatus.PLAYING
                )
            case Starting():
                self._start_path(message)
            case Lateness(p95_ms):
                self._late_ms, self._late_until = p95_ms, time.monotonic() + _LATENESS_KEPT_S
            case Decided(ended_at):
                self.ended_at = ended_at
            case Ended():
                self.record()
            case NodeLost(detail):
                self.abort(Reason.NODE_LOST, detail)

    def _reply(self, request: Request, reply: Message) -> None:
        assert isinstance(self._server, Child)  # Only our own child can make a request.
        self._server.reply(request, reply)

    def _traffic(self) -> PathState:
        state = self._gateway.state(self._launch.ticket)
        return state if self._gateway.alive else PathState(fault="The gateway has stopped.")

    def _note_start(self) -> None:
        self.starting = False
        self._set_deadline()

    def _set_deadline(self) -> None:
        """A game that is held needs none, because the game before it has one."""
        game = self._launch.treatment.game
        allowed_s = 2 * (game.lead_seconds + game.session_seconds) + _OVERTIME_S
        self._deadline = math.inf if self.held else time.monotonic() + allowed_s

    def _open_path(self, message: Listening | DelayPorts) -> None:
        launch = self._launch
        self._note_start()
        try:
            backend = resolve_backend(launch.treatment.network.backend)
            delay = launch.delay
            if isinstance(message, Listening):
                self._is_remote = message.host != LOOPBACK
                self._gateway.open(launch.ticket, message.port, delay, backend, message.host)
            else:
                udp = launch.treatment.game.is_udp
                doors = self._gateway.proxy(launch.ticket, message.ports, udp, delay, backend)
                self._reply(message, DelayedPorts(doors))
            self._backend = backend
        except DrizzleError as error:
            self.abort(Reason.LATENCY_ERROR, str(error))

    def _start_path(self, news: Starting) -> None:
        try:
            skew_s = time.time() - news.said_at if self._is_remote else 0
            self._gateway.start(self._launch.ticket, news.at + skew_s)
        except DrizzleError as error:
            if self._gateway.alive:  # Otherwise `record` gives that as the cause.
                self.abort(Reason.LATENCY_ERROR, str(error))

    def _admit_client(self, backend: str) -> None:
        launch = self._launch
        matches.move(
            self._database, self.match_id, AttemptStatus.STARTING, AttemptStatus.READY, backend
        )
        url = self._gateway.local_url(launch.ticket)
        self._window = launch.kind.open_client(
            launch.spec, url, self._log, self._wake, launch.pings
        )

    def record(self) -> None:
        """Store the result. If the game did not complete, a cause that we know replaces its own."""
        if self.recorded:
            return
        result = read_result(self._launch.folder)
        said = tail_of(self._log, 4000) if self.starting and self._log.exists() else b""
        if said and not self._fault:  # A host that was killed says nothing, and is no game's error.
            self._fault = Reason.SERVER_ERROR, said.decode(errors="replace")
        if not self._fault and (cause := self._gateway.state(self._launch.ticket).fault):
            self._fault = Reason.LATENCY_LOST, cause
        if not self._fault and not self._gateway.alive:
            # To the server, the player seemed to leave.
            self._fault = Reason.GATEWAY_STOPPED, ""
        if self._fault and result.status is not Ending.COMPLETED:
            reason, detail = self._fault
            result = msgspec.structs.replace(
                result, status=reason.ending, reason=reason, detail=detail
            )
        counts = self._gateway.counts(self._launch.ticket)
        counted = Counted.of(counts, self._launch.delay)._asdict()
        measured = msgspec.structs.replace(result.measurements, **counted)
        result = msgspec.structs.replace(result, measurements=measured)
        if self._pings_shown:
            shown_ping.note_shown(self._database, self._launch.id, self._pings_shown)
        attempts.record(self._database, self._launch.id, result)
        self.recorded = True
