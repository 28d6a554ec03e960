"""Finds out, before any participant does, whether this machine can run a study."""

import contextlib
import re
import shutil
from pathlib import Path

from drizzle import streaming
from drizzle.network import LOOPBACK, Delay, listen, open_backend, require_able
from study_app.design.plan import Plan
from study_app.errors import StudyError
from study_app.orchestrator.keeper import is_running
from study_app.storage.folder import StudyFolder

_ROOM_MB = 20
_INTERPRETER = re.compile(r"(python[\d.]*|py|node|sh|bash)(\.exe)?", re.IGNORECASE)
_SCRIPT = re.compile(r"[^-{][^{]*\.(py|m?js|sh)")


def require_disk_room(folder: StudyFolder) -> None:
    """People wait, rather than play a game whose result could not be stored."""
    if shutil.disk_usage(folder.path).free < _ROOM_MB * 2**20:
        raise StudyError(
            f"The disk of {folder.path} has under {_ROOM_MB} MB free. No game starts until it has more."
        )


def check_machine(plan: Plan, folder: StudyFolder) -> None:
    if plan.needs_server:
        _check_network(plan, folder)
    for game in plan.study.games.values():
        kind = plan.study.kind(game)
        for table, key in kind.commands:
            if command := getattr(getattr(plan.study.settings, table), key):
                _require_program(f"{table}.{key}", command[0], folder)
                _require_script(f"{table}.{key}", command, folder)
        kind.require_machine(game, folder.path)


def _check_network(plan: Plan, folder: StudyFolder) -> None:
    for mode in plan.streaming_modes:
        streaming.find(mode)
    for treatment in plan.treatments:
        require_able(treatment.network.backend, plan.delay(treatment), udp=treatment.game.is_udp)
    if not is_running(folder):  # A running study has the back end to itself.
        backend = open_backend(plan.study.settings.network.backend)
        with contextlib.closing(backend), listen(LOOPBACK, 0) as unused:
            backend.apply(unused.getsockname()[1], Delay(100))


def _require_program(key: str, program: str, folder: StudyFolder) -> None:
    if shutil.which(program) or shutil.which(folder.path / program):
        return
    is_a_line = re.match(r"[^\s{]+\s", program) and not Path(program).is_absolute()
    if is_a_line or "{" not in program:
        advice = ' Give each word apart, as in ["python", "my.py"].' * bool(is_a_line)
        raise StudyError(
            f"{key}: there is no program {program!r} on PATH or in the study folder.{advice}"
        )


def _require_script(key: str, command: list[str], folder: StudyFolder) -> None:
    """In `["python", "box.py"]`, it is the second that is likely to be missing."""
    script = "".join(command[1:2])
    is_run = _INTERPRETER.fullmatch(Path(command[0]).name) and _SCRIPT.fullmatch(script)
    if is_run and not (folder.path / script).is_file():
        raise StudyError(f"{key}: there is no script {script!r} in the study folder.")
