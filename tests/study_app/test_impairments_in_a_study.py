"""A study with a bad network, from its file to its export."""

import json

import pytest
from msgspec import structs

from drizzle.match import Measurements
from drizzle.network import Delay
from study_app.design.compiling import studyfile
from study_app.design.compiling.studyfile import load_plan
from study_app.errors import StudyError
from tests.support.actors import COMPLETED
from tests.support.designs import begins, listed, staircase, walks, write_design
from tests.support.flags import flags_of
from tests.support.studies import exported, run, stored, write_study

SIMULATED = ("--kind", "simulated")
EXTERNAL = "[external]\nserver = ['s', '{port}']\nclient = ['c', '{port}', '--loss={loss_percent}']"


def test_bots_meet_each_impairment_and_what_was_planned_raises_no_flag(folder):
    (folder.path / "steps.csv").write_text("time_s,rtt_ms\n0,50\n1,300\n", "utf-8")
    (folder.path / "link.down").write_text("10\n20\n900\n", "utf-8")
    conditions = listed(
        "latency_ms = 50\nspike_ms = 600\nspike_every_s = 2",
        "trace = 'steps.csv'",
        "trace = 'link.down'",
        "latency_ms = 100\nloss_percent = 10",
        "bandwidth_kbps = 8",
        "latency_ms = 100\nupstream_share = 0.9",
        "latency_ms = 200\njitter_ms = 100",
    )
    write_design(folder, 'order = "listed"', "", conditions, session_seconds=4)
    assert run("simulate", "--participants", 1).exit_code == 0
    rows = exported(*SIMULATED)
    assert {flag for row in rows for flag in row["flags"].split(";")} <= {"", "no_input"}
    spiked, stepped, linked, lossy, thin, uneven, jittery = (
        {name: float(cell) for name, cell in row.items() if cell.replace(".", "", 1).isdigit()}
        for row in rows
    )
    assert (spiked["spikes"], spiked["spike_measured_ms"]) == (2, 600)
    assert spiked["frame_gap_max_ms"] > 600
    assert (stepped["rtt_max_ms"], linked["frame_gap_max_ms"]) == pytest.approx((301, 880), abs=35)
    assert 5 < lossy["packet_loss_percent"] < 15 and lossy["rtt_p95_ms"] > 200
    assert 80 < thin["link_use_percent"] <= 100 and thin["rtt_p95_ms"] > 200
    assert (uneven["upstream_wait_ms"], uneven["downstream_wait_ms"]) == (90, 10)
    assert jittery["rtt_mean_ms"] == pytest.approx(200, rel=0.03) and jittery["rtt_sd_ms"] > 25
    events = exported("--table", "events", *SIMULATED)
    times = [float(each["time_s"]) for each in events if each["event"] == "network_spike"]
    assert times == pytest.approx(list(map(float, rows[0]["spike_times_s"].split(";"))), abs=0.02)


@pytest.mark.parametrize(
    ("asked", "got", "flag"),
    [
        ({"jitter_ms": 50}, {"rtt_sd_ms": 1}, "jitter_off"),
        ({"spike_ms": 200}, {"spike_measured_ms": 180}, "spike_off"),
        ({"loss_percent": 5}, {"packets": 2000, "packet_loss_percent": 2}, "loss_off"),
        ({}, {"packets": 2000, "packet_loss_percent": 1}, "loss_off"),
        ({"bandwidth_kbps": 50}, {"link_use_percent": 120}, "bandwidth_off"),
        ({"upstream_share": 0.8}, {"upstream_wait_ms": 50}, "split_off"),
        (
            {"spike_ms": 200},
            {"planned_rtt_p50_ms": 100, "planned_rtt_p95_ms": 300},
            "latency_drift",
        ),
    ],
)
def test_an_impairment_that_is_off_is_flagged(asked, got, flag):
    measured = Measurements(rtt_p50_ms=101, rtt_p95_ms=103, **got)
    assert flags_of(measured, Delay(100, **asked)) == [flag]


def test_a_trace_is_pinned_and_an_edit_of_it_is_another_treatment(folder, visit):
    write_design(folder, "", "trace = ['lte.csv']")
    people = []
    for level in (70, 90):
        (folder.path / "lte.csv").write_text(f"time_s,rtt_ms\n0,{level}\n10,{level}0", "utf-8")
        people.append(begins(visit()))
    (folder.path / "lte.csv").unlink()
    assert [each.presses_enter().spec.delay.steady_ms for each in people] == [70, 90]
    assert len({each.treatment.identity() for each in stored(folder)}) == 2
    with pytest.raises(StudyError, match=r"Cannot read the trace .*lte\.csv"):
        load_plan(folder)


JITTER = "latency_ms = [100]\njitter_ms = [30, 50]"


def test_a_file_may_name_only_the_jitter_that_there_is(folder):
    write_design(folder, "", JITTER, network="jitter_version = 2")
    assert {each.network.jitter_version for each in load_plan(folder).treatments} == {2}
    write_design(folder, "", JITTER, network="jitter_version = 1")
    with pytest.raises(StudyError, match=r"Take out network\.jitter_version"):
        load_plan(folder)


