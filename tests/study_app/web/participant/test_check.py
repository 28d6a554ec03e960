import re

import msgspec
import pytest

from drizzle.match.result import Result
from drizzle.match.telemetry import Measurements
from study_app.design.compiling.studyfile import load_plan
from study_app.orchestrator.address import last_address, publish
from study_app.storage.models import Participant
from study_app.workflow.experimenter import changes
from study_app.workflow.playing import attempts
from tests.support.actors import DEMOGRAPHICS
from tests.support.live import free_port
from tests.support.studies import exported, run, stored, write_study

pytestmark = pytest.mark.both_databases

GOOD = {"keyboard": "true", "frame_rate_fps": 60, "rtt_ms": 40}
CHECK = "[check]\nmax_rtt_ms = 80\ntries = 2"
SONA = "[recruitment]\nplatform = 'sona'"


@pytest.mark.parametrize(
    ("reading", "advice"),
    [
        ({"keyboard": ""}, "real keyboard"),
        ({"frame_rate_fps": 20}, "too slowly"),
        ({"frame_rate_fps": "inf"}, "too slowly"),
        ({"frame_rate_fps": 28.5}, "power saving is on"),
        ({"rtt_ms": 80.1}, "connection is too slow"),
        ({"rtt_ms": "nan"}, "could not reach"),
        ({"rtt_ms": -1}, "could not reach"),
    ],
)
def test_a_failed_try_gives_advice_and_a_double_click_spends_one(folder, visit, reading, advice):
    write_study(folder, more=CHECK)
    person = visit().consents()
    form = person.form(**GOOD | reading)
    person.opens(*form).opens(*form)
    assert (person.step, advice in person.html, "once more" in person.html) == ("check", True, True)
    assert person.opens("/demographics").step == "check"
    assert person.submits(**GOOD).step == "demographics"


@pytest.mark.parametrize(("least", "step"), [(29, "demographics"), (50, "check")])
def test_a_browser_held_to_30_fails_only_where_more_is_needed(folder, visit, least, step):
    write_study(folder, more=f"[check]\nmin_frame_rate_fps = {least}")
    person = visit().consents().submits(**GOOD | {"frame_rate_fps": 30})
    assert (person.step, "power saving is on" in person.html) == (step, step == "check")


def test_a_game_that_needs_a_mouse_is_checked_for_that_and_not_for_keys(folder, visit):
    write_study(folder, more=CHECK, name="target-selection")
    person = visit().consents()
    assert "data-key" not in person.html
    assert "did not see a mouse" in person.submits(**GOOD).html
    assert person.submits(**GOOD | {"keyboard": "false"}, mouse="true").step == "demographics"


def test_recruits_are_checked_by_default_and_their_round_trip_is_allowed_for(
    folder, visit, database
):
    write_study(folder, "latency_ms = [100]", SONA)
    person = visit().opens("/?id=11").consents()
    assert "connection is too slow" in person.submits(**GOOD | {"rtt_ms": 101}).html
    launch = person.submits(**GOOD).submits(**DEMOGRAPHICS).submits().presses_enter()
    assert launch.spec.tolerance_ms == 1000 + GOOD["rtt_ms"]


@pytest.mark.parametrize(
    ("game", "factors", "more", "least"),
    [
        ("saucer-shoot", "latency_ms = [0, 50]", SONA, 29),
        ("saucer-shoot", "latency_ms = [100, 0, 75]", "[check]", 50),
        ("pointing", "input_lag_ms = [0, 100]", SONA, 50),
        ("pointing", "input_lag_ms = [0, 100]", "[check]\ntries = 1", 50),
        ("pointing", "frame_cap_fps = [30, 60]", "[check]", 50),
        ("pointing", "frame_cap_fps = [0, 60, 120]", "[check]", 114),
        ("pointing", "input_lag_ms = [0, 100]", "[check]\nMin_Frame_Rate_Fps = 29", 29),
    ],
)
def test_the_frame_rate_that_is_needed_follows_the_study(folder, game, factors, more, least):
    write_study(folder, factors, more, name=game)
    assert load_plan(folder).study.settings.check.min_frame_rate_fps == least


