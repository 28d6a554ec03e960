"""A party of two, which these tests form as a lobby would."""

from datetime import timedelta

import pytest
import sqlalchemy as sa

from drizzle.match import Reason, Result
from study_app.design.compiling.studyfile import load_plan
from study_app.design.statuses import LIVE, AttemptStatus, Kind
from study_app.storage.models import Attempt, Match, Participant, Party, Session, now
from study_app.workflow.experimenter import redo
from study_app.workflow.people import enrolment, withdrawal
from study_app.workflow.playing import attempts, chaining, matches, setbacks, waiting
from study_app.workflow.procedure import progress
from study_app.workflow.procedure.ordering import Fill, balance_of, form_party
from tests.support.actors import COMPLETED
from tests.support.studies import exported, run, stored, write_study

pytestmark = pytest.mark.both_databases

STUDY = "on_withdrawal = 'erase'\n[questions]\nstandard = []"


def enrol(database, token):
    return enrolment.enrol(database, load_plan(database.folder).study, token)


def read_instructions(database, token):
    progress.submit_page(database, token, "instructions", None, lambda _: {})


def start(database, match_id):
    matches.move(database, match_id, AttemptStatus.REQUESTED, AttemptStatus.STARTING)
    matches.move(database, match_id, AttemptStatus.STARTING, AttemptStatus.READY)


def play(database, position):
    matches.request(database, 1, position)
    for seat in waiting.next_in_line(database):
        attempts.record(database, seat.id, COMPLETED)


@pytest.fixture
def formed(folder, database):
    write_study(folder, "latency_ms = [0, 50, 100, 200]", STUDY)
    people = [enrol(database, token) for token in "ab"]
    with database.write() as tx:
        form_party(tx, [tx.get_one(Participant, each) for each in people])


@pytest.fixture
def pair(database, formed):
    for token in "ab":
        read_instructions(database, token)


def test_a_party_has_one_order_and_one_place_in_the_balance(folder, database, pair):
    enrol(database, "c")
    read_instructions(database, "c")
    for position in range(1, 5):
        play(database, position)
    first, second, alone = (
        [each.condition for each in stored(folder, Session) if each.participant_id == person]
        for person in (1, 2, 3)
    )
    assert first == second != alone
    with database.read() as tx:
        balance = balance_of(database, tx, Kind.REAL, load_plan(folder))
    assert sorted(balance.sequences[0]) == [Fill(0, 0), Fill(0, 0), Fill(1, 0), Fill(1, 1)]
    assert balance.parties == Fill(2, 1)


def test_one_match_has_a_seat_for_each_once_both_have_come(folder, database, formed):
    read_instructions(database, "a")
    assert matches.request(database, 1, 1) is None
    read_instructions(database, "b")
    second, first = (matches.request(database, person, 1) for person in (2, 1))
    assert waiting.next_in_line(database) == [first, second]
    [match] = stored(folder, Match)
    assert [(each.match_id, each.seat) for each in stored(folder)] == [(match.id, 1), (match.id, 2)]
    assert first.spec.match.seed == second.spec.match.seed == match.seed
    assert first.ticket != second.ticket
    assert [first.folder, second.folder] == [folder.attempt(c, 1, 1) for c in ("P001", "P002")]

    start(database, match.id)
    assert [each.status for each in stored(folder)] == ["ready", "ready"]
    attempts.record(database, first.id, COMPLETED)
    assert matches.live_statuses(database) == {match.id: "ready"}
    attempts.record(database, second.id, Result(status="completed", reason="won", started=True))
    assert [each.end_reason for each in stored(folder)] == ["destroyed", "won"]


def test_a_match_has_one_turn_in_the_queue_and_waits_for_all_its_seats(database, pair):
    matches.request(database, 1, 1)
    alone = enrol(database, "c")
    read_instructions(database, "c")
    behind = matches.request(database, alone, 1)
    with database.read() as tx:
        assert waiting.keep_place(database, tx, tx.get_one(Attempt, behind.id)) == 2
    with database.write() as tx:
        tx.execute(
            sa.update(Attempt).filter_by(seat=2).values(seen_at=now() - timedelta(minutes=1))
        )
    assert waiting.next_in_line(database) == [behind]


def test_one_who_leaves_ends_the_match_and_the_next_for_both_at_their_own_cost(
    folder, database, pair
):
    play(database, 1)
    leaver = matches.request(database, 2, 2)
    start(database, leaver.match_id)
    upcoming = [chaining.request_next(database, person).attempt_id for person in (2, 1)]
    chained = waiting.next_in_line(database)
    assert [(each.id, each.follows) for each in chained] == [
        (each, leaver.match_id) for each in upcoming[::-1]
    ]
    attempts.record(database, leaver.id, Result.cut_short(Reason.CLOSED, started=True))
    reasons = [each.end_reason for each in stored(folder)[2:]]
    assert reasons == ["other_seat", "closed", "called_off", "called_off"]
    with database.read() as tx:
        troubles = [setbacks.trouble(tx.get_one(Participant, p).session_at(2)) for p in (1, 2)]
    assert [each.last for each in troubles] == ["outage", "interrupted"]
    play(database, 2)
    *_, cut_short, _, again = stored(folder, Match)
    assert again.seed != cut_short.seed


def test_a_redo_and_its_undoing_go_for_both(folder, database, pair):
    play(database, 1)
    redo.redo(database, 2, 1)
    assert [each.status for each in stored(folder)] == ["replaced"] * 2
    redo.undo(database, 1, 1)
    assert [each.status for each in stored(folder)] == ["completed"] * 2


def test_an_erasure_takes_one_seat_and_the_last_takes_the_party(
    folder, database, pair, tmp_path, monkeypatch
):
    play(database, 1)
    matches.request(database, 1, 2)
    assert run("backup", folder.path / "before.zip").exit_code == 0
    withdrawal.withdraw(database, 1)
    assert not attempts.with_status(database, *LIVE)
    assert [(each.seat, each.end_reason) for each in stored(folder)] == [
        (2, "destroyed"),
        (2, "other_seat"),
    ]
    assert [each.party_id for each in stored(folder, Participant)] == [None, 1]
    assert "P001" not in stored(folder, Party)[0].seed
    kept = exported()[0]

    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("DRIZZLE_INSTANCE", str(tmp_path / "restored"))
        assert run("restore", folder.path / "before.zip").exit_code == 0
        assert [row["participant"] for row in exported("--table", "attempts")] == ["P002"] * 2
        assert exported()[0] == kept

    withdrawal.withdraw(database, 2)
    assert stored(folder, Party) == stored(folder, Match) == []
