"""One game that we only time, from its set-up until the equipment is free again.

Its attempt is `starting` while any `before` runs, and `playing` from its countdown on. In between,
it is `ready` for as long as it waits for the experimenter's word. That wait has no limit.
"""

import shutil
from collections.abc import Callable

from msgspec import structs

from drizzle.files import tail_of
from drizzle.hosting import AwaitsWord, Connected, IsSet, ManualProcess, run_what_is_owed
from drizzle.match import LOG_FILE, RESULT_FILE, STARTED_FILE, Reason, read_result
from drizzle.processes import Message
from study_app.design.statuses import AttemptStatus
from study_app.storage.database import Database
from study_app.workflow.experimenter import setting_up
from study_app.workflow.playing import attempts, matches
from study_app.workflow.playing.launch import Launch


class ManualRun:
    # No server of ours starts or ticks, and no game is chained to it.
    starting = held = False
    late_ms = 0.0
    follows: int | None = None
    ended_at: float | None = None

    def __init__(self, database: Database, launch: Launch, wake: Callable[[], None]) -> None:
        self._database, self._launch = database, launch
        self.match_id, self.recorded = launch.match_id, False
        self._fault: Reason | None = None
        self._unhandled: Message | None = None
        self._awaits_word = False
        launch.folder.mkdir(parents=True, exist_ok=True)
        for stale in (RESULT_FILE, STARTED_FILE):
            (launch.folder / stale).unlink(missing_ok=True)
        self._log = launch.folder / LOG_FILE
        self._runner = ManualProcess(database.folder.rig, launch.spec, self._log)
        self._runner.on_news = wake

    def poll(self) -> bool:
        """As for `Run`. It returns False only once `after` has ended."""
        alive = self._runner.alive
        while message := self._unhandled or self._runner.poll():
            self._unhandled = message
            if isinstance(message, AwaitsWord):
                matches.move(
                    self._database, self.match_id, AttemptStatus.STARTING, AttemptStatus.READY
                )
                self._awaits_word = True
            elif isinstance(message, Connected):
                setting_up.begin_play(self._database, self._launch.id)
            self._unhandled = None
        status = setting_up.status_while_taking_part(self._database, self._launch.id)
        if status is None:  # Someone who has left must not hold the equipment.
            self.abort(Reason.NO_CLIENT)
        elif self._awaits_word and status is AttemptStatus.PLAYING:
            self._awaits_word = False
            self._runner.send(IsSet())
        if not alive:
            run_what_is_owed(self._database.folder.rig)  # Only a runner that was killed leaves any.
            self.finish()
        return alive

    def abort(self, reason: Reason, detail: str = "") -> None:
        if reason is not Reason.GATEWAY_STOPPED:  # This game does not need the gateway.
            self._fault = self._fault or reason
            self._runner.dismiss()

    def finish(self) -> None:
        self._runner.stop()
        self.record()
        if attempts.withdrawn(self._database, self._launch.id):
            shutil.rmtree(self._launch.folder, ignore_errors=True)

    def record(self) -> None:
        result = read_result(self._launch.folder)
        if not (self._launch.folder / RESULT_FILE).exists():
            said = tail_of(self._log, 4000).decode(errors="replace") if self._log.exists() else ""
            reason = self._fault or (Reason.SERVER_ERROR if said else Reason.SERVER_STOPPED)
            result = structs.replace(result, status=reason.ending, reason=reason, detail=said)
        attempts.record(self._database, self._launch.id, result)
        self.recorded = True
