"""Records a participant's tries at the check of their computer."""

import msgspec

from drizzle.engine import digest
from study_app.design.joining.screening import MOST_BEEPS, Problem, Readings
from study_app.design.statuses import Kind, ParticipantStatus
from study_app.design.steps.check import Check
from study_app.storage.database import Database
from study_app.storage.models import Participant
from study_app.workflow.procedure.progress import end, mark_passed, move_on

_NOT_FOR_BOTS = "keyboard", "mouse", "sound", "frame_rate", "power_saving", "video"
_OF_THE_NETWORK = "unreachable", "round_trip"


def problems(participant: Participant) -> list[Problem]:
    """What was wrong at their last try. A bot has no devices and no screen, so it is let off those."""
    check, readings = participant.study.settings.check, participant.readings
    found = check.problems(readings, participant.study.devices) if check and readings else []
    let_off: tuple[str, ...] = _NOT_FOR_BOTS if participant.kind is Kind.SIMULATED else ()
    let_off += () if participant.plan.needs_server else _OF_THE_NETWORK
    return [problem for problem in found if problem not in let_off]


def beeps(participant: Participant) -> list[int]:
    """How many beeps each group has at their next try. A reload brings the same ones."""
    key = (
        str(participant.consented_at),
        participant.number,
        participant.visit,
        len(participant.checks),
    )
    return [1 + digest(*key, group) % MOST_BEEPS for group in range(2)]


def record_try(database: Database, participant_id: int, earlier: int, readings: Readings) -> None:
    """`earlier` is how many tries the page knew of, so that a double click spends only one."""
    with database.write() as tx:
        participant = tx.get_one(Participant, participant_id)
        step = participant.next_step
        if not isinstance(step, Check) or earlier != len(participant.checks):
            return
        participant.checks = [*participant.checks, msgspec.structs.asdict(readings)]
        if not problems(participant):
            mark_passed(participant, step)
        elif len(participant.checks) >= step.limits.tries:
            end(participant, ParticipantStatus.SCREENED_OUT)
        move_on(database, tx, participant)


def give_up(database: Database, participant_id: int) -> None:
    with database.write() as tx:
        participant = tx.get_one(Participant, participant_id)
        if isinstance(participant.next_step, Check):
            end(participant, ParticipantStatus.SCREENED_OUT)


def own_round_trip(participant: Participant, reported_ms: float | None) -> float | None:
    """The round trip of their own that an attempt allows for, up to the check's limit.

    It is the figure that the page has just measured or, without one, the check's. Someone whose
    network has since got slower than the limit fails the latency check, or is flagged.
    """
    check, readings = participant.study.settings.check, participant.readings
    if not (check and readings and participant.plan.needs_server):
        return None
    return min((readings.rtt_ms or 0) if reported_ms is None else reported_ms, check.max_rtt_ms)
