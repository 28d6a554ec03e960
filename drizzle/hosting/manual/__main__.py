"""The runner of one attempt at a manual game: `before`, the experimenter's word, the timer, `after`.

It is a process of its own so that it can outlive the study by as long as `after` takes. So neither
Ctrl+C nor a crash of the orchestrator leaves a delay box on.
"""

import contextlib
import tempfile
import time
from pathlib import Path

import msgspec

from drizzle.engine.simulation import TIME_LIMIT
from drizzle.errors import DrizzleError
from drizzle.files import excerpt
from drizzle.files.durable import write_durably
from drizzle.hosting.external.results import read_metrics, with_metrics
from drizzle.hosting.manual.commands import Role, SetUpError, run_command, stop_command
from drizzle.hosting.manual.rig import GameClock, Rig
from drizzle.hosting.manual.spec import (
    COMMAND_LIMIT_S,
    NOT_MEASURED,
    AwaitsWord,
    IsSet,
    ManualSpec,
    RunManualGame,
)
from drizzle.hosting.server.messages import Connected
from drizzle.match.output import GAME_RESULTS_FILE, RESULT_FILE, STARTED_FILE
from drizzle.match.result import Ending, Reason, Result
from drizzle.match.telemetry import Measurements
from drizzle.processes import Parent


def _undo(spec: ManualSpec, rig: Rig, *, keeps_output: bool) -> None:
    """Run `after`. The folder of someone who has withdrawn may be deleted under it, so the output
    of a game that will not count goes elsewhere."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        try:
            run_command("after", spec, Path(spec.folder if keeps_output else scratch))
        except SetUpError as error:
            rig.settle(error.detail)
            raise
    rig.settle()


class _Runner:
    def __init__(self, spec: ManualSpec, rig: Rig, parent: Parent) -> None:
        self._spec, self._rig, self._parent = spec, rig, parent
        self._folder = Path(spec.folder)
        self._started = False

    def run(self) -> Result:
        try:
            self._play_and_undo()
            metrics = read_metrics(self._folder / GAME_RESULTS_FILE)
        except SetUpError as error:
            return Result.cut_short(error.reason, error.detail, started=self._started)
        except DrizzleError as error:
            return Result.cut_short(Reason.BAD_RESULTS, str(error), started=self._started)
        result = Result(
            status=Ending.COMPLETED,
            reason=TIME_LIMIT,
            started=True,
            duration_s=self._spec.seconds,
            measurements=Measurements(rtt_method=NOT_MEASURED),
        )
        result = with_metrics(result, metrics)
        if text := result.metrics.get("score"):
            said = f"The score in {{results}} must be a number such as 12.5, not {excerpt(repr(text))}."
            return Result.cut_short(Reason.BAD_RESULTS, said, started=True)
        return result

    def _play_and_undo(self) -> None:
        spec = self._spec
        self._wait(0)  # It may have been called off while another runner had the lock.
        (self._folder / GAME_RESULTS_FILE).unlink(missing_ok=True)
        if not spec.after:
            self._play()
            return
        self._rig.owe(spec)
        try:
            self._play()
        except BaseException:
            with contextlib.suppress(SetUpError):  # The first cause is this attempt's reason.
                _undo(spec, self._rig, keeps_output=False)
            raise
        began = time.monotonic()
        _undo(spec, self._rig, keeps_output=True)
        self._parent.gone.wait(self._rest_of_s("after", began))

    def _play(self) -> None:
        spec = self._spec
        if spec.before:
            began = time.monotonic()
            run_command("before", spec, self._folder, self._parent.gone)
            self._wait(self._rest_of_s("before", began))
        if spec.waits_for_word:
            self._parent.send(AwaitsWord())
            if self._parent.receive(IsSet) is None:
                raise SetUpError(Reason.SERVER_STOPPED)
        begins = time.monotonic() + spec.countdown_seconds
        begins_at = time.time() + spec.countdown_seconds
        GameClock(begins_at, begins_at + spec.seconds).write(self._folder)
        self._parent.send(Connected())
        self._wait(begins - time.monotonic())
        self._started = True
        (self._folder / STARTED_FILE).touch()
        self._wait(begins + spec.seconds - time.monotonic())

    def _rest_of_s(self, role: Role, began: float) -> float:
        """What is left to wait after a command, so that its time does not tell its condition."""
        took_s = time.monotonic() - began
        even_s = self._rig.even_time_s(getattr(self._spec, role), self._spec.values, took_s)
        return began + even_s - time.monotonic()

    def _wait(self, seconds: float) -> None:
        if self._parent.gone.wait(max(seconds, 0)):
            raise SetUpError(Reason.SERVER_STOPPED)


def main() -> None:
    parent = Parent(grace_s=2 * COMMAND_LIMIT_S + 10)  # for another's `after`, and then its own
    if (message := parent.receive(RunManualGame)) is None:
        return
    rig, spec = Rig(Path(message.notes)), message.spec
    with rig.lock():
        if left := rig.owed:
            stop_command("before", left)  # It might yet switch on what `after` switches off.
            stop_command("after", left)
            with contextlib.suppress(SetUpError):
                _undo(left, rig, keeps_output=False)
        if spec is None:
            return
        if (failed := rig.failed) and failed.values != spec.values:
            with contextlib.suppress(SetUpError):  # Its condition must not linger under this one.
                _undo(failed, rig, keeps_output=False)
        result = _Runner(spec, rig, parent).run()
    if result.status is not Ending.INTERRUPTED:  # Whoever interrupted it knows why.
        write_durably(Path(spec.folder, RESULT_FILE), msgspec.json.encode(result))


if __name__ == "__main__":
    main()
