import json

import pytest

from tests.support.parties import write_preset
from tests.support.studies import QUESTIONS, exported, run, write_study


@pytest.mark.system
@pytest.mark.parametrize(
    "check", ["", "[check]\nmax_rtt_ms = 2000\n[recruitment]\nplatform = 'sona'"]
)
def test_bots_take_a_live_study_only_with_its_key_and_are_stored_as_simulated(folder, serve, check):
    write_study(folder, "latency_ms = [50]", f"{check}\n{QUESTIONS}")
    served = serve()
    report = json.loads(run("rehearse", "--participants", 2, "--url", served.url, "--json").stdout)
    assert report["sessions"] == 2
    if not check:  # With one, the error is net of the bots' own round trip, and may be below 0.
        assert report["rtt_p50_error_median_ms"] >= 0
    assert all(float(row["rtt_p50_ms"]) >= 50 for row in exported("--kind", "simulated"))
    assert [row["participant_status"] for row in exported("--kind", "simulated")] == [
        "finished"
    ] * 2
    assert exported() == []
    assert served.visit().opens("/rehearse").status == 403
    folder.key_file.write_text("another", "utf-8")
    assert "status 403" in run("rehearse", "--participants", 1, "--url", served.url).stderr


@pytest.mark.system
def test_a_rehearsal_goes_in_parties_and_does_not_wait_for_a_bot_that_cannot_come(folder, serve):
    write_preset(folder, 0, 200, "[design]\nrepetitions = 2")
    result = run("rehearse", "--participants", 3, "--url", serve().url, "--json")
    assert json.loads(result.stdout)["sessions"] == 4
    assert "1 of the bots found no party" in result.stderr
    people = exported("--kind", "simulated", "--table", "participants")
    assert sorted((row["participant_status"], row["seat"]) for row in people) == [
        ("finished", "1"),
        ("finished", "2"),
        ("unmatched", ""),
    ]
    assert all(row["q_fair"] for row in exported("--kind", "simulated"))


_FAILS_ONCE = """
from pathlib import Path
from drizzle import Game

class FailsOnce(Game):
    def on_step(self, world):
        fuse = Path({fuse!r})
        if world.tick == 5 and fuse.exists():
            fuse.unlink()
            raise RuntimeError("the fuse blew")
"""


@pytest.mark.system
def test_a_rehearsal_says_why_it_lost_a_game(folder, serve):
    fuse = folder.path / "fuse"
    (folder.path / "once.py").write_text(_FAILS_ONCE.format(fuse=str(fuse)), "utf-8")
    write_study(folder, "latency_ms = [0]", name="once.py")
    url = serve().url
    fuse.touch()
    result = run("rehearse", "--participants", 1, "--url", url, "--json")
    assert json.loads(result.stdout)["lost_games"] == 1
    assert "1 of 2 attempts ended with server_error" in result.stderr
    assert "the fuse blew" in result.stderr
    assert "ended with" not in run("rehearse", "--participants", 1, "--url", url).stderr
