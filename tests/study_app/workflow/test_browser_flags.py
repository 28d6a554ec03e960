"""Each flag of a browser game, from a log that must raise it and from one that must not."""

import pytest

from drizzle.browser_games import LoggedInput, PlayLog, result_of
from drizzle.network import Delay
from study_app.design.kinds.browser import BrowserGame
from study_app.design.treatment import Client, Treatment
from study_app.workflow.playing.flags import attempt_flags

GAME = BrowserGame(name="a/index.html", files_hash="", session_seconds=60, countdown_seconds=0)


def frames(*gaps_ms):
    return [sum(gaps_ms) * n + sum(gaps_ms[:k]) for n in range(100) for k in range(len(gaps_ms))]


def press(lag_ms):
    return [LoggedInput(500, lag_ms, "key", "KeyA", True)]


def move(lag_ms):
    return [LoggedInput(600, lag_ms, "move", None, None, 1, 1)]


@pytest.mark.parametrize(
    ("client", "log", "flags"),
    [
        ({}, {}, []),
        ({"input_lag_ms": 100}, {"inputs": press(101)}, []),
        ({"input_lag_ms": 100}, {"inputs": press(115)}, ["input_lag_off"]),
        ({"input_lag_ms": 100}, {"inputs": press(101) + move(116)}, []),
        ({"input_lag_ms": 100}, {"inputs": press(101) + move(150)}, ["input_lag_off"]),
        ({"input_lag_ms": 100}, {"inputs": press(101), "undelayed_inputs": 1}, ["control_lag_off"]),
        ({}, {"undelayed_inputs": 1}, []),
        ({}, {"pointer_lock_losses": 1}, ["pointer_lock_lost"]),
        ({"frame_cap_fps": 60}, {"frames_ms": frames(13.3, 13.3, 13.3, 26.7), "refreshes_ms": [13.3]}, []),
        ({"frame_cap_fps": 60}, {"frames_ms": frames(16.68), "refreshes_ms": [16.68]}, []),
        ({"frame_cap_fps": 65}, {}, ["frame_cap_off"]),
        ({}, {"inputs": []}, ["no_input"]),
        ({}, {"frames_ms": frames(16, 16, 32)}, ["low_frame_rate"]),
        ({}, {"frames_ms": frames(900), "asked_refreshes": 9, "unasked_refreshes": 500}, []),
        ({}, {"gap_max_ms": 400}, ["stalled"]),
        ({}, {"errors": 1}, ["game_error"]),
        ({"frame_cap_fps": 2}, {"frames_ms": frames(500), "gap_max_ms": 505}, []),
        ({"frame_cap_fps": 45}, {"frames_ms": frames(32)}, ["low_frame_rate"]),
        ({"frame_cap_fps": 30}, {}, ["frame_cap_off"]),
        ({"frame_cap_fps": 30},
         {"frames_ms": [], "asked_refreshes": 0, "unasked_refreshes": 9}, ["frame_cap_off"]),
        ({"frame_cap_fps": 30, "frame_jitter_ms": 30}, {"frames_ms": frames(16, 48, 32)}, []),
        ({"frame_cap_fps": 30, "frame_jitter_ms": 6}, {"frames_ms": frames(32)}, ["frame_jitter_off"]),
    ],
)  # fmt: skip
def test_flags(client, log, flags):
    sound = {
        "inputs": press(1),
        "frames_ms": frames(16),
        "refreshes_ms": [16],
        "asked_refreshes": 100,
    }
    treatment = Treatment(game=GAME, client=Client(**client))
    result = result_of(
        PlayLog(started=True, duration_ms=9000, **sound | log), treatment.client.local()
    )
    assert attempt_flags(result, treatment, Delay(), 0) == flags


@pytest.mark.parametrize(
    ("hz", "longest_ms", "sd_ms"), [(59.94, 16.69, 0), (75, 26.67, 5.77), (144, 20.83, 3.4)]
)
def test_the_plan_of_a_cap_has_the_unevenness_that_the_screen_brings(hz, longest_ms, sd_ms):
    log = PlayLog(started=True, refreshes_ms=[1000 / hz])
    got = result_of(log, Client(frame_cap_fps=60).local()).measurements
    assert (got.planned_frame_gap_max_ms, got.planned_frame_time_sd_ms) == (longest_ms, sd_ms)
