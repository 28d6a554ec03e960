"""The orchestrator's loop. Only the holder of the study's lock may make one."""

import logging
import threading
import time

import msgspec
import sqlalchemy as sa

from drizzle import DrizzleError
from drizzle.front import FrontProcess
from drizzle.hosting import local_places, open_launcher, run_what_is_owed
from drizzle.match import Ending, Reason, Result, read_result
from study_app.design.statuses import AttemptStatus
from study_app.orchestrator.address import Address, last_address, publish
from study_app.orchestrator.handover import Handovers, places_taken
from study_app.orchestrator.headroom import Headroom, note_headroom
from study_app.orchestrator.keeper import Placement
from study_app.orchestrator.machine import require_disk_room
from study_app.orchestrator.manual_run import ManualRun
from study_app.orchestrator.run import Run
from study_app.orchestrator.web_run import WebRun
from study_app.storage.database import Database, cause
from study_app.workflow.playing import attempts, browser_attempts, matches, waiting
from study_app.workflow.playing.launch import Launch

_QUIET_S = 1  # It looks this often when nothing wakes it, for deadlines and for edited settings.
_PAUSE_S, _SWEEP_S = 0.01, 60
_LAUNCHED = AttemptStatus.STARTING, AttemptStatus.READY, AttemptStatus.PLAYING

_log = logging.getLogger(__name__)


