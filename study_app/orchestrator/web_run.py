"""One match of a web game with a server: the researcher's program, and the seat that leads to it.

Whichever of the two ends first, the other is then ended. What both say is *our part* of the result,
which `browser_attempts` joins with the page's log.
"""

import shutil
import time
from collections.abc import Callable

from msgspec import structs

from drizzle import DrizzleError
from drizzle.browser_games import SYMPTOMS
from drizzle.front import EndSeat, FrontProcess, SeatEnded
from drizzle.hosting import Launcher, Listening, NodeLost, ProgramEnded, with_metrics
from drizzle.match import LOG_FILE, Reason, Result
from drizzle.processes import Message
from study_app.design.statuses import AttemptStatus
from study_app.storage.database import Database
from study_app.workflow.playing import attempts, browser_attempts, matches
from study_app.workflow.playing.launch import Launch

_OVERTIME_S = (
    1800  # The page and the seat have shorter limits of their own, for loading and silence.
)


class WebRun:
    late_ms = 0.0  # We cannot see a researcher's ticks.
    ended_at = None  # Its page keeps the gap to the next game.

    def __init__(
        self,
        database: Database,
        front: FrontProcess,
        launcher: Launcher,
        launch: Launch,
        wake: Callable[[], None],
    ) -> None:
        self.match_id, self.follows, self.ticket = launch.match_id, launch.follows, launch.ticket
        self.starting, self.recorded = True, False
        self._database, self._front, self._launch = database, front, launch
        self.held, self._deadline = True, 0.0
        self._is_seated = False  # from when the seat is opened until it has ended
        self._seat: SeatEnded | None = None
        self._program: ProgramEnded | None = None
        self._fault: tuple[Reason, str] | None = None  # the first reason to stop, and its detail
        self._unhandled: Message | None = None
        if launch.follows is None:
            self.release(None)
        launch.folder.mkdir(parents=True, exist_ok=True)
        browser_attempts.forget_our_part(launch.folder)
        log = launch.folder / LOG_FILE
        self._server = launch.kind.start(launch.spec, launcher, log, wake)

    def release(self, last_ended_at: float | None) -> None:
        allowed_s = 2 * self._launch.treatment.game.session_seconds + _OVERTIME_S
        self.held, self._deadline = False, time.monotonic() + allowed_s

    def hear(self, news: SeatEnded) -> None:
        self._seat, self._is_seated = news, False
        if news.stopped:
            self._fault = self._fault or (news.stopped, news.detail)
        self._server.dismiss()

    def poll(self) -> bool:
        """As for `Run`."""
        alive = self._server.alive
        while message := self._unhandled or self._server.poll():
            self._unhandled = message
            self._handle(message)
            self._unhandled = None
        if not (alive or self._program):
            self.abort(Reason.SERVER_STOPPED)
        if not self.held and time.monotonic() > self._deadline:
            self.abort(Reason.SERVER_HUNG, "The game went on long after its time limit.")
        if not self._front.alive and self._is_seated:
            self._is_seated = False
            self.abort(Reason.GATEWAY_STOPPED)
        if alive or self._is_seated:
            return True
        self.finish()
        return False

    def abort(self, reason: Reason, detail: str = "") -> None:
        """A game that its seat has seen to the end still counts, if its server ends as it should."""
        if not (self._fault or self._seat):
            self._fault = reason, detail
            self._end_seat(reason, detail)
        self._server.dismiss()

    def finish(self) -> None:
        self._server.stop(0.5)
        if self._program is None:
            self._launch.kind.clean_up(self.ticket)
        self.record()
        self._front.close(self.ticket)
        if attempts.withdrawn(self._database, self._launch.id):
            shutil.rmtree(self._launch.folder, ignore_errors=True)

    def record(self) -> None:
        if not self.recorded:
            browser_attempts.take_our_part(self._database, self._launch.id, self._our_part())
            self.recorded = True

    def _handle(self, message: Message) -> None:
        match message:
            case Listening() if self._fault is None:
                self._open_seat(message)
            case NodeLost(detail):
                self.abort(Reason.NODE_LOST, detail)
            case ProgramEnded(stopped, detail):
                self._program = message
                if stopped:
                    self._fault = self._blamed(stopped, detail)
                self._end_seat(stopped, detail)

    def _blamed(self, stopped: Reason, detail: str) -> tuple[Reason, str]:
        """What the seat saw may only have followed from the server's crash."""
        is_explained = self._fault and self._fault[0] not in SYMPTOMS
        return self._fault if self._fault and is_explained else (stopped, detail)

    def _open_seat(self, server: Listening) -> None:
        if self.starting:
            self.starting = False
            seat = structs.replace(self._launch.spec.seat, host=server.host, port=server.port)
            try:
                self._front.open_seat(seat)
            except DrizzleError as error:
                reason = Reason.LATENCY_ERROR if self._front.alive else Reason.GATEWAY_STOPPED
                self.abort(reason, str(error))
                return
            self._is_seated = True
        backend = self._launch.treatment.network.backend
        matches.move(
            self._database, self.match_id, AttemptStatus.STARTING, AttemptStatus.READY, backend
        )

    def _end_seat(self, stopped: Reason | None, detail: str) -> None:
        if self._is_seated:
            self._front.end_seat(EndSeat(self.ticket, stopped, detail))

    def _our_part(self) -> Result:
        seat = self._seat or SeatEnded(ticket=self.ticket, started=False)
        if self._program is None:  # Its results may be missing.
            return seat.as_result(self._fault or (Reason.SERVER_STOPPED, ""))
        return with_metrics(seat.as_result(self._fault), self._program.metrics)