def test_a_game_in_its_own_window_is_for_sonas_lab_studies_and_never_for_prolific(folder):
    external = "[external]\nserver = ['s', '{port}']\nclient = ['c', '{port}']"
    prolific = SONA.replace("sona", "prolific")
    for game, client in ((external, ""), ("[game]", "client = 'pygame'")):
        folder.study_file.write_text(f"{game}\n{client}\n{SONA}", "utf-8")
        assert load_plan(folder).study.settings.check is None
        folder.study_file.write_text(f"{game}\n{client}\n{prolific}", "utf-8")
        assert "at their own computers" in run("check").stderr


def test_a_study_with_video_in_any_condition_needs_a_decoder(folder, visit):
    write_study(folder, "streaming = ['graphics', 'video']", CHECK)
    person = visit().consents().submits(**GOOD, video="false")
    assert (person.step, "cannot show the game" in person.html) == ("check", True)
    assert person.submits(**GOOD, video="true").step == "demographics"


def test_the_way_out_is_polite_takes_no_place_and_can_be_undone(folder, visit, database):
    codes = "completion_code = 'DONE'\nscreened_out_code = 'TRIED'"
    write_study(folder, more=f"{CHECK}\n[recruitment]\nplatform = 'sona'\n{codes}")
    slow = visit().opens("/?id=1").consents().submits().submits()
    keyless = visit().opens("/?id=2").consents().submits(leave="yes")
    for page in (slow.html, keyless.html, slow.opens("/?id=1").html):
        assert ["nothing wrong" in page, "TRIED" in page, "DONE" in page] == [True, True, False]
    people = stored(folder, Participant)
    assert [(each.status, each.sequence) for each in people] == [("screened_out", None)] * 2
    code = changes.resume_code(database, people[0].id)
    assert visit().opens("/resume").submits(code=code).submits(**GOOD).step == "demographics"


@pytest.mark.parametrize(
    ("latency", "fresh", "own", "added"),
    [("added", 30, 30, 100), ("total", 30, 30, 70), ("total", "", 40, 60), ("total", 500, 80, 20)],
)
def test_a_game_allows_for_the_participants_own_round_trip(
    folder, visit, database, latency, fresh, own, added
):
    write_study(folder, "latency_ms = [100]", CHECK, f"latency = '{latency}'")
    person = visit().consents().submits(**GOOD).submits(**DEMOGRAPHICS).submits()
    person.submits(rtt_ms=fresh)
    [launch] = attempts.with_status(database, "requested")
    assert (launch.spec.delay.rtt_ms, launch.spec.tolerance_ms) == (added, 1000 + own)
    measured = Measurements(rtt_p50_ms=own + added + 1, rtt_p95_ms=own + added + 5)
    result = Result(status="completed", reason="time_limit", started=True, measurements=measured)
    attempts.record(database, launch.id, result)
    [row] = exported()
    assert (row["latency_ms"], float(row["own_rtt_ms"]), row["latency_is"]) == ("100", own, latency)
    assert row["flags"] == ""


def test_bots_pass_the_check_in_virtual_time(folder):
    write_study(folder, "latency_ms = [100]", CHECK, "latency = 'total'")
    run("simulate", "--participants", 1)
    assert [row["participant_status"] for row in exported("--kind", "simulated")] == ["finished"]


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({"network": "latency = 'total'"}, "needs a [check] table"),
        ({"network": "latency = 'total'", "more": CHECK}, "0 ms is out of reach"),
        ({"more": CHECK, "client": "pygame"}, "tests the browser"),
    ],
)
def test_a_check_that_cannot_work_is_refused(folder, study, message):
    write_study(folder, **study)
    assert message in run("check").stderr


@pytest.mark.parametrize("restarted", [True, False])
def test_an_outage_of_ours_spends_no_try(folder, visit, restarted):
    write_study(folder, more="[check]\ntries = 1")
    person, gateway = visit().consents(), last_address(folder)
    changed = {"started_at": 1.0} if restarted else {"port": free_port()}
    publish(folder, msgspec.structs.replace(gateway, **changed))
    assert "our fault" in person.submits(**GOOD | {"rtt_ms": ""}).html
    assert person.submits(**GOOD).step == "demographics"


def test_someone_who_gave_up_on_one_device_can_go_on_with_another(folder, visit):
    write_study(folder, more=CHECK)
    phone = visit().consents().submits(leave="yes")
    code = re.search(r"type <strong>([\w-]+)", phone.html)[1]
    laptop = visit().opens("/resume").submits(code=code)
    assert laptop.submits(leave="yes").submits(again="yes").step == "check"
    assert "Try again" not in laptop.submits().submits().html  # They are out of tries.
    assert visit().opens("/resume").submits(code=code).step == "done"
