"""Which games are chained, and what becomes of one whose turn never comes."""

import json
from types import SimpleNamespace

import pytest

from drizzle.match import STARTED_FILE, Reason, Result
from study_app.design.compiling.studyfile import load_plan
from study_app.design.statuses import LIVE, AttemptStatus
from study_app.orchestrator.handover import places_taken
from study_app.storage.models import Attempt
from study_app.workflow.people import withdrawal
from study_app.workflow.playing import attempts, matches, waiting
from tests.support.actors import COMPLETED
from tests.support.studies import exported, stored, write_study

UNRATED, PAIRS = '[design]\nrate = "never"', "[design]\ntrials = 2"
LEFT = Result.cut_short(Reason.CLOSED, started=True)


def make_ready(database, attempt_id):
    with database.read() as tx:
        match_id = tx.get_one(Attempt, attempt_id).match_id
    matches.move(database, match_id, AttemptStatus.REQUESTED, AttemptStatus.STARTING)
    matches.move(database, match_id, AttemptStatus.STARTING, AttemptStatus.READY)
    return attempt_id


def starts(person):
    return make_ready(person.database, person.presses_enter().id)


def asks_for_next(person, **fields):
    return json.loads(person.transport.request("/game/next", person.form(**fields)[1])[2])


def state(person, upcoming):
    return json.loads(person.transport.request(f"/game?attempt={upcoming['attempt']}")[2])["state"]


def test_games_are_chained_until_a_page_is_due(folder, database, visit):
    write_study(folder, "latency_ms = [0, 100, 300]", UNRATED, practice_seconds=1)
    person = visit().gets_ready()
    practice = starts(person)
    assert asks_for_next(person) is None
    attempts.record(database, practice, COMPLETED)
    last, seen = starts(person.reloads()), []
    while upcoming := asks_for_next(person):
        assert asks_for_next(person) == upcoming
        attempts.record(database, last, COMPLETED)
        last = make_ready(database, upcoming["attempt"])
        seen.append(upcoming)
    assert [(each["heading"], each["leads_on"]) for each in seen] == [
        ("Session 2/3", True),
        ("Session 3/3", False),
    ]
    assert seen[0]["progress"] < seen[1]["progress"]
    holds = {each.spec.hold for each in attempts.with_status(database, *AttemptStatus)[2:]}
    assert [hold.gap_s for hold in holds] == [pytest.approx(1.2)]


def test_a_chained_trial_gets_the_seed_that_it_would_get_after_a_pause(folder, database, visit):
    write_study(folder, more=PAIRS)
    person = visit().gets_ready()
    assert "Session 1/2 · Game 1 of 2" in person.html
    first, upcoming = starts(person), asks_for_next(person)
    assert (upcoming["heading"], upcoming["leads_on"]) == ("Session 1/2 · Game 2 of 2", False)
    asks_for_next(person, call_off=upcoming["attempt"])
    attempts.record(database, first, COMPLETED)
    assert 'class="notice">That' not in person.reloads().html
    assert person.plays(COMPLETED).step == "rate"
    one, called_off, two = stored(folder)
    assert one.seed != called_off.seed == two.seed
    assert (called_off.end_reason, two.flags) == ("called_off", [])
    assert exported()[0]["attempts"] == "2"


@pytest.mark.parametrize("design", [UNRATED, PAIRS])
def test_an_interrupted_game_calls_off_the_next_and_is_played_again(
    folder, database, visit, design
):
    write_study(folder, more=design)
    person = visit().gets_ready()
    first, upcoming = starts(person), asks_for_next(person)
    assert state(person, upcoming) == "waiting"
    attempts.record(database, first, LEFT)
    assert state(person, upcoming) == "over"
    assert "That game was interrupted." in person.reloads().html
    assert "data-turn" not in person.html  # So it waits for a key.
    person.finishes()
    assert [row["flags"] for row in exported()] == ["retried", ""]


def test_a_server_that_fails_ahead_of_its_turn_leaves_the_game_before_alone(
    folder, database, visit
):
    write_study(folder, more=PAIRS)
    person = visit().gets_ready()
    first, upcoming = starts(person), asks_for_next(person)
    attempts.record(database, upcoming["attempt"], Result.cut_short(Reason.SERVER_ERROR))
    attempts.record(database, first, COMPLETED)
    assert "could not run properly" in person.reloads().html
    assert "Game 2 of 2" in person.html


def test_only_its_player_can_call_off_a_game_and_only_before_play(folder, database, visit):
    write_study(folder, more=UNRATED)
    person, other = visit().gets_ready(), visit().gets_ready()
    first, upcoming = starts(person), asks_for_next(person)
    assert state(other, upcoming) == "over"
    asks_for_next(other, call_off=upcoming["attempt"])
    for wrong in (first, "", "x", "9" * 30):
        asks_for_next(person, call_off=wrong)
    held = attempts.with_status(database, AttemptStatus.REQUESTED)[0]
    held.folder.mkdir(parents=True)
    (held.folder / STARTED_FILE).touch()
    asks_for_next(person, call_off=held.id)
    assert len(attempts.with_status(database, *LIVE)) == 2


def test_a_withdrawal_ends_both_games(folder, database, visit):
    write_study(folder, more=PAIRS)
    person = visit().gets_ready()
    starts(person)
    assert asks_for_next(person)
    withdrawal.withdraw(database, 1)
    assert not attempts.with_status(database, *LIVE)


def test_a_chained_game_keeps_its_players_place(folder, database, visit):
    write_study(folder, more=UNRATED)
    person, other = visit().gets_ready(), visit().gets_ready()
    first = starts(person)
    other.presses_enter()
    upcoming = asks_for_next(person)
    assert waiting.next_in_line(database)[0].id == upcoming["attempt"]
    runs = [SimpleNamespace(match_id=first, follows=None)]
    runs.append(SimpleNamespace(match_id=upcoming["attempt"], follows=first))
    assert places_taken(runs) == places_taken(runs[1:]) == 1


@pytest.mark.parametrize(
    ("design", "client", "seconds"),
    [
        (UNRATED, "browser", [11, 3.3]),
        (PAIRS, "browser", [14.3, 14.3]),
        (UNRATED, "pygame", [11, 11]),
        ("", "browser", [11, 11]),
    ],
)
def test_the_estimate_allows_for_chained_games(folder, design, client, seconds):
    write_study(
        folder,
        "latency_ms = [0, 400]",
        design,
        session_seconds=2,
        countdown_seconds=3,
        client=client,
    )
    steps = load_plan(folder).steps
    assert [step.seconds for step in steps if step.name == "play"] == pytest.approx(seconds)


def test_a_game_that_was_called_off_hides_no_failure(folder, database, visit, experimenter):
    write_study(folder, more=PAIRS)
    person = visit().gets_ready()
    first = starts(person)
    assert asks_for_next(person)
    assert "The last game failed" not in experimenter.reloads().html
    attempts.record(database, first, Result.cut_short(Reason.LATENCY_CHECK))
    assert "The last game failed: latency_check" in experimenter.reloads().html
