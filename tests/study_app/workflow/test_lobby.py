"""The lobby in virtual time. A test that names a fault is of one that other platforms have had."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
import sqlalchemy as sa
from hypothesis import given
from hypothesis import strategies as st

from study_app.design.compiling.studyfile import load_plan
from study_app.design.statuses import Kind
from study_app.storage.models import Participant, Party, Presence, now
from study_app.workflow.experimenter import changes
from study_app.workflow.people import enrolment, moving, withdrawal
from study_app.workflow.procedure import parting
from study_app.workflow.procedure.ordering import balance_of
from study_app.workflow.together import lobby
from study_app.workflow.together.matching import Waiter, decide
from tests.support.parties import NO_QUESTIONS, seated, to_the_lobby, write_party_study

START = now()


def at(seconds):
    return START + timedelta(seconds=seconds)


class Room:
    def __init__(self, database):
        self.database, self.ids = database, {}

    def visit(self, name, seconds, kind=Kind.REAL):
        if name not in self.ids:
            self.ids[name] = to_the_lobby(self.database, name, kind)
        return lobby.ask(self.database, self.ids[name], at=at(seconds))

    def __getitem__(self, name):
        with self.database.read() as tx:
            return tx.get_one(Participant, self.ids[name])

    @property
    def parties(self):
        names = {key: name for name, key in self.ids.items()}
        with self.database.read() as tx:
            found = tx.scalars(sa.select(Party).order_by(Party.id))
            return [[names[each.id] for each in party.members] for party in found]


@pytest.fixture
def room(folder, database):
    write_party_study(folder)
    return Room(database)


@given(
    st.lists(
        st.tuples(st.sampled_from("ab"), st.integers(0, 90), st.integers(85, 100)), min_size=1
    ),
    st.integers(2, 4),
)
def test_the_rule_seats_full_parties_of_one_line_in_the_order_of_coming(people, size):
    visitor, *others = (
        Waiter(key, line, size, at(since), at(seen), 60)
        for key, (line, since, seen) in enumerate(people)
    )
    ruling = decide(visitor, others, at(100), held=False)
    here = [visitor, *(e for e in others if e.line == visitor.line and e.seen_at >= at(92))]
    line = [each.id for each in sorted(here, key=lambda each: each.since)]
    seats = [each.id for party in ruling.parties for each in party]
    assert all(len(party) == size for party in ruling.parties)
    assert seats == line[: len(line) // size * size]
    assert ruling.goes_home == (visitor.id not in seats and visitor.since <= at(40))


def test_fault_a_closed_tab_still_counts_as_waiting(room):
    room.visit("ann", 0)
    assert room.visit("ben", 9).missing == 1
    lobby.leave(room.database, room.ids["ben"])
    assert room.visit("cy", 10).missing == 1
    assert room.visit("ann", 11) is None
    assert room.visit("di", 9000).missing == 1
    assert room.parties == [["ann", "cy"]]
    assert room["ben"].status == "active"
    assert (room["ann"].waited_s, room["cy"].waited_s) == (11, 1)
    waited_s = room["ben"].waited_s
    assert room.visit("ben", 9100) is None
    assert (room["ben"].status, room["ben"].waited_s) == ("unmatched", waited_s)


def test_fault_one_slow_reader_blocks_the_group(room, folder, database):
    room.ids["slow"] = enrolment.enrol(database, load_plan(folder).study, "slow")
    assert room.visit("slow", 0) is None
    room.visit("ann", 1)
    room.visit("ben", 2)
    assert room.parties == [["ann", "ben"]]
    write_party_study(folder, more="[check]", practice_seconds=5)
    opening = [step.name for step in load_plan(folder).steps[:5]]
    assert opening == ["check", "demographics", "instructions", "lobby", "practice"]


@pytest.mark.parametrize("first", ["ann", "ben"])
def test_fault_the_time_out_races_with_the_start(room, first):
    room.visit("ann", 0)
    assert room.visit("ann", 299).left_s == 1
    for name in (first, "ann", "ben"):
        room.visit(name, 300)
    expected = {"ann": ("unmatched", []), "ben": ("active", [["ann", "ben"]])}
    assert (room["ann"].status, room.parties) == expected[first]
    assert room["ann"].waited_s == 300


@pytest.mark.both_databases
def test_fault_a_burst_of_arrivals_seats_someone_twice(room, database):
    people = [to_the_lobby(database, f"token {number}") for number in range(40)]
    together = threading.Barrier(len(people))

    def comes(key):
        together.wait()
        lobby.ask(database, key, at=START)

    with ThreadPoolExecutor(len(people)) as threads:
        list(threads.map(comes, people))
    with database.read() as tx:
        sizes = Counter(tx.scalars(sa.select(Participant.party_id)))
        assert sizes == dict.fromkeys(tx.scalars(sa.select(Party.id)), 2)
        assert len(sizes) == 20


def test_fault_bots_start_the_timer(room):
    room.visit("bot", 0, Kind.SIMULATED)
    room.visit("bot", 200)
    room.visit("pilot", 200, Kind.PILOT)
    assert room.visit("ann", 201) == (1, 300)
    assert room.visit("ann", 301) == (1, 200)
    assert room.parties == []


def test_fault_a_game_that_starts_short_of_players_hangs(room, folder):
    write_party_study(folder, players=3)
    assert [room.visit(name, 0).missing for name in ("ann", "ben")] == [2, 1]
    withdrawal.withdraw(room.database, room.ids["ben"])
    assert room.visit("cy", 1).missing == 1
    for seconds in (299, 400):
        room.visit("ann", seconds)
        room.visit("cy", seconds)
    assert room.parties == []
    assert [(room[name].status, room[name].waited_s) for name in ("ann", "cy")] == [
        ("unmatched", 300)
    ] * 2


def test_only_those_who_would_play_the_same_games_are_seated_together(room, folder):
    room.visit("ann", 0)
    write_party_study(folder, "latency_ms = [0, 50]")
    assert room.visit("ben", 1).missing == 1
    write_party_study(folder, more=f'title = "Renamed"\n{NO_QUESTIONS}')
    room.visit("cy", 2)
    assert room.parties == [["ann", "cy"]]


def test_a_visit_writes_only_when_its_note_is_old_and_then_keeps_their_place(room, database):
    room.visit("ann", -7200)
    room.visit("ann", -7199)
    assert room["ann"].waited_s == 0
    room.visit("ann", -7196)
    assert room["ann"].waited_s == 4
    with database.write() as tx:
        tx.get_one(Presence, room.ids["ann"]).since = at(86_390)

    def held():
        with database.read() as tx:
            return balance_of(database, tx, Kind.REAL, load_plan(database.folder)).everyone.held

    assert held() == 0
    room.visit("ann", 86_400)  # However long the tests take, that is not long ago.
    assert held() == 1
    for seen_at in (None, at(-60)):  # Her tab was closed, or has fallen silent.
        with database.write() as tx:
            tx.get_one(Presence, room.ids["ann"]).seen_at = seen_at
        assert held() == 0


def test_a_code_to_resume_gives_a_new_wait_but_no_second_party(room, database):
    room.visit("ann", 0)
    room.visit("ann", 300)
    room.ids["ben"], _ = seated(database, ["ben", "cy"])
    with database.write() as tx:
        parting.break_up(database, tx, tx.get_one(Participant, room.ids["ben"]).party, [])
    ended_at = room["ben"].ended_at
    for name in ("ann", "ben"):
        assert moving.by_code(database, changes.resume_code(database, room.ids[name]), name * 2)
    assert room.visit("ann", 1000) == (1, 300)
    assert room["ann"].waited_s == 300
    assert room.visit("ben", 1000) is None
    assert (room["ben"].status, room["ben"].ended_at) == ("unmatched", ended_at)
