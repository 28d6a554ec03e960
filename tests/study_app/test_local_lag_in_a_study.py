"""A study of the player's own machine, from its file to its export."""

import webbrowser

import pytest
from click.testing import CliRunner
from msgspec import structs

from drizzle.commands import main
from drizzle.local import LocalImpairments
from drizzle.match import Measurements
from study_app.analysis.report.methods.local import local_sentences
from study_app.analysis.study.data import read_study
from study_app.design.compiling.studyfile import load_plan
from study_app.design.statuses import Kind
from study_app.errors import StudyError
from tests.support.actors import COMPLETED
from tests.support.designs import begins, listed, staircase, walks, write_design
from tests.support.flags import flags_of
from tests.support.studies import exported, run, stored

EXTERNAL = "[external]\nserver = ['s', '{port}']\nclient = ['c', '{port}', '--fps={frame_cap_fps}']"


def test_bots_meet_each_impairment_and_what_was_planned_raises_no_flag(folder, database):
    conditions = listed(
        "input_lag_ms = 120\nlatency_ms = 50\ntime_warp = true",
        "frame_cap_fps = 2\ntime_warp = true",
        "frame_cap_fps = 10\nframe_loss_percent = 40",
        "frame_jitter_ms = 30",
    )
    write_design(folder, 'order = "listed"', "", conditions, session_seconds=3)
    assert run("simulate", "--participants", 1).exit_code == 0
    rows = exported("--kind", "simulated")
    assert {flag for row in rows for flag in row["flags"].split(";")} <= {"", "no_input"}
    lagged, capped, lossy, uneven = (
        {name: float(cell) for name, cell in row.items() if cell.replace(".", "", 1).isdigit()}
        for row in rows
    )
    assert lagged["input_lag_p95_ms"] == 120 and 170 < lagged["input_to_frame_p50_ms"] < 205
    assert (capped["frame_rate_fps"], capped["frame_gap_max_ms"]) == (2, 500)
    assert 20 < lossy["lost_frames_percent"] == lossy["planned_lost_frames_percent"] < 60
    assert uneven["frame_time_sd_ms"] == pytest.approx(30 / 6**0.5, rel=0.2)


def test_the_practice_has_none_but_the_same_cursor(folder):
    factors = "input_lag_ms = [80]\ncursor = ['delayed']\nframe_cap_fps = [10]"
    write_design(folder, "", factors, name="target-selection", practice_seconds=1)
    plan = load_plan(folder)
    assert plan.local(plan.practices[0], 5) == LocalImpairments(cursor="local", seed=5)
    assert plan.local(plan.treatments[0], 5) == LocalImpairments(
        input_lag_ms=80, cursor="delayed", frame_cap_fps=10, seed=5
    )


def test_a_staircase_varies_the_input_lag(folder, visit):
    write_design(folder, "", "", staircase(factor="input_lag_ms", start=60, reversals=2))
    person = begins(visit())
    person.plays(COMPLETED).plays(COMPLETED)
    lags = [each.treatment.client.input_lag_ms for each in stored(folder)]
    assert (sorted(lags), person.step) == ([0, 60], "compare")


@pytest.mark.parametrize(
    ("factors", "more", "reason"),
    [
        ("cursor = ['local', 'delayed']", "", "has no pointer"),
        ("frame_cap_fps = [30, 60]", "", "would change nothing"),
        ("frame_cap_fps = [0.5]", "", "at least 1"),
        ("frame_jitter_ms = [40]", "", "33 ms apart"),
        ("frame_cap_fps = [1]\nframe_loss_percent = [50]", "", "could stand still"),
        ("", staircase(factor="frame_cap_fps", start=30, step=5), "cannot vary frame_cap_fps"),
        ("frame_cap_fps = [9]\ninput_lag_ms = [0, 50]", EXTERNAL, "has its own client"),
    ],
)
def test_what_cannot_apply_is_refused(folder, factors, more, reason):
    write_design(folder, "", factors, more)
    with pytest.raises(StudyError, match=reason):
        load_plan(folder)


def test_a_games_own_option_or_placeholder_keeps_its_meaning(folder):
    game = "from drizzle import Game\nimport msgspec\n"
    game += "class Options(msgspec.Struct, frozen=True):\n    cursor: str = ''\n"
    game += "class Mine(Game):\n    options = Options()\n    def on_start(self, world): pass\n"
    (folder.path / "mine.py").write_text(game, "utf-8")
    for factors, more, name, options in (
        ("cursor = ['delayed']", "", {"name": "mine.py"}, {"cursor": "delayed"}),
        ("frame_cap_fps = [144]", EXTERNAL, {}, {"frame_cap_fps": 144}),
    ):
        write_design(folder, "", factors, more, **name)
        plan = load_plan(folder)
        (treatment,) = plan.treatments
        assert (treatment.game.options, plan.local(treatment, 1)) == (options, None)


@pytest.mark.parametrize(("presses", "is_off"), [(3, True), (0, False)])
def test_a_move_may_wait_for_a_frame_and_a_press_may_not(presses, is_off):
    got = Measurements(inputs=presses, input_lag_p50_ms=66, input_lag_p95_ms=82)
    assert ("input_lag_off" in flags_of(got, input_lag_ms=50)) == is_off


def test_a_blind_dashboard_does_not_name_the_impairment_that_was_off(folder, experimenter, visit):
    write_design(folder, "", "frame_cap_fps = [10]")
    got = Measurements(frames_over_cap=4, input_lag_p50_ms=71.5, input_lag_p95_ms=72)
    begins(visit()).plays(structs.replace(COMPLETED, measurements=got))
    assert "frame_cap_off" in experimenter.opens("/dashboard").html
    experimenter.submits("switch/blind")
    for path in ("/dashboard", "/dashboard/participants/1"):
        html = experimenter.opens(path).html
        assert "impairment_off" in html
        assert not [each for each in ("frame_cap", "input_lag", "71.5") if each in html]


def test_a_base_lag_that_is_entered_afterwards_is_in_the_methods(folder, visit, database):
    write_design(folder, "", "input_lag_ms = [0, 50]")
    got = Measurements(input_to_frame_p50_ms=41, refresh_rate_hz=144)
    walks(begins(visit()).plays(structs.replace(COMPLETED, measurements=got)))
    folder.study_file.write_text(
        "base_lag_ms = 28\n" + folder.study_file.read_text("utf-8"), "utf-8"
    )
    text = " ".join(local_sentences(read_study(database, Kind.REAL)))
    assert "of their own of 28 ms" in text and "41 ms" in text and "144 Hz" in text


def test_calibrate_writes_and_opens_the_page_that_flashes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(webbrowser, "open", (opened := []).append)
    assert CliRunner().invoke(main, ["calibrate", "--base-lag"]).exit_code == 0
    assert "slow motion" in (page := tmp_path / "base-lag.html").read_text("utf-8")
    assert opened == [page.resolve().as_uri()]
