"""How the results of a match's seats come together. The test plays the pages and the orchestrator."""

import itertools
from datetime import timedelta

import pytest
import sqlalchemy as sa
from msgspec import structs

from drizzle.match import Ending, Measurements, Reason, Result
from study_app.design.joining.screening import Readings
from study_app.design.statuses import AttemptStatus
from study_app.design.steps.flags import ALL_MEANINGS, BLIND_MEANINGS, MEANINGS
from study_app.design.steps.play import Practice
from study_app.storage.models import Attempt, Participant, now
from study_app.workflow.people.withdrawal import withdraw
from study_app.workflow.playing import attempts, browser_attempts, flags, matches
from study_app.workflow.procedure import progress, screening
from study_app.workflow.together import parties
from tests.support.browser_games import packed
from tests.support.parties import NO_QUESTIONS, seated, to_the_lobby, write_party_study

SERVED = Result(status=Ending.COMPLETED, reason="", started=True)
OTHER_SEAT = Result.cut_short(Reason.OTHER_SEAT, started=True)
LIVE, COMPLETED = ["playing"] * 2, ["quit"] * 2


class Pair:
    def __init__(self, database, people):
        self.database, self.people = database, people

    def asks(self):
        with self.database.read() as tx:
            position = tx.get_one(Participant, self.people[0]).next_step.position
        self.seats = [matches.request(self.database, each, position) for each in self.people]
        self.match_id = self.seats[0].match_id
        return self

    def plays(self):
        self.asks()
        moves = AttemptStatus.REQUESTED, AttemptStatus.STARTING, AttemptStatus.READY
        for old, new in itertools.pairwise(moves):
            matches.move(self.database, self.match_id, old, new, "relay")
        for each in self.seats:
            browser_attempts.begin(self.database, each.id)
        return self

    def page_says(self, seat, **log):
        data = packed(**log)
        browser_attempts.receive(self.database, self.seats[seat - 1].id, data, 0, len(data))

    def page_closes(self, seat):
        browser_attempts.cut_short(self.database, self.seats[seat - 1].id, Reason.CLOSED)

    def we_say(self, first=SERVED, second=SERVED):
        browser_attempts.take_our_parts(self.database, self.match_id, [first, second])

    def goes_on_without(self, seat):
        with self.database.write() as tx:
            gone = [self.people[seat - 1]]
            browser_attempts.settle_without(self.database, tx, self.match_id, gone)

    def rows(self):
        with self.database.read() as tx:
            return [tx.get(Attempt, each.id) for each in self.seats]

    def ends(self):
        return [
            each.status if each.status == "playing" else each.end_reason for each in self.rows()
        ]


@pytest.fixture
def pair(folder, database):
    more = f"on_withdrawal = 'erase'\n{NO_QUESTIONS}\n[design]\nrepetitions = 10"
    write_party_study(folder, more=more)
    return Pair(database, seated(database, "ab"))


def test_a_crash_at_any_point_between_the_parts_loses_no_game_and_halves_no_match(
    pair, monkeypatch
):
    """The part is then on disk and not in the database. A page that has left never sends it again."""
    parts = [lambda: pair.page_says(1), lambda: pair.page_says(2), pair.we_say]

    def crash(*_):
        raise KeyboardInterrupt

    for order, at in itertools.product([(0, 1, 2), (0, 2, 1), (2, 1, 0)], range(3)):
        pair.plays()
        for done, part in enumerate(order):
            assert pair.ends() == LIVE
            with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
                if done == at:
                    patch.setattr(browser_attempts, "_settle", crash)
                parts[part]()
                crash()
            if done == at and 2 in order[: done + 1]:
                browser_attempts.recover(pair.database, pair.match_id, 2)
        assert pair.ends() == COMPLETED, (order, at)

    pair.plays().page_says(1)
    browser_attempts.recover(pair.database, pair.match_id, 2)
    pair.page_says(2)
    assert [(each.end_reason, each.started) for each in pair.rows()] == [
        ("server_stopped", True)
    ] * 2


