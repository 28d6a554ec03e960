import threading

import pytest

from drizzle.hosting import capacity as measuring
from study_app.design.compiling.studyfile import load_plan
from study_app.orchestrator.headroom import Headroom, note_headroom
from study_app.storage import doorbell
from tests.support.parties import write_party_study
from tests.support.studies import write_study

IDLE = Headroom(places=20, games=0, late_ms=0)


def with_default_capacity(folder, *factors):
    write_study(folder, *factors, network="# The capacity is left out.")
    return load_plan(folder)


def test_a_machine_half_as_fast_or_with_half_the_cores_holds_half_the_games(monkeypatch):
    def places(cores, tick_s):
        monkeypatch.setattr(measuring, "local_cores", lambda: cores)
        monkeypatch.setattr(measuring, "_tick_s", lambda: tick_s)
        return measuring.local_places.__wrapped__()

    assert places(2, 2e-4) == places(1, 1e-4) == places(2, 1e-4) // 2 > 1
    assert places(1, 10) == 1


@pytest.mark.parametrize(
    ("count", "shares"), [(1, {2: 0, 10: 1}), (2, {2: 1, 10: 1}), (12, {2: 2, 10: 10})]
)
def test_games_go_to_idle_machines_first_and_then_in_proportion_to_places(count, shares):
    games = {2: 0, 10: 0}  # by the machine's places
    for _ in range(count):
        games[min(games, key=lambda places: measuring.fullness(games[places], places))] += 1
    assert games == shares


@pytest.mark.parametrize(
    ("modes", "games"),
    [(["graphics", "sprites"], 20), (["graphics", "image"], 2), (["video", "characters"], 2)],
)
def test_the_default_capacity_is_that_of_the_heaviest_mode(folder, modes, games):
    assert IDLE.capacity(folder, with_default_capacity(folder, f"streaming = {modes}")) == games


def test_the_default_capacity_counts_each_seat_of_a_match(folder):
    write_party_study(folder, "latency_ms = [0, 100]", players=4, network="# no capacity")
    assert IDLE.capacity(folder, load_plan(folder)) == 5


def test_while_ticks_run_late_the_default_admits_nobody_but_a_chosen_capacity_holds(folder):
    plan, late = with_default_capacity(folder), Headroom(places=20, games=7, late_ms=11)
    assert late.capacity(folder, plan) == 7
    write_study(folder, network="capacity = 9")
    assert late.capacity(folder, plan) == 9


def test_a_changed_capacity_reaches_those_enrolled_and_outlasts_a_broken_file(
    folder, visit, database
):
    write_study(folder, network="capacity = 9")
    pinned = visit().gets_ready().presses_enter().plan
    write_study(folder, network="capacity = 1")
    assert IDLE.capacity(folder, pinned) == 1
    folder.study_file.write_text("[network", "utf-8")
    assert IDLE.capacity(folder, pinned) == 1


def test_a_request_for_a_game_wakes_the_orchestrator(folder, visit):
    write_study(folder)
    person, rung = visit().gets_ready(), threading.Event()
    with doorbell.answering(folder, rung.set):
        person.submits()
        assert rung.wait(60)


def test_the_dashboard_shows_the_headroom(folder, experimenter):
    with_default_capacity(folder)
    note_headroom(folder, Headroom(places=20, games=7, late_ms=1.5))
    page = experimenter.opens("/dashboard").html
    assert ("7 of 20 places" in page, "overloaded" in page) == (True, False)
    note_headroom(folder, Headroom(places=20, games=7, late_ms=30))
    assert "Newcomers wait" in experimenter.opens("/dashboard").html
