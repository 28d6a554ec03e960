"""Runs a manual game's `before` or `after` to its end."""

import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Literal

from drizzle.files.limits import tail_of
from drizzle.hosting.manual.spec import ManualSpec
from drizzle.match.output import GAME_RESULTS_FILE
from drizzle.match.result import Reason
from drizzle.warden.command import fill
from drizzle.warden.marks import VARIABLE, mark_of, stop_all

Role = Literal["before", "after"]
_POLL_S, _GRACE_S = 0.02, 0.3
# Ctrl+C in the terminal must not reach a command: it might stop `after` half way.
if sys.platform == "win32":
    _OWN_GROUP = subprocess.CREATE_NEW_PROCESS_GROUP
else:
    _OWN_GROUP = 0


class SetUpError(Exception):
    def __init__(self, reason: Reason, detail: str = "") -> None:
        self.reason, self.detail = reason, detail


def stop_command(role: Role, spec: ManualSpec) -> None:
    """With all that it started."""
    stop_all(role + spec.ticket, _GRACE_S)


def run_command(
    role: Role, spec: ManualSpec, folder: Path, called_off: threading.Event | None = None
) -> None:
    """Raises unless it succeeds. Its output and results go in `folder`.

    What a command that succeeded leaves running is left alone: that may be the game, or its delay.
    """
    log = folder / f"{role}.log"
    process = _start(role, spec, log)
    give_up, called_off = time.monotonic() + spec.limit_s, called_off or threading.Event()
    while process.poll() is None and time.monotonic() < give_up:
        if called_off.wait(_POLL_S):
            break
    if (status := process.poll()) == 0:
        return
    if status is None:
        stop_command(role, spec)
        process.kill()
        process.wait()
    if called_off.is_set():
        raise SetUpError(Reason.SERVER_STOPPED)
    output = tail_of(log, 2000).decode(errors="replace").strip() if log.exists() else ""
    if status is None:
        said = f"game.{role} was stopped, because it had not ended after {spec.limit_s:g} s."
        raise SetUpError(Reason.COMMAND_HUNG, f"{said}\n{output}".strip())
    said = f"game.{role} exited with status {status}."
    raise SetUpError(Reason.COMMAND_CRASHED, f"{said}\n{output}".strip())


def _start(role: Role, spec: ManualSpec, log: Path) -> subprocess.Popen[bytes]:
    ours = {
        "results": log.with_name(GAME_RESULTS_FILE),
        "seed": spec.seed,
        "seconds": f"{spec.seconds:g}",
    }
    program, *arguments = fill(getattr(spec, role), {**spec.values, **ours})
    try:
        with log.open("wb") as output:
            return subprocess.Popen(
                [shutil.which(Path(spec.working_folder, program)) or program, *arguments],
                cwd=spec.working_folder,
                env={**os.environ, VARIABLE: mark_of(role + spec.ticket)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=sys.platform != "win32",
                creationflags=_OWN_GROUP,
            )
    except (OSError, ValueError) as error:
        raise SetUpError(Reason.COMMAND_MISSING, f"Cannot run game.{role}.\n{error}") from None