def test_whoever_ends_a_match_has_the_reason_and_the_other_has_other_seat(pair):
    def finish():
        pair.plays().we_say()
        for seat in (1, 2):
            pair.page_says(seat)

    pair.plays().page_says(2, stopped="hidden")  # It does not wait for the server.
    assert pair.ends() == ["other_seat", "hidden"]
    with pair.database.read() as tx:
        assert not browser_attempts.ended_without_log(pair.database, tx.get(Attempt, 1))

    pair.plays().page_says(1, stopped="disconnected")  # as a page does, whoever is at fault
    assert pair.ends() == LIVE
    pair.we_say(OTHER_SEAT, Result.cut_short(Reason.DISCONNECTED, started=True))
    pair.page_says(2)  # Someone who plays alone could yet complete like this.
    attempts.record(pair.database, pair.seats[1].id, SERVED)
    assert pair.ends() == ["other_seat", "disconnected"]
    finish()

    pair.plays().we_say(OTHER_SEAT, SERVED)
    pair.page_closes(1)
    assert pair.ends() == LIVE
    pair.page_says(2, stopped="game_error", detail="Oops")
    assert [(each.status, each.detail) for each in pair.rows()] == [
        ("interrupted", None),
        ("failed", "Oops"),
    ]

    pair.plays().we_say()
    pair.page_says(1)
    pair.page_closes(1)
    assert pair.ends() == LIVE
    pair.page_closes(2)  # in the last instant
    assert pair.ends() == ["other_seat", "closed"]
    finish()

    for silent, ends in [([1], ["other_seat", "disconnected"]), ([], ["disconnected"] * 2)]:
        pair.plays().we_say()
        for seat in silent:
            pair.page_says(seat)
        with pair.database.write() as tx:
            tx.execute(sa.update(Attempt).values(seen_at=now() - timedelta(hours=2)))
        browser_attempts.end_overdue(pair.database)
        assert pair.ends() == ends


def test_a_match_has_started_for_all_or_for_none(pair):
    pair.asks().goes_on_without(2)
    assert [(e.end_reason, e.started) for e in pair.rows()] == [
        ("other_seat", False),
        ("no_client", False),
    ]
    seed = pair.seats[0].spec.page.seed
    assert pair.asks().seats[0].spec.page.seed == seed
    browser_attempts.cut_short(pair.database, pair.seats[0].id, Reason.CLOSED, started=True)
    assert [each.started for each in pair.rows()] == [True, True]
    assert pair.asks().seats[0].spec.page.seed != seed
    assert [each.retry for each in pair.rows()] == [1, 1]


def test_a_party_that_breaks_up_keeps_only_a_game_that_ran_to_its_end_for_all(pair):
    pair.plays().page_says(1)
    pair.goes_on_without(2)
    assert pair.ends() == ["other_seat", "disconnected"]

    pair.plays().we_say()
    pair.goes_on_without(2)  # The log of the one who stays is missing too.
    assert pair.ends() == ["other_seat", "disconnected"]

    pair.plays().we_say(second=structs.replace(SERVED, measurements=Measurements(quiet_end_s=9)))
    pair.page_says(1, inputs=[])
    pair.goes_on_without(2)
    pair.page_says(2)
    assert pair.ends() == ["quit", "disconnected"]
    assert [each.status for each in pair.rows()] == ["completed", "interrupted"]
    assert "other_path_quiet" in pair.rows()[0].flags