@pytest.mark.parametrize("is_locked", [False, True])
def test_those_who_enrolled_with_the_first_jitter_go_on_and_are_pooled_by_what_they_met(
    folder, visit, monkeypatch, is_locked
):
    write_design(folder, "", JITTER)
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("study_app.design.treatment.JITTER_VERSION", 1)
        earlier_release.setattr("study_app.design.study.JITTER_VERSION", 1)
        if is_locked:
            assert run("lock").exit_code == 0
        finished, half_way, only_enrolled = (begins(visit()) for _ in range(3))
        walks(finished)
        while half_way.step != "rate":
            half_way.plays(COMPLETED)
    checked = run("check").output
    assert "Jitter went from version 1 to 2" in checked and "different pools" in checked
    assert "are not used" not in checked
    for person in (half_way, only_enrolled, begins(visit())):
        walks(person)

    jittery = [
        each.treatment.network for each in stored(folder) if each.treatment.network.jitter_ms
    ]
    assert [each.jitter_version for each in jittery] == [1, 1, 1, 2, 2, 2, 2, 2]
    pools = {row["participant"]: row["study_pool"] for row in exported()}
    assert len({pools["P001"], pools["P002"], pools["P003"]}) == 3
    assert pools["P003"] == pools["P004"]
    assert json.loads(run("analyze", "--json").stdout)["left_out"] == {
        "P001": "played under other settings: network.jitter_version was 1 and not 2",
        "P002": "played under other settings: they met both versions of jitter",
    }


def test_check_refuses_what_the_back_end_cannot_do_and_names_those_that_can(folder):
    write_design(folder, "", "loss_percent = [0, 2]")
    result = run("check")
    assert result.exit_code == 1
    assert "relay back end cannot do loss" in result.stderr and "divert" in result.stderr


@pytest.mark.parametrize(
    ("factors", "reason"),
    [
        ("spike_ms = [100]\nspike_every_s = [0.5]", "never end"),
        ("spike_length_ms = [100, 200]", "would change nothing"),
        ("upstream_share = [1.5]", "upstream_share"),
    ],
)
def test_impairments_that_make_no_sense_are_refused(folder, factors, reason):
    write_design(folder, "", factors)
    with pytest.raises(StudyError, match=reason):
        load_plan(folder)


def test_a_staircase_that_would_run_the_wrong_way_is_refused(folder):
    write_design(folder, "", "", staircase(factor="bandwidth_kbps"))
    with pytest.raises(StudyError, match="cannot vary bandwidth_kbps"):
        load_plan(folder)


def test_a_games_own_option_or_placeholder_keeps_its_meaning(folder):
    game = "from drizzle import Game\nimport msgspec\n"
    game += "class Options(msgspec.Struct, frozen=True):\n    trace: str = ''\n"
    game += "class Mine(Game):\n    options = Options()\n    def on_start(self, world): pass\n"
    (folder.path / "mine.py").write_text(game, "utf-8")
    write_design(folder, "", "trace = ['red']", name="mine.py")
    plan = load_plan(folder)
    for each in (*plan.treatments, *plan.practices):
        assert (each.game.options, each.network.trace) == ({"trace": "red"}, "")
    write_design(folder, "", "loss_percent = [70]\nspike_ms = [100]", EXTERNAL)
    plan = load_plan(folder)
    (treatment,), (practice,) = plan.treatments, plan.practices
    assert treatment.game.options == practice.game.options == {"loss_percent": 70}
    assert (treatment.network.loss_percent, treatment.network.spike_ms) == (0, 100)


def test_a_blind_dashboard_does_not_name_the_impairment_that_was_off(folder, experimenter, visit):
    write_design(folder, "", "spike_ms = [200]")
    got = Measurements(spike_measured_ms=0, rtt_p50_ms=150, planned_rtt_p50_ms=148)
    begins(visit()).plays(structs.replace(COMPLETED, measurements=got))
    html = experimenter.opens("/dashboard").html
    assert "spike_off" in html and "planned to vary</td><td>+2.0" in html
    experimenter.submits("switch/blind")
    for path in ("/dashboard", "/dashboard/participants/1"):
        assert "impairment_off" in experimenter.opens(path).html
        assert "spike" not in experimenter.html


@pytest.mark.parametrize("idle", ["jitter_ms", "warp_min_ms"])
def test_a_running_study_keeps_an_idle_factor_until_its_design_is_edited(folder, monkeypatch, idle):
    write_study(folder, f"{idle} = [0, 20]")
    with pytest.raises(StudyError, match=idle):
        load_plan(folder)
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(studyfile, "plan_problems", lambda *_: ())
        running = load_plan(folder)
    assert load_plan(folder, running.study).pool == running.pool
    write_study(folder, f"{idle} = [0, 30]")
    with pytest.raises(StudyError, match=idle):
        load_plan(folder, running.study)
