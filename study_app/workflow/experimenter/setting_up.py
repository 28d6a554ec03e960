"""The experimenter's part in a game that we only time: their word that it is set, and its score.

Each act names its attempt, so a stale or a second click never bears on another game.
"""

import sqlalchemy as sa

from drizzle.hosting import GameClock
from drizzle.match import STARTED_FILE, Reason, Result
from study_app.design.kinds import kind_of
from study_app.design.statuses import LIVE, AttemptStatus, ParticipantStatus
from study_app.design.wording.numerals import in_full, read_number
from study_app.errors import StudyError
from study_app.storage.database import Database, Transaction
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Attempt, Participant, Session, now
from study_app.workflow.experimenter.changes import log, playing_here
from study_app.workflow.playing import attempts
from study_app.workflow.playing.launch import folder_of
from study_app.workflow.playing.setbacks import give_up_if_due

_LARGEST_SCORE = 2**53


def game_name(attempt: Attempt) -> str:
    """Such as "session 3, game 2"."""
    session = attempt.session
    if session.is_practice:
        return "the practice"
    has_trials = session.participant.plan.design.games_a_session > 1
    return f"session {session.position}" + f", game {attempt.trial}" * has_trials


def clock_of(folder: StudyFolder, attempt: Attempt) -> GameClock | None:
    """None until its countdown has begun."""
    is_playing = attempt.status is AttemptStatus.PLAYING
    return GameClock.read(folder_of(folder, attempt)) if is_playing else None


def status_while_taking_part(database: Database, attempt_id: int) -> AttemptStatus | None:
    """An attempt's status, or None if its participant's part has ended."""
    query = sa.select(Attempt.status).join(Session).join(Participant)
    is_active = Participant.status == ParticipantStatus.ACTIVE
    with database.read() as tx:
        return tx.scalar(query.where(Attempt.id == attempt_id, is_active))


def begin_play(database: Database, attempt_id: int) -> None:
    """For a game that needs nobody's word. It is one write, so the dashboard never asks for any."""
    with database.write() as tx:
        attempt = tx.get(Attempt, attempt_id)
        if attempt and attempt.status is AttemptStatus.STARTING:
            attempt.status = AttemptStatus.READY
            attempt.status = AttemptStatus.PLAYING


def _timed(tx: Transaction, attempt_id: int) -> Attempt:
    attempt = tx.get(Attempt, attempt_id)
    if attempt is None or not kind_of(attempt.treatment).is_only_timed:
        raise StudyError("There is no such game.")
    playing_here(tx, attempt.session.participant_id)
    return attempt


def confirm(database: Database, attempt_id: int) -> None:
    """The condition is set, and the countdown may begin."""
    with database.write() as tx:
        attempt = _timed(tx, attempt_id)
        if attempt.status is AttemptStatus.READY:
            attempt.status = AttemptStatus.PLAYING
        elif attempt.status is not AttemptStatus.PLAYING:
            raise StudyError("That game was not waiting for your word, so nothing was started.")


def reject(database: Database, attempt_id: int, why: str) -> None:
    """End a game that went wrong. The participant plays it again, and it costs them no retry."""
    with database.write() as tx:
        attempt = _timed(tx, attempt_id)
        if attempt.end_reason == Reason.WENT_WRONG:
            return
        if attempt.status not in LIVE:
            raise StudyError("That game was over already. Redo it on the participant's page.")
        started = (folder_of(database.folder, attempt) / STARTED_FILE).exists()
        result = Result.cut_short(Reason.WENT_WRONG, why.strip(), started=started)
        attempts.close(attempt.match, {attempt: result})
        give_up_if_due(attempt.session)
        attempts.go_on(database, tx, attempt.match)
        log(tx, f"said that {game_name(attempt)} went wrong", attempt.session.participant, why)


def takes_score(attempt: Attempt) -> bool:
    """A score that a command is about to give could only be overwritten."""
    kind = kind_of(attempt.treatment)
    if not kind.is_only_timed or attempt.was_virtual or attempt.session.participant.merged:
        return False
    if attempt.status is AttemptStatus.PLAYING:
        return not kind.reads_results(attempt.treatment)
    return attempt.status is AttemptStatus.COMPLETED


def type_score(database: Database, attempt_id: int, typed: str) -> None:
    """An empty text takes the score away."""
    score = _read_score(typed.strip())
    with database.write() as tx:
        attempt = _timed(tx, attempt_id)
        if not takes_score(attempt):
            raise StudyError("That game does not count, so its score was not stored.")
        if attempt.score == score:
            return
        old, new = ("none" if each is None else in_full(each) for each in (attempt.score, score))
        action = "typed" if attempt.score is None else "corrected"
        person, attempt.score = attempt.session.participant, score
        person.active_at = now()  # A report that lacks this score is out of date.
        log(tx, f"{action} the score of {game_name(attempt)}", person, f"{old} to {new}")


def _read_score(typed: str) -> int | float | None:
    try:
        score = read_number(typed) if typed else None
    except ValueError as error:
        raise StudyError(f"The score was not stored. {error}") from None
    if score is not None and abs(score) >= _LARGEST_SCORE:
        raise StudyError("The score was not stored, because it is too large to keep exactly.")
    return score
