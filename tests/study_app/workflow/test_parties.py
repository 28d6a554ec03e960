"""A party of two, and what its members share."""

from datetime import timedelta

import pytest
import sqlalchemy as sa

from drizzle.match import Reason, Result
from study_app.design.compiling.studyfile import load_plan
from study_app.design.statuses import LIVE, AttemptStatus, Kind
from study_app.storage.models import Attempt, Match, Participant, Party, Session, now
from study_app.workflow.experimenter import changes, redo
from study_app.workflow.people import withdrawal
from study_app.workflow.playing import attempts, chaining, matches, setbacks, waiting
from study_app.workflow.procedure.ordering import Fill, balance_of
from tests.support.actors import COMPLETED
from tests.support.parties import seated, write_party_study
from tests.support.studies import exported, run, stored

pytestmark = pytest.mark.both_databases

STUDY = "on_withdrawal = 'erase'\n[questions]\nstandard = []"


def start(database, match_id):
    matches.move(database, match_id, AttemptStatus.REQUESTED, AttemptStatus.STARTING)
    matches.move(database, match_id, AttemptStatus.STARTING, AttemptStatus.READY)


def play(database, position):
    matches.request(database, 1, position)
    for seat in waiting.next_in_line(database):
        attempts.record(database, seat.id, COMPLETED)


@pytest.fixture
def pair(folder, database):
    write_party_study(folder, "latency_ms = [0, 50, 100, 200]", STUDY)
    seated(database, "ab")


def test_a_party_has_one_order_and_one_place_in_the_balance(folder, database, pair):
    seated(database, "cd")
    for position in range(1, 5):
        play(database, position)
    first, second, third = (
        [each.condition for each in stored(folder, Session) if each.participant_id == person]
        for person in (1, 2, 3)
    )
    assert first == second != third
    with database.read() as tx:
        balance = balance_of(database, tx, Kind.REAL, load_plan(folder))
    assert sorted(balance.sequences[0]) == [Fill(0, 0), Fill(0, 0), Fill(1, 0), Fill(1, 1)]
    assert balance.everyone == Fill(4, 2)


@pytest.mark.parametrize(
    "lose", [withdrawal.withdraw, lambda database, key: changes.exclude(database, key, "Asleep")]
)
def test_a_party_that_the_analysis_would_leave_out_frees_its_place(folder, database, pair, lose):
    for position in range(1, 5):
        play(database, position)
    lose(database, 1)
    with database.read() as tx:
        balance = balance_of(database, tx, Kind.REAL, load_plan(folder))
    assert {balance.everyone, *balance.sequences[0]} == {Fill(0, 0)}


def test_one_match_has_a_seat_for_each_and_they_are_completed_together(folder, database, pair):
    second, first = (matches.request(database, person, 1) for person in (2, 1))
    assert waiting.next_in_line(database) == [first, second]
    [match] = stored(folder, Match)
    assert [(each.match_id, each.seat) for each in stored(folder)] == [(match.id, 1), (match.id, 2)]
    assert first.spec.page.seed == second.spec.page.seed == match.seed
    assert first.ticket != second.ticket
    assert [first.folder, second.folder] == [folder.attempt(c, 1, 1) for c in ("P001", "P002")]

    start(database, match.id)
    won = Result(status="completed", reason="won", started=True)
    for result in (COMPLETED, won):
        attempts.record(database, first.id, result)
        assert [each.status for each in stored(folder)] == ["ready", "ready"]
    attempts.record(database, second.id, won)
    assert [(each.status, each.end_reason) for each in stored(folder)] == [
        ("completed", "destroyed"),
        ("completed", "won"),
    ]


def test_a_match_has_one_turn_in_the_queue_and_waits_for_all_its_seats(database, pair):
    matches.request(database, 1, 1)
    behind = [matches.request(database, each, 1) for each in seated(database, "cd")]
    with database.read() as tx:
        assert waiting.keep_place(database, tx, tx.get_one(Attempt, behind[0].id)) == 2
    with database.write() as tx:
        tx.execute(sa.update(Attempt).filter_by(id=2).values(seen_at=now() - timedelta(minutes=1)))
    assert waiting.next_in_line(database) == behind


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
    assert [each.last for each in troubles] == ["other_player", "interrupted"]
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
        assert [(row["participant"], row["status"]) for row in exported("--table", "attempts")] == [
            ("P002", "completed"),
            ("P002", "interrupted"),
        ]
        # The party breaks up there when its other member next comes.
        whole = {"party_broke_up": "false", "participant_status": "active"}
        assert exported()[0] == kept | whole

    withdrawal.withdraw(database, 2)
    assert stored(folder, Party) == stored(folder, Match) == []
