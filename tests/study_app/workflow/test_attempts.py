import msgspec
import pytest

from drizzle.local.settings import LaggedSound
from drizzle.match.result import Result
from drizzle.match.telemetry import Measurements
from drizzle.network.impairments.delay import Delay
from study_app.design.compiling.studyfile import default_plan
from study_app.design.statuses import AttemptStatus
from study_app.storage.models import Attempt, Participant
from study_app.workflow.experimenter import changes
from study_app.workflow.playing import attempts, matches
from study_app.workflow.playing.flags import attempt_flags
from tests.support.actors import COMPLETED
from tests.support.studies import exported, stored, write_study

pytestmark = pytest.mark.both_databases


def test_a_retry_is_free_before_tick_zero_and_flagged_after(folder, person):
    write_study(folder)
    person.gets_ready()
    for _ in range(4):
        person.is_interrupted(started=False)
    assert "interrupted" in person.html
    person.plays(COMPLETED).rates(1, 1).is_interrupted().plays(COMPLETED)
    seeds = [attempt.seed for attempt in stored(folder)]
    assert (len(set(seeds[:5])), len(set(seeds))) == (1, 3)
    assert [(row["attempts"], row["flags"]) for row in exported()] == [("5", ""), ("2", "retried")]


def test_after_two_retries_the_session_is_missing_and_the_study_goes_on(folder, person):
    write_study(folder)
    assert "Session 1/2" in person.gets_ready().is_interrupted().is_interrupted().html
    assert "Session 2/2" in person.is_interrupted().html
    person.finishes()
    first, second = exported()
    assert (first["flags"], first["score"], first["responsiveness"]) == ("missing", "", "")
    assert (second["score"], second["participant_status"]) == ("70", "finished")


def test_importing_a_result_twice_changes_nothing(folder, person, database):
    write_study(folder)
    person.gets_ready().plays(COMPLETED).rates(2, 2)
    before = exported()
    attempts.record(database, 1, Result(status="interrupted", reason="x", started=True))
    assert exported() == before


def test_an_attempt_is_claimed_once(person, database):
    launch = person.gets_ready().presses_enter()
    claims = [matches.move(database, launch.match_id, "requested", "starting") for _ in range(2)]
    assert claims == [True, False]


def test_the_practice_has_no_latency_and_comes_before_the_order(folder, person):
    spec = person.gets_ready().presses_enter().spec
    assert (spec.delay.rtt_ms, spec.match.compensation.time_warp, spec.match.limit_ticks) == (
        0,
        False,
        450,
    )
    assert exported() == []
    person.plays(COMPLETED)
    assert [row["position"] for row in exported()] == [str(n) for n in range(1, 11)]


def test_no_seed_goes_with_a_position_or_a_condition(folder, visit):
    write_study(folder)
    for _ in range(4):  # Each order comes twice.
        visit().gets_ready().finishes()
    assert len({row["seed"] for row in exported()}) == 8


def test_abandoning_frees_a_sequence(folder, visit, database):
    write_study(folder, factors="")
    for _ in range(10):
        visit().gets_ready()
    changes.abandon(database, 4)
    visit().gets_ready()
    sequences = [participant.sequence for participant in stored(folder, Participant)]
    assert (sorted(sequences[:10]), sequences[10]) == (list(range(10)), sequences[3])


def test_a_plain_shuffle_gives_each_person_every_condition(folder, visit):
    write_study(folder, factors="", more="[design]\norder = 'shuffle'")
    for _ in range(3):
        visit().gets_ready()
    played = [(row["latency_ms"], row["time_warp"]) for row in exported()]
    orders = {tuple(played[start : start + 10]) for start in (0, 10, 20)}
    assert len(orders) > 1
    assert {len(set(order)) for order in orders} == {10}


@pytest.mark.parametrize(
    ("ticks", "measured", "flags"),
    [
        (150, {}, []),
        (149, {"inputs": 0}, ["short", "no_input"]),
        (150, {"rtt_p95_ms": 130}, ["latency_drift"]),
        (150, {"frame_gap_max_ms": 900}, ["stalled"]),
        (150, {"rtt_p50_ms": 2}, ["latency_drift"]),
        (150, {"frame_rate_fps": 20, "focus_losses": 1}, ["focus_lost", "low_frame_rate"]),
    ],
)
def test_doubtful_sessions_are_flagged(ticks, measured, flags):
    sound = {"inputs": 3, "rtt_p50_ms": 101, "rtt_p95_ms": 103, "frame_rate_fps": 30}
    measurements = Measurements(**sound | measured)
    result = Result(
        status="completed",
        reason="",
        started=True,
        duration_s=ticks / 30,
        measurements=measurements,
    )
    treatment = default_plan().treatment({"latency_ms": 100})
    assert attempt_flags(result, treatment, treatment.network.delay(0), retry=0) == flags


def test_jitter_is_a_factor_and_the_measurements_are_exported(folder, person):
    factors = "latency_ms = [200]\njitter_ms = [40]\ntime_warp = [true]"
    unused = "\nloss_percent = 0\nspike_ms = 0\ntrace = ''\nframe_cap_fps = 0"
    write_study(folder, factors + unused, session_seconds=8)
    launch = person.gets_ready().presses_enter()
    assert launch.spec.delay == Delay(200, 40, launch.spec.match.seed, waits_for_start=True)
    person.plays()
    [row] = exported()
    only_external = {"delayed_bytes_up", "delayed_bytes_down", "quiet_end_s"}
    assert set(Measurements.__struct_fields__) - set(row) == only_external | {
        *LaggedSound.columns,
        "game_errors",
        "load_s",
        "pointer_lock_losses",
        "server_stall_ms",
        "undelayed_inputs",
    }
    assert (row["jitter_ms"], row["clamped_inputs"]) == ("40", "0")
    assert int(row["rollback_depth_max_ticks"]) >= 5
    assert int(row["corrections_jumped"]) > 0


def test_an_attempt_stores_what_was_really_played_and_the_export_reads_that(
    folder, person, database
):
    write_study(folder, "latency_ms = [70]", network="backend = 'system'", sound="off")
    launch = person.gets_ready().presses_enter()
    matches.move(database, launch.match_id, AttemptStatus.REQUESTED, AttemptStatus.STARTING)
    matches.move(database, launch.match_id, AttemptStatus.STARTING, AttemptStatus.READY, "netem")
    attempts.record(database, launch.id, msgspec.structs.replace(COMPLETED, rules_version=7))
    [attempt] = stored(folder)
    values = attempt.treatment.values()
    assert [values[name] for name in ("network.backend", "client.sound", "game.rules_version")] == [
        "netem",
        False,
        7,
    ]
    with database.write() as tx:
        tx.get(Attempt, 1).treatment = attempt.treatment.changing("network", latency_ms=71)
    assert exported()[0]["latency_ms"] == "71"


def test_a_move_that_is_not_in_the_table_never_reaches_the_database(folder, person, database):
    write_study(folder)
    person.gets_ready().is_interrupted()
    with pytest.raises(ValueError, match="from interrupted to failed"), database.write() as tx:
        tx.get(Attempt, 1).status = AttemptStatus.FAILED
    assert stored(folder)[0].status == "interrupted"
