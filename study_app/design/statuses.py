"""The states of participants, sessions and attempts, and the one table of moves between them.

The values are stored and exported, so none may change. A test holds the participant's table in
docs/internals/architecture.md to `MOVES`.
"""

from enum import StrEnum, auto


class Kind(StrEnum):
    """Whose data it is. The kinds are balanced, exported and analysed apart."""

    REAL = auto()
    PILOT = auto()
    SIMULATED = auto()


class ParticipantStatus(StrEnum):
    ACTIVE = auto()
    BETWEEN_VISITS = auto()
    FINISHED = auto()
    ABANDONED = auto()
    SCREENED_OUT = auto()
    STOPPED = auto()  # Their games kept failing.
    UNMATCHED = auto()  # They waited for other players in vain, or lost them.
    WITHDRAWN = auto()


class SessionStatus(StrEnum):
    PENDING = auto()  # Its game is still to be played.
    PLAYED = auto()  # It waits for its rating.
    DONE = auto()  # It was played, and rated if the study asks for that.
    MISSING = auto()  # It was given up, because its game was interrupted too often.


class AttemptStatus(StrEnum):
    REQUESTED = auto()  # It waits in the queue.
    STARTING = auto()
    READY = auto()  # Its server and its delay are in place, and the client may connect.
    PLAYING = auto()
    VIRTUAL = auto()  # `simulate` plays it, and the orchestrator leaves it alone.
    COMPLETED = auto()  # Its result counts.
    INTERRUPTED = auto()  # Something outside the game stopped it.
    FAILED = auto()  # The game or its latency did not work.
    REPLACED = auto()  # It was completed, and then the experimenter had the session redone.


Status = ParticipantStatus | SessionStatus | AttemptStatus

_P, _S, _A = ParticipantStatus, SessionStatus, AttemptStatus
# After a crash or a restore, an attempt in any of the live states may turn out to have a result.
_ENDED = (_A.COMPLETED, _A.INTERRUPTED, _A.FAILED)

MOVES: dict[Status, tuple[Status, ...]] = {
    _P.ACTIVE: tuple(each for each in _P if each is not _P.ACTIVE),
    _P.BETWEEN_VISITS: (_P.ACTIVE, _P.ABANDONED, _P.WITHDRAWN),
    _P.FINISHED: (_P.ACTIVE, _P.WITHDRAWN),
    _P.ABANDONED: (_P.ACTIVE, _P.WITHDRAWN),
    _P.SCREENED_OUT: (_P.ACTIVE, _P.WITHDRAWN),
    _P.STOPPED: (_P.ACTIVE, _P.WITHDRAWN),
    _P.UNMATCHED: (_P.ACTIVE, _P.WITHDRAWN),
    _P.WITHDRAWN: (),
    # A redo makes a session pending, and undoing that gives it back the state that it had.
    _S.PENDING: (_S.PLAYED, _S.DONE, _S.MISSING),
    _S.PLAYED: (_S.DONE, _S.PENDING),
    _S.DONE: (_S.PENDING,),
    _S.MISSING: (_S.PENDING,),
    _A.REQUESTED: (_A.STARTING, *_ENDED),
    _A.STARTING: (_A.READY, *_ENDED),
    _A.READY: (_A.PLAYING, *_ENDED),
    _A.PLAYING: _ENDED,
    _A.VIRTUAL: _ENDED,
    _A.COMPLETED: (_A.REPLACED,),
    _A.INTERRUPTED: (_A.COMPLETED,),  # A browser game's log may come after we stopped waiting.
    _A.FAILED: (),
    _A.REPLACED: (_A.COMPLETED,),
}

UNDER_WAY = (_P.ACTIVE, _P.BETWEEN_VISITS)
"""The states of a participant who is expected to go on."""

LIVE = tuple(status for status in AttemptStatus if _A.INTERRUPTED in MOVES[status])
"""The states of an attempt that has no result yet."""


def require_move(old: Status, new: Status) -> None:
    """A move that is not in the table is a fault of ours, and must never reach the database."""
    if new not in MOVES[old]:
        raise ValueError(f"A status cannot move from {old} to {new}.")
