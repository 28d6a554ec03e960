"""A study whose sound comes late, from its file to its export."""

import re
import shutil

import pytest
from msgspec import structs

from drizzle.browser_games import PlayLog, about, result_of
from drizzle.local.audio_lag import AudioLag
from drizzle.match import protocol
from drizzle.match.sound_telemetry import SoundTelemetry
from study_app.design.compiling.impairments import impairment_notes
from study_app.design.compiling.studyfile import load_plan
from study_app.errors import StudyError
from study_app.workflow.playing.flags import attempt_flags
from tests.support.designs import write_design
from tests.support.studies import exported, run, write_waiting_study

LAGS = "audio_lag_ms = [0, 1500]"
SONA = "[recruitment]\nplatform = 'sona'"


def test_sounds_keep_their_order_and_probes_measure_a_game_that_has_had_none():
    lag = AudioLag(100)
    assert not [*lag.release(0), *lag.release(103)] and lag.take_waits_ms() == [103]
    lag.hold(110, "shot")
    lag.hold(120, "hit")
    assert (lag.due_ms, list(lag.release(209))) == (210, [])
    assert (list(lag.release(220)), lag.take_waits_ms()) == (["shot", "hit"], [110, 100])


@pytest.mark.parametrize(("can_play", "sounds", "lag_ms"), [(True, 3, 80), (False, 0, None)])
def test_sounds_count_only_if_the_client_could_play_them(can_play, sounds, lag_ms):
    telemetry = SoundTelemetry(sounds=3)
    telemetry.heard(protocol.Heard(can_play, [80]))
    found = telemetry.summary()
    assert (found["delayed_sounds"], found["audio_lag_p50_ms"]) == (sounds, lag_ms)


def test_every_game_takes_the_same_path_and_waits_as_long_at_its_end(folder):
    write_design(folder, "", LAGS, practice_seconds=1)
    plan = load_plan(folder)
    told = [plan.local(each, 1) for each in (*plan.practices, *plan.treatments)]
    assert [(e.delays_sound, e.audio_lag_ms) for e in told] == [(True, 0), (True, 0), (True, 1500)]
    assert plan.longest_local_pause_ms == 1500
    write_design(folder, "", "input_lag_ms = [50]")
    plan = load_plan(folder)
    assert not plan.local(plan.treatments[0], 1).delays_sound


@pytest.mark.parametrize(
    ("factors", "game", "reason"),
    [
        (LAGS, {"sound": False}, "game.sound is false"),
        ("other_audio_lag_ms = [90]", {"name": "duel", "sound": False}, "game.sound is false"),
        (f"{LAGS}\ntask = ['shoot', 'track']", {"name": "first-person-aim"}, "makes no sound"),
        ("audio_lag_ms = [2001]", {}, "2000"),
    ],
)
def test_what_would_change_nothing_is_refused(folder, factors, game, reason):
    write_design(folder, "", factors, **game)
    with pytest.raises(StudyError, match=reason):
        load_plan(folder)


def test_a_silent_game_is_refused_unless_concealment_gives_it_a_click(folder):
    write_waiting_study(folder, LAGS)
    with pytest.raises(StudyError, match=r"waiting\.py makes no sound"):
        load_plan(folder)
    write_waiting_study(folder, f"{LAGS}\nlatency_concealment = [true]")
    assert load_plan(folder).delays_sound


def test_a_study_that_keeps_a_silent_copy_of_a_task_is_refused(
    folder, visit, monkeypatch, tmp_path
):
    older = shutil.copytree(about._TASKS_FOLDER / "pointing", tmp_path / "tasks" / "pointing")
    (older / "sound.js").unlink()
    (older / "main.js").write_text("", "utf-8")
    with monkeypatch.context() as before:
        before.setattr(about, "_TASKS_FOLDER", older.parent)
        write_design(folder, "", "input_lag_ms = [0]", name="pointing")
        visit().consents()
    write_design(folder, "", LAGS, name="pointing")
    assert "start a new study" in run("check").stderr


def test_a_game_that_did_not_meet_its_lag_is_flagged(folder):
    write_design(folder, "", "audio_lag_ms = [0, 200]", name="pointing")
    plan = load_plan(folder)
    played = PlayLog(started=True, duration_ms=9000)

    def flags(condition, **log):
        treatment = plan.treatments[condition]
        result = result_of(structs.replace(played, **log), treatment.client.local())
        return set(attempt_flags(result, treatment, plan.delay(treatment), 0)) - {"no_input"}

    assert flags(1, delayed_sounds=2, sound_lags_ms=[200]) == set()
    assert flags(1, delayed_sounds=2, sound_lags_ms=[0]) == {"audio_lag_off"}
    assert flags(1, delayed_sounds=2) == {"audio_lag_off"}
    assert flags(1, delayed_sounds=2, duration_ms=300) == set()  # too short for a reading
    assert flags(1, delayed_sounds=0, undelayed_sounds=1) == {"audio_lag_off"}
    assert flags(0, delayed_sounds=0, undelayed_sounds=1) == set()
    assert flags(0, delayed_sounds=0) == flags(1, delayed_sounds=0) == {"no_sound"}


@pytest.mark.parametrize(
    ("factors", "more", "is_asked", "is_noted"),
    [
        (LAGS, "", False, True),
        (LAGS, SONA, True, False),
        (LAGS, "[check]\nsound = false", False, True),
        ("latency_ms = [0]", SONA, False, False),
    ],
)
def test_a_check_asks_for_sound_where_it_is_delayed(folder, factors, more, is_asked, is_noted):
    write_design(folder, "", factors, more)
    plan = load_plan(folder)
    assert bool(plan.study.settings.check and plan.study.settings.check.sound) == is_asked
    assert any("sound = true" in each for each in impairment_notes(plan)) == is_noted


def test_only_the_right_counts_pass_the_check_and_bots_hear_nothing(folder, visit):
    write_design(folder, "", LAGS, "[check]\nkeyboard = false", session_seconds=0.5)
    good = {"frame_rate_fps": 60, "rtt_ms": 4}
    person = visit().consents().submits(**good, beeps=[0, 0])
    assert (person.step, "turn up the volume" in person.html) == ("check", True)
    beeps = re.search(r'data-beeps="(\d),(\d)"', person.html).groups()
    assert person.submits(**good, beeps=list(beeps)).step == "instructions"
    [row] = exported("--table", "participants")
    assert (row["check_tries"], row["check_sound"]) == ("2", "true")

    assert run("simulate", "--participants", 1).exit_code == 0
    rows = exported("--kind", "simulated")
    assert sorted(row["audio_lag_ms"] for row in rows) == ["0", "1500"]
    assert {row["audio_lag_p50_ms"] + row["delayed_sounds"] for row in rows} == {""}
    assert not any("sound" in row["flags"] or "audio" in row["flags"] for row in rows)
