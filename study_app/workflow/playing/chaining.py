"""Games that follow one another with no page between them. Each but the first is *chained*.

A chained game's match is made while the game before it is being played, so that its server, its
delay and its connection are in place by its turn.

Invariants:
- A participant is in at most two live matches: the one at their next step, and one that follows it.
- The write that ends their attempt also calls off the match that follows, unless that is now their
  next game. So a chained match that has outlived the one before it may begin.
- Any member's page may request that match or call it off, and does so for the whole party.
"""

from typing import NamedTuple

import sqlalchemy as sa

from drizzle.match import STARTED_FILE
from study_app.design.kinds import kind_of
from study_app.design.statuses import LIVE, AttemptStatus, SessionStatus
from study_app.design.steps.play import Play
from study_app.design.steps.step import History
from study_app.storage.database import Database
from study_app.storage.models import Attempt, Participant, Session
from study_app.workflow.lookup import load
from study_app.workflow.playing import matches
from study_app.workflow.playing.launch import folder_of


class Turn(NamedTuple):
    """One game of a participant's."""

    step: Play
    trial: int

    @property
    def key(self) -> str:
        return f"{self.step.key}/{self.trial}"


class Upcoming(NamedTuple):
    attempt_id: int
    turn: Turn
    game: str
    fraction_done: float  # by its turn
    leads_on: bool  # whether yet another game is chained to it


def _history_before(participant: Participant, step: Play) -> History:
    """Their history as it will be once they have played the games that are due before this step."""
    history, due = participant.history, participant.next_step
    if due.position is None or due.key == step.key:
        return history
    return _with_played(history, due.position)


def _with_played(history: History, position: int) -> History:
    return history._replace(sessions={**history.sessions, position: SessionStatus.PLAYED})


def turn_after(participant: Participant, turn: Turn) -> Turn | None:
    """The game that is chained to this one, if any is.

    A page always follows a practice, and stands between a browser game and a Drizzle game.
    """
    if type(turn.step) is not Play or not participant.plan.chains:
        return None
    if turn.trial < participant.plan.design.games_a_session:
        return Turn(turn.step, turn.trial + 1)
    history = _with_played(_history_before(participant, turn.step), turn.step.position)
    step = participant.plan.next_step(history)
    if type(step) is not Play or not (session := participant.session_at(step.position)):
        return None
    if _has_notice_in_any_seat(participant, step):
        return None
    return Turn(step, session.trials_played + 1) if step.in_frame == turn.step.in_frame else None


def _has_notice_in_any_seat(participant: Participant, step: Play) -> bool:
    """A party goes on together, so one member's page stops them all."""
    study = participant.study
    seats = participant.players if study.settings.design.notices else ()
    sessions = (each.session_at(step.position) for each in seats)
    return any(each and study.notices(each.condition) for each in sessions)


def _under_way(participant: Participant) -> Attempt | None:
    session = participant.session_at(participant.next_step.position)
    return session.live if session else None


def request_next(database: Database, participant_id: int) -> Upcoming | None:
    """The attempt that follows the game under way. It is made if there is none yet."""
    with database.write() as tx:
        participant = load(tx, participant_id)
        step, last = participant.next_step, _under_way(participant)
        if (
            not isinstance(step, Play)
            or last is None
            or last.status not in (AttemptStatus.READY, AttemptStatus.PLAYING)
            or not participant.plan.plays_in_browser
            or not (turn := turn_after(participant, Turn(step, last.trial)))
        ):
            return None
        session = participant.session_at(turn.step.position)
        assert session is not None
        if kind_of(session.planned_for(turn.trial)).page_runs_it_alone:
            return None  # Nothing has to be made ready for it.
        if not (attempt := matches.follower(tx, last)):
            # Their own round trips are not measured again, because that would disturb the game.
            round_trips = [each.own_rtt_ms for each in last.match.attempts]
            match = matches.add(tx, session, turn.trial, round_trips, follows=last.match)
            attempt = match.attempts[last.seat - 1]
        done = participant.plan.fraction_done(_history_before(participant, turn.step))
        leads_on = turn_after(participant, turn) is not None
        return Upcoming(attempt.id, turn, attempt.treatment.game.name, done, leads_on)


def call_off_next(database: Database, participant_id: int, attempt_id: int | None) -> None:
    """End the chained match of one of the participant's attempts, unless its play has begun.

    With no attempt named, it is any of theirs, since another member's page may have requested it.
    """
    theirs = Session.participant_id == participant_id, Attempt.status.in_(LIVE)
    with database.write() as tx:
        for attempt in tx.scalars(sa.select(Attempt).join(Session).where(*theirs)).all():
            if (
                attempt_id in (None, attempt.id)
                and attempt.match.follows
                and not any(each.started for each in attempt.match.attempts)
                and not (folder_of(database.folder, attempt) / STARTED_FILE).exists()
            ):
                matches.call_off(attempt.match)


def was_paused(session: Session) -> bool:
    """Whether its next game would have started by itself, had nobody paused."""
    return any(each.was_called_off for each in session.tries[-1:])
