"""Turns an attempt's stored treatment into what its processes are told."""

from pathlib import Path
from typing import Any, NamedTuple

from msgspec import structs
from sqlalchemy.orm import object_session

from drizzle.hosting import Hold, chained_hold, pacing
from drizzle.network import Delay
from study_app.design.kinds import kind_of
from study_app.design.kinds.kind import GameKind, Launching
from study_app.design.plan import Plan
from study_app.design.treatment import Treatment
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Attempt, Match
from study_app.workflow.operation import current_operation
from study_app.workflow.playing.shown_ping import readings


class Launch(NamedTuple):
    """What the orchestrator needs to know of one seat of a match."""

    id: int  # its attempt's
    match_id: int
    ticket: str
    folder: Path  # the attempt's own
    match_folder: Path
    plan: Plan
    treatment: Treatment
    spec: Any  # of its kind's own making
    delay: Delay
    follows: int | None  # the id of the match that a chained game waits behind
    pings: list[int] | None = None  # to be shown. It is None only if no game of the study has any.

    @property
    def kind(self) -> GameKind:
        return kind_of(self.treatment)


def folder_of(folder: StudyFolder, attempt: Attempt) -> Path:
    session = attempt.session
    return folder.attempt(session.participant.code, session.position, attempt.number)


def match_folder_of(folder: StudyFolder, attempt: Attempt) -> Path:
    """Where its server's output goes. That may tell of all the players, so it is in no one's folder
    unless they play alone."""
    is_alone = attempt.treatment.company.people == 1
    return folder_of(folder, attempt) if is_alone else folder.match(attempt.match_id)


def launch_of(folder: StudyFolder, attempt: Attempt) -> Launch:
    launching, plan = _launching(folder, attempt), attempt.session.participant.plan
    return Launch(
        attempt.id,
        attempt.match_id,
        attempt.ticket,
        launching.folder,
        launching.match_folder,
        plan,
        attempt.treatment,
        kind_of(attempt.treatment).spec(launching),
        launching.delay,
        attempt.match.follows,
        readings(attempt.treatment, attempt.own_seed) if plan.shows_ping else None,
    )


def _hold(attempt: Attempt, longest_ms: float) -> Hold | None:
    tx = object_session(attempt)
    if tx is None or attempt.match.follows is None:
        return None
    treatment, own_rtt_ms = attempt.treatment, attempt.own_rtt_ms or 0
    before = tx.get_one(Match, attempt.match.follows).attempts[0]
    same_game = before.treatment.game.name == treatment.game.name
    hold = chained_hold(longest_ms, treatment.network.backend, own_rtt_ms)
    return structs.replace(hold, client_has_sounds=same_game)


def _launching(folder: StudyFolder, attempt: Attempt) -> Launching:
    treatment, plan = attempt.treatment, attempt.session.participant.plan
    backend, own_rtt_ms = treatment.network.backend, attempt.own_rtt_ms or 0
    delay = plan.delay(treatment, own_rtt_ms, attempt.own_seed)
    # Each seat waits as long as any could have to. Where the latency is a total, the most is added
    # for the player with the shortest round trip of their own.
    seats = attempt.match.attempts if treatment.company.people > 1 else [attempt]
    own_rtts_ms = [each.own_rtt_ms or 0 for each in seats]
    longest_ms = plan.longest_delay_ms(min(own_rtts_ms))
    return Launching(
        treatment=treatment,
        game=plan.study.game(treatment.game.name),
        seed=attempt.seed,
        ticket=attempt.ticket,
        folder=folder_of(folder, attempt),
        home=folder.path,
        match=attempt.match.code,
        match_folder=match_folder_of(folder, attempt),
        seat=attempt.seat,
        treatments=[*(each.treatment for each in seats), *treatment.of_bots()],
        other_factors=plan.other_factors,
        delay=delay,
        local=plan.local(treatment, attempt.own_seed),
        own_rtt_ms=own_rtt_ms,
        tolerance_ms=current_operation(folder, plan.study).tolerance_ms + own_rtt_ms,
        hold=_hold(attempt, longest_ms),
        pacing=pacing(delay, longest_ms, backend, max(own_rtts_ms), plan.longest_local_pause_ms),
        longest_delay_ms=longest_ms,
        modes=plan.streaming_modes,
        lettering=plan.lettering,
    )
