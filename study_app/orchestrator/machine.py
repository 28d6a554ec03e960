"""Finds out, before any participant does, whether this machine can run a study."""

import contextlib
import shutil

from drizzle import streaming
from drizzle.network import LOOPBACK, Delay, listen, open_backend, require_able
from study_app.design.plan import Plan
from study_app.errors import StudyError
from study_app.orchestrator.keeper import is_running
from study_app.storage.folder import StudyFolder

_ROOM_MB = 20


def require_disk_room(folder: StudyFolder) -> None:
    """People wait, rather than play a game whose result could not be stored."""
    if shutil.disk_usage(folder.path).free < _ROOM_MB * 2**20:
        raise StudyError(
            f"The disk of {folder.path} has under {_ROOM_MB} MB free. No game starts until it has more."
        )


def check_machine(plan: Plan, folder: StudyFolder) -> None:
    study = plan.study
    if not plan.needs_server:
        return
    for mode in plan.streaming_modes:
        streaming.find(mode)
    udp = bool(study.settings.external and study.settings.external.protocol == "udp")
    for treatment in plan.treatments:
        require_able(treatment.network.backend, plan.delay(treatment), udp=udp)
    if not is_running(folder):  # A running study has the back end to itself.
        backend = open_backend(study.settings.network.backend)
        with contextlib.closing(backend), listen(LOOPBACK, 0) as unused:
            backend.apply(unused.getsockname()[1], Delay(100))
    if external := study.settings.external:
        for role, (program, *_) in (("server", external.server), ("client", external.client)):
            if (
                "{" not in program
                and not shutil.which(program)
                and not shutil.which(folder.path / program)
            ):
                raise StudyError(
                    f"external.{role}: there is no program {program!r} on PATH or in the study folder."
                )
    elif study.settings.game.client == "pygame":
        from drizzle.clients import check_window

        check_window()