class Orchestrator:
    def __init__(self, database: Database, placement: Placement) -> None:
        """If no port is given, the gateway takes its last one when that is free, so that open pages
        still work."""
        self._database = database
        self._runs: list[Run | WebRun | ManualRun] = []
        self._handovers = Handovers(database)
        self._unrecorded: list[dict[int, Result]] = []  # of matches that could not start
        self._complaint: str | None = None
        self._sweep_at = 0.0
        self._noted: Headroom | None = None
        self._woken = threading.Event()
        self.wake = self._woken.set
        self._recover()
        self._launcher = open_launcher(placement.cluster, self.wake)
        host, port = placement.host, placement.port
        last = last_address(database.folder)
        try:
            self._gateway = self._start_gateway(
                host, port if port is not None else last.port if last else 0
            )
        except DrizzleError:
            if port is not None:
                raise
            self._gateway = self._start_gateway(host, 0)
        self._clear_rules()
        self._publish(host)

    def run(self, stop: threading.Event) -> None:
        try:
            while not stop.wait(_PAUSE_S):
                self._woken.clear()
                try:
                    self._poll()
                    self._complaint = None
                    if not stop.is_set():
                        self._woken.wait(_QUIET_S)
                except (sa.exc.OperationalError, OSError, DrizzleError) as error:
                    # A full disk, say. Results wait in their folders, and the next poll tries again.
                    self._complain(error)
                    stop.wait(0.2)
        finally:
            note_headroom(self._database.folder, None)
            for run in self._runs:
                run.abort(Reason.SERVER_STOPPED)
            for run in self._runs:
                run.finish()
            self._gateway.stop()
            self._launcher.close()

    def _start_gateway(self, host: str, port: int) -> FrontProcess:
        return FrontProcess(self._database.folder.tickets, host, port, self.wake)

    def _complain(self, error: Exception) -> None:
        complaint = cause(error) if isinstance(error, sa.exc.DBAPIError) else str(error)
        if complaint != self._complaint:
            _log.error("The orchestrator is held up, and keeps trying: %s", complaint)
        self._complaint = complaint

    def _recover(self) -> None:
        run_what_is_owed(self._database.folder.rig)
        left: dict[int, list[Launch]] = {}
        for launch in attempts.with_status(self._database, *_LAUNCHED):
            left.setdefault(launch.match_id, []).append(launch)
        for match_id, seats in left.items():
            launch = seats[0]
            launch.kind.clean_up(launch.ticket)
            if launch.kind.in_frame:
                if launch.kind.networked:
                    browser_attempts.recover(self._database, match_id, len(seats))
                continue
            result = read_result(launch.folder)
            if result.status is Ending.INTERRUPTED:
                # Whatever its server saw, the cause was our crash.
                result = msgspec.structs.replace(result, reason=Reason.SERVER_STOPPED)
            attempts.record(self._database, launch.id, result)

    def _publish(self, host: str) -> None:
        self.address = Address(host, self._gateway.port, time.time())
        publish(self._database.folder, self.address)

    def _clear_rules(self) -> None:
        """Remove the delay rules that a crash left. This goes by the back ends that attempts used,
        because the study file may have changed since."""
        for backend in attempts.backends_used(self._database):
            self._gateway.clear(backend)

    def _poll(self) -> None:
        if not self._gateway.alive:
            for run in self._runs:
                run.abort(Reason.GATEWAY_STOPPED)
            self._gateway.stop()
            self._gateway = self._start_gateway(self.address.host, self.address.port)
            self._clear_rules()
            self._publish(self.address.host)
        while self._unrecorded:
            attempts.record_seats(self._database, self._unrecorded[0])
            del self._unrecorded[0]
        if time.monotonic() > self._sweep_at:
            browser_attempts.end_overdue(self._database)
            self._sweep_at = time.monotonic() + _SWEEP_S
        browser_attempts.dismiss_ended(self._database)
        self._pass_on_news()
        live = matches.live_statuses(self._database)
        trouble = None
        for run in list(self._runs):
            if run.match_id not in live and not run.recorded:
                run.abort(Reason.WITHDRAWN)
            try:
                if not run.poll():
                    self._runs.remove(run)
            except OSError as error:  # One attempt's folder must not hold up the others.
                trouble = error
        self._handovers.poll(self._runs)
        # Servers start one at a time: several at once take the processor from live games.
        if AttemptStatus.REQUESTED in live.values() and not any(run.starting for run in self._runs):
            self._start_next()
        if (headroom := self._headroom(self._launcher.places)) != self._noted:
            note_headroom(self._database.folder, headroom)
            self._noted = headroom
        if trouble:
            raise trouble

    def _pass_on_news(self) -> None:
        while news := self._gateway.news():
            for run in self._runs:
                if isinstance(run, WebRun) and news.ticket in run.tickets:
                    run.hear(news)

    def _headroom(self, places: int) -> Headroom:
        late_ms = max((run.late_ms for run in self._runs), default=0)
        return Headroom(places, places_taken(self._runs), late_ms)

    def _start_next(self) -> None:
        if seats := waiting.next_in_line(self._database):
            launch = seats[0]
            if launch.kind.is_only_timed and any(isinstance(e, ManualRun) for e in self._runs):
                return  # The lab has one set of equipment.
            places = self._launcher.places if launch.kind.runs_anywhere else local_places()
            headroom = self._headroom(places)
            if not headroom.places:
                raise DrizzleError("The cluster has no node that can run games.")
            has_a_place = any(run.match_id == launch.follows for run in self._runs)
            if not has_a_place and headroom.games >= headroom.capacity(
                self._database.folder, launch.plan
            ):
                return
            require_disk_room(self._database.folder)
            if matches.move(
                self._database, launch.match_id, AttemptStatus.REQUESTED, AttemptStatus.STARTING
            ):
                self._start(seats)

    def _start(self, seats: list[Launch]) -> None:
        given = self._database, self._gateway, self._launcher
        try:
            if seats[0].kind.in_frame:
                self._runs.append(WebRun(*given, seats, self.wake))
            elif seats[0].kind.is_only_timed:
                self._runs.append(ManualRun(self._database, seats[0], self.wake))
            else:
                [launch] = seats  # Any other kind of game has one seat.
                self._runs.append(Run(*given, launch, self.wake))
        except (OSError, DrizzleError) as error:
            failure = Result.cut_short(Reason.SERVER_ERROR, str(error))
            self._unrecorded.append({each.id: failure for each in seats})
