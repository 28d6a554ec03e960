"""The columns that say who played with whom. Only studies with several seats have them."""

from collections.abc import Sequence
from typing import NamedTuple

from study_app.design.study import Study
from study_app.results.columns.column import Cell, Column, Source


def _match(source: Source) -> Cell:
    """A session's result may sum up several trials, and is then no stored attempt."""
    if not (source.attempt and source.session):
        return None
    seats = [source.attempt] if source.attempt.id else source.session.completed
    return ";".join(each.match.code for each in seats)


def _waited_minutes(source: Source) -> Cell:
    seconds = source.participant.waited_s
    return None if seconds is None else round(seconds / 60, 2)


PARTY = Column(
    "party",
    "string",
    "The code of those who played together. Empty for someone who never had a party.",
    lambda s: s.participant.party and s.participant.party.code,
)
MATCH = Column(
    "match",
    "string",
    "The code of the game, which its seats share. A session of several trials has one for each, "
    "separated by semicolons. Empty for a session that was not played to its end.",
    _match,
)
_SEAT = Column(
    "seat",
    "integer",
    "Their seat in all their party's games, from 1.",
    lambda s: s.participant.seat,
)
_BOTS = Column(
    "bots",
    "integer",
    "How many seats of the match bots held.",
    lambda s: s.attempt and s.attempt.treatment.company.bots,
)
_UNLIKE_SEATS = Column(
    "unlike_seats",
    "integer",
    "How many of the other seats had the levels of the other_ factors, where those differ from "
    "this seat's. The rest had the same as this one.",
    lambda s: s.attempt and s.attempt.treatment.company.unlike_seats,
)
_WAITED = Column(
    "waited_minutes",
    "number",
    "How long they waited in the lobby, whether or not a party came of it. Empty if they never "
    "got there.",
    _waited_minutes,
)
_BROKE_UP = Column(
    "party_broke_up",
    "boolean",
    "Whether their party lost a member before its last game. Its pending sessions were never played.",
    lambda s: s.participant.party and s.participant.party.broke_up_at is not None,
)
_LEFT = Column(
    "left_party",
    "boolean",
    "Whether their party broke up because they had gone.",
    lambda s: s.participant.party and s.participant.left_party_at is not None,
)

_ALSO = {
    "participant_status": "Or unmatched: they waited in vain for other players, or lost their party.",
    "session_status": "One that is pending after its party broke up was never played.",
    "flags": "other_ before a flag's name: another seat of the match had that flag.",
    "sequence": "A party shares one.",
    "group": "Partners on the two sides of an unequal condition are in different ones.",
}


_OF_BOTS = (
    "They are the last seats, and have no rows. A bot is a program in the game's server. It played "
    "under its seat's latency_ms, held steady, and had no other impairment."
)


class PartyColumns(NamedTuple):
    """By the tables that they stand in."""

    of_person: Sequence[Column] = ()
    of_seat: Sequence[Column] = ()  # for a table that has no other facts about the person
    of_match: Sequence[Column] = ()
    standing: Sequence[Column] = ()  # what may decide whether someone is analysed

    @property
    def names(self) -> set[str]:
        return {each.name for part in self for each in part}

    def explained(self, column: Column) -> Column:
        """Some of the columns that every study has can mean more among several players."""
        return column.saying_also(_ALSO) if self.standing else column


def party_columns(studies: Sequence[Study]) -> PartyColumns:
    players = max(study.players for study in studies)
    has_bots = any(study.seats_bots for study in studies)
    bots = _BOTS._replace(description=f"{_BOTS.description} {_OF_BOTS}") if has_bots else _BOTS
    if players == 1:
        return (
            PartyColumns([PARTY, _SEAT], [PARTY, _SEAT], [MATCH, bots])
            if has_bots
            else PartyColumns()
        )
    return PartyColumns(
        of_person=[PARTY, _SEAT, _WAITED, _BROKE_UP, _LEFT],
        of_seat=[PARTY, _SEAT],
        of_match=[MATCH, bots, *[_UNLIKE_SEATS] * (players > 2)],
        standing=[_BROKE_UP, _LEFT],
    )
