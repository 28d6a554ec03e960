"""Moves a participant to another browser. They are only ever in one.

Two kinds of code prove who is asking. The experimenter's *code to resume* works once, and also
reopens a part that has ended. A participant's own *return code* lasts, and only moves them.
Neither works for someone who was merged from another site.
"""

import hmac
from datetime import datetime

import sqlalchemy as sa

from study_app.design.statuses import Kind, ParticipantStatus
from study_app.storage.database import Database, Transaction
from study_app.storage.models import FormerBrowser, Participant, now
from study_app.workflow.codes import bare_code, derive_code
from study_app.workflow.experimenter.changes import log
from study_app.workflow.lookup import find, token_hash
from study_app.workflow.procedure.progress import move_on, reopen
from study_app.workflow.together import lobby

_REOPENED = (ParticipantStatus.ABANDONED, ParticipantStatus.SCREENED_OUT, ParticipantStatus.STOPPED)


def return_code(secret_key: str, participant_id: int, consented_at: datetime) -> str:
    return derive_code(secret_key, f"return/{participant_id}/{consented_at.isoformat()}")


def by_code(database: Database, code: str, new_token: str) -> bool:
    """Move whoever has this code, of either kind. False means that nobody has."""
    typed, key = bare_code(code), database.folder.secret_key()
    with database.write() as tx:
        if find(tx, new_token):  # The first click of two has moved them, and used the code up.
            return True
        valid = Participant.resume_hash == token_hash(typed), Participant.resume_until > now()
        if participant := tx.scalar(sa.select(Participant).where(*valid)):
            participant.resume_hash = None
            if _is_reopened(participant):
                reopen(participant)
            lobby.start_anew(tx, participant)
            _move(database, tx, participant, new_token, "with the experimenter's code")
            return True
        people = sa.select(Participant.id, Participant.consented_at).where(~Participant.merged)
        for each in tx.execute(people.where(Participant.kind != Kind.SIMULATED)).all():
            if hmac.compare_digest(bare_code(return_code(key, *each)).encode(), typed.encode()):
                _move(
                    database, tx, tx.get_one(Participant, each.id), new_token, "with their own code"
                )
                return True
    return False


def _is_reopened(participant: Participant) -> bool:
    """Someone who lost their party gets no second one. They hold a seat and an order in the first,
    and have answered the closing questions. Someone who was not eligible gets no second try."""
    if participant.ruled_out_by:
        return False
    waited_in_vain = participant.status is ParticipantStatus.UNMATCHED and not participant.party
    return waited_in_vain or participant.status in _REOPENED


def by_link(database: Database, participant_id: int, new_token: str) -> None:
    """The caller has made sure that the link is proof enough."""
    with database.write() as tx:
        _move(database, tx, tx.get_one(Participant, participant_id), new_token, "by their link")


def left_at(tx: Transaction, token: str | None) -> datetime | None:
    """When this browser's participant went on in another, if they have."""
    former = tx.get(FormerBrowser, token_hash(token)) if token else None
    return former.left_at if former else None


def _move(
    database: Database, tx: Transaction, participant: Participant, new_token: str, how: str
) -> None:
    assert not participant.merged
    tx.merge(FormerBrowser(token_hash=participant.token_hash, left_at=now()))
    participant.token_hash = token_hash(new_token)
    if participant.status is ParticipantStatus.WITHDRAWN:
        return  # They may see their last page, but nothing more is written about them.
    if participant.may_try_again:
        reopen(participant)
    move_on(database, tx, participant)
    log(tx, f"resumed in another browser, {how}", participant)
