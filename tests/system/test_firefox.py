import socket

import pytest

from drizzle.match.output import RECORDING_FILE, STARTED_FILE
from drizzle.match.recording import Recording
from study_app.storage.models import Participant
from tests.support.actors import DEMOGRAPHICS
from tests.support.browser_games import write_game_study
from tests.support.framed import InFirefox
from tests.support.studies import exported, stored, write_waiting_study
from tests.support.waiting import eventually

pytestmark = pytest.mark.system


def plays(firefox, folder, position, then):
    firefox.presses("SPACE")
    assert firefox.find("#start").is_displayed()
    firefox.presses("RETURN")
    firefox.waits_for("document.querySelector('.cover').hidden")
    attempt = folder.attempt("P001", position, 1)
    eventually((attempt / STARTED_FILE).exists)
    firefox.presses("UP", "SPACE", "q")
    firefox.reaches(then)
    inputs = Recording.from_bytes((attempt / RECORDING_FILE).read_bytes()).inputs
    assert [each.event.key for each in inputs if each.event.pressed] == ["up", "space", "q"]


def test_a_recruit_goes_from_the_link_to_withdrawal(folder, serve, firefox):
    modes = ["graphics", "image", "video"]
    more = "[check]\nmin_frame_rate_fps = 1\nmax_rtt_ms = 1000\n"
    more += "[recruitment]\nplatform = 'prolific'\ncompletion_code = 'C1A2B3'"
    write_waiting_study(folder, f"streaming = {modes}", more, practice_seconds=600)
    (folder.path / "instructions.md").write_text("`Q` ends the game.", "utf-8")
    firefox.driver.navigate(f"{serve().url}?PROLIFIC_PID={'a1' * 12}")
    firefox.goes_on("consent")
    firefox.goes_on("check")
    firefox.waits_for("document.querySelector('#frame_rate_fps.done')")
    firefox.presses("UP", "DOWN", "SPACE")
    firefox.goes_on("demographics")
    firefox.goes_on("instructions", **DEMOGRAPHICS)
    firefox.waits_for("document.body.innerText.includes('Q is the first key in the top row')")
    firefox.goes_on("practice")
    plays(firefox, folder, 0, "play")
    for position in range(1, len(modes) + 1):
        plays(firefox, folder, position, "rate")
        then = "play" if position < len(modes) else "done"
        firefox.goes_on(then, responsiveness=position, consistency=0)
    assert "C1A2B3" in firefox.find("main").text
    rows = exported()
    assert [(row["responsiveness"], row["end_reason"]) for row in rows] == [
        (n, "quit") for n in "123"
    ]
    assert all(int(row["picture_width_px"]) >= 320 for row in rows)

    firefox.find("footer a[href*=withdraw]").click()
    firefox.reaches("withdraw")
    firefox.waits_for("!document.getAnimations().length")  # Its button waits out a double tap.
    firefox.goes_on("done")
    assert stored(folder, Participant)[0].status == "withdrawn"


def test_a_game_plays_at_an_ipv6_address(folder, serve, firefox):
    write_waiting_study(folder, "latency_ms = [0]")
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("This machine has no IPv6")
    firefox.driver.navigate(serve("--host", "::1").url)
    firefox.goes_on("consent")
    firefox.goes_on("demographics")
    firefox.goes_on("instructions", **DEMOGRAPHICS)
    firefox.goes_on("play")
    plays(firefox, folder, 1, "rate")


def test_a_web_game_has_an_origin_late_input_and_empty_storage_in_each_trial(
    folder, serve, firefox
):
    write_game_study(folder, "input_lag_ms = [80]\nspeed = [1]", "[design]\ntrials = 2")
    firefox.driver.navigate(serve().url)
    firefox.goes_on("consent")
    firefox.goes_on("demographics")
    firefox.goes_on("instructions", **DEMOGRAPHICS)
    firefox.goes_on("play")
    firefox.presses("RETURN")
    game = InFirefox(firefox)
    for done in range(2):
        eventually(lambda done=done: [each.status for each in stored(folder)][done:] == ["playing"])
        assert game.value("origin").startswith("http")
        game.moves(50, 50 + done)
        game.presses("q")
    firefox.reaches("rate")
    for row in exported("--table", "trials"):
        assert min(float(row["input_lag_p50_ms"]), float(row["move_lag_p50_ms"])) >= 79
    events = exported("--table", "events")
    assert [row["stored"] for row in events if row["name"] == "q"] == ["0", "0"]