def test_a_flag_shows_on_the_others_row_and_outlasts_an_erasure(pair, folder):
    pair.plays().page_closes(1)
    pair.plays().we_say()
    pair.page_says(1, duration_ms=100, focus_losses=1)
    pair.page_says(2)
    own, met = (set(each.flags) for each in pair.rows())
    assert {"retried", "focus_lost", "other_no_input"} <= own
    assert met == {"retried", "no_input", "other_no_input", "other_focus_lost"}

    pair.plays()
    withdraw(pair.database, pair.people[0])
    pair.we_say(*[Result.cut_short(Reason.COMMAND_CRASHED, "What they said")] * 2)
    pair.page_says(2)
    assert not folder.match(pair.match_id).exists()
    assert [(each.end_reason, each.detail) for each in pair.rows()[1:]] == [("other_seat", None)]
    with pair.database.read() as tx:
        assert set(tx.scalar(sa.select(Attempt.flags).filter_by(status="completed"))) == met


def test_a_stall_of_the_server_flags_each_seat_once(pair):
    stalled = structs.replace(SERVED, measurements=Measurements(server_stall_ms=120))
    pair.plays().we_say(stalled, stalled)
    pair.page_says(1)
    pair.page_says(2)
    stalls = [[flag for flag in each.flags if "stall" in flag] for each in pair.rows()]
    assert stalls == [["server_stall"]] * 2


def test_the_others_flags_have_meanings_and_are_blinded():
    met = flags.met_by_others(MEANINGS)
    assert {"other_attention", "other_retried"}.isdisjoint(met)
    assert set(met) == {each for each in ALL_MEANINGS if each.startswith("other_")}
    blind = flags.blinded(met)
    assert "other_short" not in blind
    assert [each for each in blind if each.endswith("_off")] == ["other_impairment_off"]
    assert set(blind) <= {*ALL_MEANINGS, *BLIND_MEANINGS}


def test_each_seat_has_its_own_delay_and_chance_but_the_same_waits(folder, database):
    factors = "latency_ms = [100]\nother_latency_ms = [300]\njitter_ms = [20]\ninput_lag_ms = [5]"
    more, network = f"{NO_QUESTIONS}\n[check]\nmax_rtt_ms = 90", 'latency = "total"'
    write_party_study(folder, factors, more, practice_seconds=1, network=network)
    pair = Pair(database, [to_the_lobby(database, token) for token in "ab"])
    for person, token, own_rtt_ms in zip(pair.people, "ab", (10, 80), strict=True):
        readings = Readings(keyboard=True, mouse=True, frame_rate_fps=60, rtt_ms=own_rtt_ms)
        screening.record_try(database, person, 0, readings)
        progress.submit_page(database, token, "instructions", None, lambda _: {})
    with database.write() as tx:
        parties.seat(database, tx, [tx.get_one(Participant, each) for each in pair.people])
    waits, told = set(), []
    for _ in ("the practice", "a game"):
        specs = [each.spec for each in pair.asks().seats]
        levels = [each.treatment.network.latency_ms for each in pair.seats]
        waits |= {(s.seat.longest_ms, s.seat.checking_s, s.page.settle_ms) for s in specs}
        told.append(specs[0].program.values["latency_ms"])
        for each in pair.seats:
            attempts.record(database, each.id, SERVED)
        with database.write() as tx:
            for person in (tx.get_one(Participant, each) for each in pair.people):
                if isinstance(person.next_step, Practice):
                    progress.mark_passed(person, person.next_step)
                    progress.move_on(database, tx, person)
    first, second = specs
    assert len(waits) == 1 and first.seat.longest_ms >= 290
    assert [each.seat.delay.rtt_ms for each in specs] == [levels[0] - 10, levels[1] - 80]
    assert [each.seat.tolerance_ms for each in specs] == [1010, 1080]
    assert [(each.page.seat, each.page.players) for each in specs] == [(1, 2), (2, 2)]
    assert first.page.seed == second.page.seed == first.seat.delay.seed != second.seat.delay.seed
    assert first.page.local.seed != second.page.local.seed
    assert told == ["0,0", "{:g},{:g}".format(*levels)] and sorted(levels) == [100, 300]
    assert first.program.values["jitter_ms"] == "20"
    assert first.program.folder == str(folder.match(pair.match_id))
