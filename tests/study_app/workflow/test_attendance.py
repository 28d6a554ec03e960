"""A party between the lobby and its end, in virtual time."""

from datetime import timedelta

import pytest

from drizzle.match import Reason, Result
from study_app.design.statuses import LIVE, AttemptStatus
from study_app.errors import StudyError
from study_app.storage.models import Match, Participant, Party, Presence, Session, now
from study_app.workflow.experimenter import changes, redo
from study_app.workflow.people import moving, withdrawal
from study_app.workflow.playing import attempts, browser_attempts, chaining, matches, setbacks
from study_app.workflow.procedure import practice
from study_app.workflow.together import attendance
from study_app.workflow.together.attendance import Heartbeat, Outlook, Ready, Situation
from tests.support.actors import COMPLETED
from tests.support.parties import NO_QUESTIONS, seated, write_party_study
from tests.support.party_games import play_together
from tests.support.studies import stored

TWO_GAMES = "latency_ms = [0, 200]"


class Pair:
    def __init__(self, folder, database, more=NO_QUESTIONS, **game):
        write_party_study(folder, TWO_GAMES, f"{more}\n[lobby]\nrejoin_seconds = 11", **game)
        self.database, self.ids, self.start = database, seated(database, "ab"), now()

    def ask(self, what):
        with self.database.read() as tx:
            return [what(tx.get_one(Participant, each)) for each in self.ids]

    @property
    def steps(self):
        return self.ask(lambda each: each.next_step.key)

    @property
    def statuses(self):
        return self.ask(lambda each: each.status)

    def at(self, seconds):
        return self.start + timedelta(seconds=seconds)

    def presses_enter(self, person, seconds, rtt_ms=None):
        position = self.ask(lambda each: each.next_step.position)[person - 1]
        assert attendance.get_ready(self.database, person, position, rtt_ms, self.at(seconds))

    def says(self, person, seconds, ready=None):
        place = self.ask(attendance.place_of)[person - 1]
        return attendance.hear(self.database, person, Heartbeat(place, ready), self.at(seconds))

    def plays(self):
        play_together(self.database, self.ids)

    def ends_early(self, person, reason, started=True):
        position = self.ask(lambda each: each.next_step.position)[0]
        seat = matches.request(self.database, person, position)
        attempts.record(self.database, seat.id, Result.cut_short(reason, started=started))

    @property
    def troubles(self):
        return self.ask(lambda each: setbacks.trouble(each.session_at(each.next_step.position)))


@pytest.fixture
def pair(folder, database):
    return Pair(folder, database)


@pytest.mark.both_databases
def test_a_match_is_made_only_when_all_are_ready_just_now(folder, pair, monkeypatch):
    monkeypatch.setattr(matches, "own_round_trip", lambda _, ms: ms)  # as in a study with a check
    pair.presses_enter(1, 0)
    assert pair.says(1, 1, Ready.YES)[:2] == ("waiting", 1)
    assert stored(folder, Presence)[0].seen_at == pair.at(0)  # That was no news.
    pair.says(1, 1, Ready.NO)
    pair.presses_enter(2, 2, rtt_ms=22)
    pair.presses_enter(1, 9, rtt_ms=11)  # By now the other has fallen silent.
    assert not stored(folder, Match)
    assert pair.says(2, 10, Ready.YES) == Outlook(Situation.PLAYING)
    assert [each.own_rtt_ms for each in stored(folder)] == [11, 22]
    pair.ends_early(2, Reason.CLOSED)
    pair.presses_enter(2, 11)
    stale = attendance.hear(pair.database, 1, Heartbeat("play/1/0", Ready.YES), pair.at(11))
    assert (stale.state, len(stored(folder, Match))) == ("moved", 1)


def test_an_outage_breaks_no_party_but_a_silent_member_does(folder, database, pair):
    pair.plays()
    pair.presses_enter(1, 0)
    pair.presses_enter(2, 0)
    assert [pair.says(1, t).others_left_s for t in (500, 505, 510)] == [None, None, 3]
    assert pair.says(1, 513).state == pair.says(2, 514).state == "over"
    assert pair.statuses == ["unmatched"] * 2
    assert pair.ask(lambda each: bool(each.left_party_at)) == [False, True]
    assert [each.status for each in stored(folder, Session)] == ["done", "pending"] * 2
    assert not attempts.with_status(database, *LIVE)
    with pytest.raises(StudyError, match="lost a player"):
        redo.redo(database, 1, 1)


