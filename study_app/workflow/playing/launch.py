"""Turns an attempt's stored treatment into what its processes are told."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from msgspec import structs
from sqlalchemy.orm import object_session

from drizzle import FRAME_RATE
from drizzle.browser_games import BrowserSpec
from drizzle.hosting import ExternalSpec, Hold, ServerSpec, chained_hold, pacing
from drizzle.match import MatchSpec
from study_app.design.factors import show_level
from study_app.design.kinds.external import DELAY_FACTORS
from study_app.design.plan import Plan
from study_app.design.statuses import AttemptStatus
from study_app.design.treatment import BrowserGame, ExternalGame, Treatment
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Attempt
from study_app.workflow.operation import current_operation


class Launch(NamedTuple):
    """What the orchestrator needs to know of an attempt."""

    id: int
    status: AttemptStatus
    requested_at: datetime
    ticket: str
    folder: Path  # the attempt's own
    plan: Plan
    treatment: Treatment
    spec: ServerSpec | ExternalSpec | BrowserSpec
    follows: int | None  # the id of the attempt that a chained game waits behind


def folder_of(folder: StudyFolder, attempt: Attempt) -> Path:
    session = attempt.session
    return folder.attempt(session.participant.code, session.position, attempt.number)


def launch_of(folder: StudyFolder, attempt: Attempt) -> Launch:
    session = attempt.session
    own_folder = folder_of(folder, attempt)
    return Launch(
        attempt.id,
        attempt.status,
        attempt.requested_at,
        attempt.ticket,
        own_folder,
        session.participant.plan,
        attempt.treatment,
        _spec(folder, attempt, own_folder),
        attempt.follows,
    )


def _hold(attempt: Attempt) -> Hold | None:
    tx = object_session(attempt)
    if tx is None or attempt.follows is None:
        return None
    treatment, own_rtt_ms = attempt.treatment, attempt.own_rtt_ms or 0
    longest_ms = attempt.session.participant.plan.longest_delay_ms(own_rtt_ms)
    same_game = tx.get_one(Attempt, attempt.follows).treatment.game.name == treatment.game.name
    hold = chained_hold(longest_ms, treatment.network.backend, own_rtt_ms)
    return structs.replace(hold, client_has_sounds=same_game)


def _spec(
    folder: StudyFolder, attempt: Attempt, own_folder: Path
) -> ServerSpec | ExternalSpec | BrowserSpec:
    treatment, plan = attempt.treatment, attempt.session.participant.plan
    game, network, own_rtt_ms = treatment.game, treatment.network, attempt.own_rtt_ms or 0
    if isinstance(game, BrowserGame):
        local = plan.local(treatment, attempt.seed) or treatment.client.local()
        return BrowserSpec(
            seed=attempt.seed, seconds=game.session_seconds, options=game.options, local=local
        )
    delay = plan.delay(treatment, own_rtt_ms, attempt.seed)
    longest_ms = plan.longest_delay_ms(own_rtt_ms)
    timing = pacing(delay, longest_ms, network.backend, own_rtt_ms, plan.longest_local_pause_ms)
    tolerance_ms = current_operation(folder, plan.study).tolerance_ms + own_rtt_ms
    if isinstance(game, ExternalGame):
        levels = {name: getattr(network, name) for name in DELAY_FACTORS} | game.options
        return ExternalSpec(
            server=game.server,
            client=game.client,
            port=game.port,
            udp=game.protocol == "udp",
            values={name: show_level(level) for name, level in levels.items()},
            seed=attempt.seed,
            seconds=game.session_seconds,
            start_seconds=game.start_seconds,
            delay=delay,
            tolerance_ms=tolerance_ms,
            # The probe's two ends must find each other before its first echo.
            lead_in_s=timing.shortest_countdown_ticks / FRAME_RATE
            + plan.longest_delay_ms(own_rtt_ms) / 1000,
            ticket=attempt.ticket,
            folder=str(own_folder),
            working_folder=str(folder.path),
        )
    chosen = plan.study.game(game.name)
    hold = _hold(attempt)
    countdown = max(round(game.countdown_seconds * FRAME_RATE), timing.shortest_countdown_ticks)
    return ServerSpec(
        match=MatchSpec(
            game=chosen.locate(folder),
            source=chosen.source,
            rules_version=game.rules_version,
            seed=attempt.seed,
            compensation=treatment.compensation,
            streaming=treatment.client.streaming,
            options=game.options,
            sound=treatment.client.sound,
            local=plan.local(treatment, attempt.seed),
            lettering=plan.lettering,
            practice=game.practice,
            limit_ticks=max(round(game.session_seconds * FRAME_RATE), 1),
            countdown_ticks=hold.countdown_ticks if hold else countdown,
            settle_ticks=timing.settle_ticks,
        ),
        ticket=attempt.ticket,
        folder=str(own_folder),
        delay=delay,
        tolerance_ms=tolerance_ms,
        total_ms=network.latency_ms if network.latency_is == "total" else 0,
        own_rtt_ms=own_rtt_ms,
        modes=plan.streaming_modes,
        lead_in_s=timing.lead_in_s,
        hold=hold,
    )
