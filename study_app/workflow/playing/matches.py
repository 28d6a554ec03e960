"""A match's life in the database: a page requests it, and the orchestrator starts it.

Invariants:
- A match is made with all its seats: one attempt for each member of the party. A bot has none.
- Its seats wait, start and are called off together. Each has a result of its own, but all
  have one outcome, as `attempts` explains.
"""

import secrets
from collections.abc import Mapping

import sqlalchemy as sa

from drizzle.engine import digest
from drizzle.match import Reason
from study_app.design.kinds import kind_of
from study_app.design.sides import bot_latencies_ms
from study_app.design.statuses import LIVE, AttemptStatus, require_move
from study_app.design.steps.play import Play
from study_app.storage.database import Database, Transaction
from study_app.storage.models import VIRTUAL_BACKEND, Attempt, Match, Party, Session
from study_app.workflow.lookup import load
from study_app.workflow.playing.launch import Launch, launch_of
from study_app.workflow.procedure.ordering import form_party
from study_app.workflow.procedure.screening import own_round_trip

_LIVE = sa.select(Attempt.match_id, Attempt.status).where(Attempt.status.in_(LIVE))
_FOLLOWER = (
    sa.select(Attempt)
    .join(Match)
    .where(Attempt.status.in_(LIVE))
    .where(Match.follows == sa.bindparam("match"), Attempt.seat == sa.bindparam("seat"))
)


def _seed(party: Party, position: int, retry: int) -> int:
    """Every game of every party has its own, and the condition plays no part in it. So a hard
    seed is only noise: it can pass neither for an effect of a condition, nor for learning."""
    return digest(party.seed, position, retry) % 2**31


def request(
    database: Database,
    participant_id: int,
    position: int | None,
    *,
    virtual: bool = False,
    own_rtt_ms: float | None = None,
) -> Launch | None:
    """The participant's seat in the session's live match, which is made if there is none.

    It gives None unless playing that session is the next step of their whole party. The
    orchestrator leaves a virtual match to the caller.
    """
    with database.write() as tx:
        participant = load(tx, participant_id)
        session, players = participant.session_at(position), participant.players
        steps = (each.next_step for each in players)
        if not (session and all(isinstance(s, Play) and s.position == position for s in steps)):
            return None
        begin(tx, session, {participant_id: own_rtt_ms}, virtual=virtual)
        assert session.live is not None
        return launch_of(database.folder, session.live)


def begin(
    tx: Transaction,
    session: Session,
    measured_ms: Mapping[int, float | None],
    *,
    virtual: bool = False,
) -> None:
    """Make the match of a session's next trial, unless it has a live one.

    `measured_ms` has the round trips that the members' pages have just measured, by their ids.
    """
    if not session.live:
        players = session.participant.players
        round_trips = [own_round_trip(each, measured_ms.get(each.id)) for each in players]
        add(tx, session, session.trials_played + 1, round_trips, virtual=virtual)


def add(
    tx: Transaction,
    session: Session,
    trial: int,
    round_trips: list[float | None],
    *,
    virtual: bool = False,
    follows: Match | None = None,
) -> Match:
    """A match at one member's session, for their whole party. `round_trips` has each seat's own."""
    party = session.participant.party or form_party(tx, [session.participant])
    seed = _seed(party, session.position, _retry(session, follows))
    match = Match(
        seed=seed, follows=follows.id if follows else None, **Match.next_at(tx, party.site)
    )
    sessions = [each for one in party.members if (each := one.session_at(session.position))]
    planned = [each.planned_for(trial).as_played_now() for each in sessions]
    bots = planned[0].company.bots + party.bots
    bots_ms = bot_latencies_ms(planned[0], bots, session.singled_out)
    seats = zip(sessions, planned, round_trips, strict=True)
    for seat, (own, treatment, own_rtt_ms) in enumerate(seats, 1):
        unlike = sum(each.condition != own.condition for each in sessions)
        unlike += sum(each != treatment.network.latency_ms for each in bots_ms)
        treatment = treatment.changing(
            "company", unlike_seats=unlike, bots=bots, bot_latencies_ms=bots_ms
        )
        is_ready = kind_of(treatment).page_runs_it_alone
        live = AttemptStatus.READY if is_ready else AttemptStatus.REQUESTED
        attempt = Attempt(
            number=len(own.attempts) + 1,
            trial=trial,
            seat=seat,
            treatment=treatment,
            retry=_retry(own, follows),
            status=AttemptStatus.VIRTUAL if virtual else live,
            backend=VIRTUAL_BACKEND if virtual else None,
            own_rtt_ms=own_rtt_ms,
            ticket=secrets.token_urlsafe(24),
            match=match,
        )
        own.attempts.append(attempt)
    tx.flush()
    return match


def _retry(session: Session, follows: Match | None) -> int:
    return sum(earlier.started or earlier.match is follows for earlier in session.attempts)


def follower(tx: Transaction, attempt: Attempt) -> Attempt | None:
    """The same seat of the live match that is chained to this attempt's."""
    return tx.scalar(_FOLLOWER, {"match": attempt.match_id, "seat": attempt.seat})


def call_off(match: Match) -> None:
    """End a chained match before its play begins. That is no setback, and needs no explaining."""
    for attempt in match.attempts:
        attempt.cut_short(Reason.CALLED_OFF)


def live_statuses(database: Database) -> dict[int, AttemptStatus]:
    """Each live match's status, by its id. The orchestrator asks often, so this builds no objects."""
    with database.read() as tx:
        return {row.match_id: row.status for row in tx.connection().execute(_LIVE)}


def move(
    database: Database,
    match_id: int,
    old: AttemptStatus,
    new: AttemptStatus,
    backend: str | None = None,
) -> bool:
    """Change the status of a match's seats if it still is `old`, and say whether it was.

    `backend` is the one that now delays their paths. It takes the place of "system" in the treatment.
    """
    require_move(old, new)
    with database.write() as tx:
        attempts = tx.scalars(sa.select(Attempt).filter_by(match_id=match_id, status=old)).all()
        for attempt in attempts:
            attempt.status = new
            if backend:
                attempt.backend = backend
                attempt.treatment = attempt.treatment.changing("network", backend=backend)
        return bool(attempts)