@pytest.mark.parametrize(("earlier", "status"), [(0, "unmatched"), (1, "finished")])
def test_a_finished_game_is_kept_when_the_others_log_never_comes(
    folder, database, pair, earlier, status
):
    for _ in range(earlier):
        pair.plays()
    seat = matches.request(database, 1, earlier + 1)
    matches.move(database, seat.match_id, AttemptStatus.REQUESTED, AttemptStatus.STARTING)
    browser_attempts.take_our_parts(database, seat.match_id, [COMPLETED] * 2)
    attempts.record(database, seat.id, COMPLETED)
    states = [pair.says(1, t, Ready.MATCH).state for t in (0, 5, 10, 13)]
    assert states[-2:] == ["playing", "over"]
    assert [each.status for each in stored(folder)[-2:]] == ["completed", "interrupted"]
    assert pair.statuses == [status] * 2


def test_one_players_retries_lose_the_session_for_both(pair):
    for person in (1, 2, 2):
        pair.ends_early(person, Reason.CLOSED)
    assert [each[:2] for each in pair.troubles] == [("other_player", False), ("interrupted", True)]
    pair.ends_early(2, Reason.CLOSED)
    assert pair.steps == ["play/2"] * 2


def test_whoever_stops_over_anothers_false_starts_has_lost_their_party(database, pair):
    for _ in range(3):
        pair.ends_early(2, Reason.CLOSED, started=False)
    setbacks.stop(database, 1)
    assert pair.statuses == ["unmatched"] * 2
    assert pair.ask(lambda each: (bool(each.left_party_at), each.fraction_done)) == [
        (False, 1),
        (True, 1),
    ]


def test_whose_game_keeps_failing_is_stopped_and_frees_the_other(pair):
    for _ in range(5):
        pair.ends_early(2, Reason.LATENCY_CHECK)
    assert [each.last for each in pair.troubles] == ["failure"] * 2
    pair.ends_early(2, Reason.LATENCY_CHECK)
    assert pair.statuses == ["unmatched", "stopped"]
    assert pair.ask(lambda each: each.may_try_again) == [False, False]


@pytest.mark.parametrize("leave", [withdrawal.withdraw, changes.abandon])
@pytest.mark.parametrize(("games", "status"), [(1, "unmatched"), (2, "finished")])
def test_leaving_breaks_a_party_only_while_games_remain(folder, pair, leave, games, status):
    for _ in range(games):
        pair.plays()
    leave(pair.database, 2)
    assert pair.statuses[0] == status
    assert bool(stored(folder, Party)[0].broke_up_at) == (games == 1)


def test_a_code_to_resume_leads_to_no_game(database, pair):
    changes.abandon(database, 2)
    assert moving.by_code(database, changes.resume_code(database, 2), "new")
    assert pair.statuses == ["unmatched"] * 2


def test_undoing_a_redo_that_one_never_came_to_leaves_both_finished(folder, database, pair):
    pair.plays()
    pair.plays()
    redo.redo(database, 1, 1)
    assert [pair.says(1, t).state for t in (0, 5, 10, 13)][-2:] == ["waiting", "over"]
    redo.undo(database, 1, 1)
    assert pair.statuses == ["finished"] * 2
    assert stored(folder, Party)[0].broke_up_at is None


def test_both_practise_again_and_either_pauses_both(folder, database):
    pair = Pair(folder, database, practice_seconds=5)
    pair.plays()
    practice.practise_again(database, 2)
    assert pair.steps == ["practice/0"] * 2
    pair.plays()
    match_id = matches.request(database, 1, 1).match_id
    matches.move(database, match_id, AttemptStatus.REQUESTED, AttemptStatus.STARTING)
    matches.move(database, match_id, AttemptStatus.STARTING, AttemptStatus.READY)
    assert chaining.request_next(database, 1)
    pair.plays()
    chaining.call_off_next(database, 2, None)
    assert pair.ask(lambda each: chaining.was_paused(each.session_at(2))) == [True, True]
