"""A bad network, through real processes and sockets.

A busy machine can only add time, so these tests ask for floors, and for ceilings that are far off.
"""

import json
import re

import pytest
from click.testing import CliRunner

from drizzle.commands import main
from tests.support.designs import listed
from tests.support.studies import exported, run, stored, write_study

pytestmark = pytest.mark.system

BRIEF = """
from drizzle import Game

class Brief(Game):
    title = "Brief"

    def on_step(self, world):
        if world.tick == 45:
            world.end("over")
"""


def test_chained_games_meet_each_impairment_from_their_first_tick(folder, serve):
    (folder.path / "steps.csv").write_text("time_s,rtt_ms\n0,50\n0.5,400\n60,400\n", "utf-8")
    (folder.path / "link.down").write_text("10\n20\n600\n", "utf-8")
    conditions = listed(
        "latency_ms = 100\nupstream_share = 0.9\nspike_ms = 400\nspike_every_s = 1",
        "trace = 'link.down'",
        "trace = 'steps.csv'\nbandwidth_kbps = 12",
    )
    design = f'[design]\norder = "listed"\nrate = "never"\n{conditions}'
    write_study(folder, "", design, session_seconds=1.5)
    result = run("rehearse", "--participants", 1, "--url", serve().url)
    assert result.exit_code == 0, result.output
    games = [(each.status, each.match.follows) for each in stored(folder)]
    first, second, _ = (each.match_id for each in stored(folder))
    assert games == [("completed", None), ("completed", first), ("completed", second)]

    rows = exported("--kind", "simulated")
    spiked, linked, thin = (
        {name: float(cell) for name, cell in row.items() if cell.replace(".", "", 1).isdigit()}
        for row in rows
    )
    assert spiked["spikes"] >= 1 and spiked["rtt_max_ms"] >= 500
    assert spiked["spike_measured_ms"] == pytest.approx(400, abs=150)
    assert 90 <= spiked["upstream_wait_ms"] < spiked["downstream_wait_ms"]
    assert linked["rtt_max_ms"] > 400 and linked["frame_gap_max_ms"] > 400
    assert 40 < thin["link_use_percent"] <= 100 and thin["rtt_p95_ms"] > 500
    assert thin["upstream_wait_ms"] > 100  # Half of the trace, after its step.
    for row in rows:
        is_quiet = float(row["tick_late_max_ms"]) < 2
        by_load = set() if is_quiet else {"latency_drift", "spike_off", "split_off", "stalled"}
        assert set(row["flags"].split(";")) <= {"", "no_input", *by_load}


def test_calibrate_measures_what_is_named_and_plots_it(tmp_path):
    options = [
        "--seconds",
        "1",
        "--json",
        "--bandwidth",
        "800",
        "--upstream-share",
        "0.8",
        "--plot",
    ]
    result = CliRunner().invoke(main, ["calibrate", *options, str(tmp_path / "a.svg")])
    rate, split = json.loads(result.stdout)["impairments"]
    assert (rate["name"], rate["asked"], split["asked"]) == ("bandwidth", 800, 80)
    assert 0 < rate["got"] <= 840 and split["got"] >= 80
    assert "Bandwidth: asked 800" in (tmp_path / "a.svg").read_text("utf-8")


def test_play_begins_its_impairments_with_the_first_tick(tmp_path, monkeypatch):
    """Had the trace begun with the countdown, its high level would be over before the game."""
    (tmp_path / "step.csv").write_text("time_s,rtt_ms\n0,0\n0.01,300\n2.5,0\n600,0\n", "utf-8")
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    (tmp_path / "brief.py").write_text(BRIEF, "utf-8")
    options = [str(tmp_path / "brief.py"), "--trace", str(tmp_path / "step.csv")]
    options += ["--spike", "20", "--spike-length", "50", "--spike-every", "0.5"]
    result = CliRunner().invoke(main, ["play", *options], catch_exceptions=False)
    assert re.search(r"Spikes began at 0\.\d+, ", result.stdout)
    assert float(re.search(r"round trip of ([\d.]+) ms", result.stdout)[1]) >= 300
