"""What the report and the codebook say of a simulated duel."""

import re

import pytest

from tests.support.designs import write_design
from tests.support.reports import analysed, report_text
from tests.support.studies import exported, run

pytestmark = pytest.mark.system  # Bots play it in a JavaScript engine.
SIMULATED = "--kind", "simulated"


def test_each_mode_is_analysed_apart_and_the_netcode_is_told_as_the_duels(folder):
    factors = """mode = ["peek", "carry"]
        latency_ms = [0]
        other_latency_ms = [200]
        equalise_latency = [false, true]
        time_warp = [true]"""
    write_design(folder, "repetitions = 2", factors, name="duel", session_seconds=10)
    assert run("simulate", "--participants", 4).exit_code == 0

    for row in exported(*SIMULATED):
        is_held = row["equalise_latency"] == "true" and row["latency_ms"] == "0"
        assert float(row["held_ms"]) == pytest.approx(200 * is_held, abs=30)
        assert (row["drops"] == "") == (row["mode"] == "peek")
    meanings = str(exported(*SIMULATED, "--table", "codebook"))
    assert "judged a shot by what the shooter saw" in meanings and "rolls back" not in meanings
    fields = re.findall(r"The field (\w+) of the game's events: [\w, ]+\.( In Duel)?", meanings)
    assert {"rewind_ms", "lead_ms"} <= dict(fields).keys()
    assert not [name for name, explained in fields if not explained]

    outcomes = analysed(*SIMULATED)["outcomes"]
    assert list(outcomes["score"]["by_game"]) == ["peek", "carry"]
    assert list(outcomes["responsiveness"]["factors"]) == ["condition", "mode", "equalise_latency"]
    text = report_text(*SIMULATED)
    for said in (
        "The peeker's lead in the peek mode is shared",
        "Hits are the same as the score",
        "it alone decided the score",
        "came on top of the measured round trip",
        "but not to the mode",
    ):
        assert said in text
    assert "rolled the game back" not in text and "With victim protection" not in text


def test_alone_with_the_bot_the_sides_are_named_and_the_methods_say_how_it_plays(folder):
    factors = "latency_ms = [0, 200]\nother_latency_ms = [0, 200]"
    write_design(folder, "", factors, name="duel", session_seconds=5, players=1)
    assert run("simulate", "--participants", 3).exit_code == 0
    text = report_text(*SIMULATED)
    assert "The bot of Duel played as a simulated person of average skill" in text
    assert "Against 200 ms" in text and "parties" not in text
