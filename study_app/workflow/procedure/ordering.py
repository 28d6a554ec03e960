"""Gives a participant their sessions, in the order that the plan chooses.

A balanced order has several *sequences*, and each party holds a *place* in one. With
between-subject factors it first joins a *group*, and each group has its own sequences.

Invariants:
- The place is given once, after the practice, so that those who leave early never hold one.
- A place is held while every member has finished or is still going, and is not excluded. Places are
  counted and never stored, so leaving frees one. So does a long silence: most who quit never say so.
- Someone who has ended a visit is still going until their next is `OVERDUE_DAYS` late. They may
  come even then.
- A party counts with all its seats or with none, as it does in the analysis. So enrolment never opens
  for one person whom nobody could join.
- Each kind of participant, and each design, is balanced apart. So are parties with bots in empty
  seats, because they are analysed apart. Their people do count towards `design.participants`.
- Among equally full places, a party draws one. At a site it takes the next in that site's turns.
- The caller's transaction holds the write lock, so no two parties see the same counts.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import NamedTuple

import sqlalchemy as sa

from study_app.design.joining.sites import NamedSite
from study_app.design.orders.order import OrderHistory, PastSession
from study_app.design.plan import Plan, shared_plan
from study_app.design.questions.question import Value
from study_app.design.schedule import Group
from study_app.design.statuses import UNDER_WAY, Kind, ParticipantStatus
from study_app.design.study import Study
from study_app.storage.database import Database, Transaction
from study_app.storage.models import Participant, Party, Presence, Session, Version, now
from study_app.workflow.operation import current_operation, site_named

OVERDUE_DAYS = 7
_LEFT_THE_LOBBY = timedelta(seconds=30)  # after their page was last seen


class Fill(NamedTuple):
    """How full a group or a sequence is. The emptiest sorts first."""

    held: int
    finished: int


class Balance(NamedTuple):
    everyone: Fill  # of people, with those who have no place yet. The others are of parties.
    groups: list[Fill]
    sequences: list[list[Fill]]  # each group's, so none for an order that is not balanced
    apart: int = 0  # the parties that have another number of bots, and so are in none of those

    @property
    def parties(self) -> Fill:
        return _sum(self.groups)

    @property
    def still_needed(self) -> int | None:
        """How many more parties must finish for every place to be as full as the fullest."""
        parts = [each or [fill] for each, fill in zip(self.sequences, self.groups, strict=True)]
        if sum(map(len, parts)) == 1 and not self.sequences[0]:
            return None
        unit = math.lcm(*map(len, parts))
        fullest = max(len(each) * max(fill.held for fill in each) for each in parts)
        size = unit * max(math.ceil(fullest / unit), 1)
        return size * len(parts) - sum(fill.finished for each in parts for fill in each)


def _sum(fills: Iterable[Fill]) -> Fill:
    return Fill(*map(sum, zip(Fill(0, 0), *fills, strict=True)))


def balance_of(
    database: Database, tx: Transaction, kind: Kind, plan: Plan, bots: int = 0
) -> Balance:
    """The groups and the sequences are those of the parties that have so many `bots`."""
    idle_minutes = current_operation(database.folder, plan.study).idle_minutes
    versions = tx.scalars(sa.select(Version))
    alike = [each.id for each in versions if each.plan.design_identity == plan.design_identity]
    finished = Participant.status == ParticipantStatus.FINISHED
    going = (Participant.status == ParticipantStatus.ACTIVE) & (
        Participant.active_at >= now() - timedelta(minutes=idle_minutes)
    )
    going &= ~Participant.merged | (Participant.active_at <= now())  # That clock may be far ahead.
    if plan.design.visits:
        is_expected = Participant.due_at >= now() - timedelta(days=OVERDUE_DAYS)
        going |= Participant.status.in_(UNDER_WAY) & is_expected
    # Whoever has gone from the lobby must not keep out the one whom the others are waiting for.
    unseen = Presence.seen_at.is_(None) | (Presence.seen_at < now() - _LEFT_THE_LOBBY)
    has_gone = sa.exists().where(Presence.participant_id == Participant.id, unseen)
    players = plan.study.players
    units = (  # Each party is one, and so are all those who have none yet.
        sa.select(Party.id, Party.bots, Party.group_index, Party.sequence)
        .add_columns(sa.func.count().label("people"))
        .add_columns(sa.func.count().filter(finished).label("finished"))
        .outerjoin_from(Participant, Party)
        .where(Participant.kind == kind, Participant.version_id.in_(alike))
        .where(finished | going, Participant.exclusion_reason.is_(None))
        .where(Party.broke_up_at.is_(None), Party.id.is_not(None) | ~has_gone)
        .group_by(Party.id)
        .having(Party.id.is_(None) | (sa.func.count() + Party.bots == players))
        .subquery()
        .c
    )
    place = units.bots, units.group_index, units.sequence
    count = sa.func.count(units.id)
    parties = count, count.filter(units.finished == units.people)
    heads = sa.func.sum(units.people), sa.func.sum(units.finished)
    rows = tx.execute(sa.select(*place, *parties, *heads).group_by(*place)).all()
    places = {(row.group_index, row.sequence): Fill(*row[3:5]) for row in rows if row.bots == bots}
    people = (Fill(int(held), int(done)) for *_, held, done in rows)
    indices = range(len(plan.groups)) if plan.design.between else [None]
    return Balance(
        everyone=_sum(people),
        groups=[_sum(f for (of, _), f in places.items() if of == index) for index in indices],
        sequences=[
            [places.get((index, number), Fill(0, 0)) for number in range(group.sequences)]
            for index, group in zip(indices, plan.groups, strict=True)
        ],
        apart=sum(row[3] for row in rows if row.bots != bots),
    )


def is_full(database: Database, tx: Transaction, study: Study) -> bool:
    """Whether as many real participants as are wanted have finished or are under way."""
    if (wanted := current_operation(database.folder, study).participants) is None:
        return False
    return balance_of(database, tx, Kind.REAL, shared_plan(study)).everyone.held >= wanted


def _emptiest(
    fills: Sequence[tuple[int, ...]], chance: random.Random, site: NamedSite | None
) -> int:
    if site:
        return min(site.turns(len(fills)), key=lambda number: fills[number])
    least = min(fills)
    return chance.choice([number for number, fill in enumerate(fills) if fill == least])


def _with_parts(group: Group, fills: list[Fill]) -> list[tuple[int, ...]]:
    """Ties go to the rarest order of the blocks, and then inside them, so few people balance each."""
    parts = [group.parts(number) for number in range(len(fills))]
    inside, among = Counter[int](), Counter[int]()
    for (row, order), fill in zip(parts, fills, strict=True):
        inside[row] += fill.held
        among[order] += fill.held
    return [
        (fill.held, among[order], inside[row], fill.finished)
        for (row, order), fill in zip(parts, fills, strict=True)
    ]


def form_party(tx: Transaction, members: list[Participant]) -> Party:
    """Its seed stays when a member is erased, so that of several people has none of their codes."""
    first, *others = members
    for seat, member in enumerate(members, 1):
        member.seat = seat
    numbered, bots = Party.next_at(tx, first.site), first.study.players - len(members)
    tx.add(party := Party(seed="", members=members, bots=bots, **numbered))
    tx.flush()
    # A copied folder has the same seed and ids as its original, so only a code tells the sites apart.
    name = party.code if party.site else f"party {party.id}"
    party.seed = f"{first.seed}/{name if others else first.code}"
    return party


def _give_place(database: Database, tx: Transaction, party: Party) -> int:
    """Returns how many parties its group had already."""
    first, chance = party.members[0], random.Random(party.seed)
    plan, site = first.plan, site_named(database.folder, first.site) if first.site else None
    balance = balance_of(database, tx, first.kind, plan, party.bots)
    if plan.design.between:
        party.group_index = _emptiest(balance.groups, chance, site)
    if fills := balance.sequences[index := party.group_index or 0]:
        party.sequence = _emptiest(_with_parts(plan.groups[index], fills), chance, site)
    return sum(each.held for each in fills) if fills else balance.groups[index].held


def past_sessions(participant: Participant) -> list[PastSession]:
    answers: dict[int, dict[str, Value]] = defaultdict(dict)
    for answer in participant.answers if participant.ordered_sessions else ():
        answers[answer.position][answer.question] = answer.value
    return [
        PastSession(session.condition, answers[session.position], session.level_trial)
        for session in participant.visit_sessions
    ]


def add_sessions(database: Database, tx: Transaction, participant: Participant) -> None:
    """Add as many sessions as the order can choose now. Their whole party gets them."""
    plan = participant.plan
    if not plan.order.adaptive and len(participant.visit_sessions) == plan.session_count:
        return
    party, past = participant.party or form_party(tx, [participant]), past_sessions(participant)
    given, visit = len(participant.ordered_sessions), participant.visit
    earlier = 0 if given else _give_place(database, tx, party)
    group = plan.groups[party.group_index or 0]
    seed = party.seed + f"/visit {visit}" * (visit > 1)
    bookings = group.book(OrderHistory(seed, group.in_visit(party.sequence, visit), past))
    order = [each.condition for each in bookings]
    seats = plan.by_seat(order, earlier)[: participant.party_size]
    singled_out = plan.singled_out(order, earlier)
    for member, conditions in zip(party.members, seats, strict=True):
        member.sessions += [
            Session(
                position=position,
                visit=visit,
                singled_out=seat + 1,
                **booking._replace(condition=met)._asdict(),
            )
            for position, (booking, met, seat) in enumerate(
                zip(bookings, conditions, singled_out, strict=True), given + 1
            )
        ]
    tx.flush()
