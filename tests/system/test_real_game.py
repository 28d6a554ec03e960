"""Minetest, which knows nothing of us, says how long its own packets take.

It needs Debian's minetest, libgl1-mesa-dri, xvfb and xauth.
"""

import contextlib
import json
import os
import shutil

import psutil
import pytest

from tests.support.studies import exported, stored, write_study
from tests.support.waiting import eventually

MINETEST = shutil.which("minetest") or shutil.which("minetest", path="/usr/games")

pytestmark = [
    pytest.mark.system,
    pytest.mark.usefixtures("namespace"),  # games call their master servers
    pytest.mark.skipif(
        not (MINETEST and shutil.which("xvfb-run") and shutil.which("xauth")),
        reason="Needs Debian's minetest, libgl1-mesa-dri, xvfb and xauth",
    ),
]

CONDITIONS_MS = (100, 300)
SECONDS = 20  # the client must load and join within this

SETTINGS = """
mg_name = singlenode
ipv6_server = false
bind_address = 127.0.0.1
secure.enable_security = false
enable_sound = false
screen_w = 320
screen_h = 240
fps_max = 10
fps_max_unfocused = 10
"""

# The engine times the acknowledgement of each reliable packet, and chat messages are reliable.
MOD = """
local function report()
    for _, player in ipairs(minetest.get_connected_players()) do
        local name = player:get_player_name()
        local link = minetest.get_player_information(name)
        minetest.chat_send_player(name, "ping")
        if link and link.min_rtt then
            minetest.safe_file_write(os.getenv("RESULTS"), minetest.write_json({
                game_min_ms = link.min_rtt * 1000,
                game_avg_ms = link.avg_rtt * 1000,
            }))
        end
    end
    minetest.after(0.2, report)
end
minetest.after(0, report)
"""


def install_world(home):
    """An empty world with a game of its own, so that the client has next to nothing to load."""
    files = {
        "server.conf": SETTINGS,
        "client.conf": SETTINGS,
        "world/world.mt": "gameid = ping\nbackend = sqlite3\n",
        "world/game/game.conf": "title = Ping\n",
        "world/game/mods/ping/mod.conf": "name = ping\n",
        "world/game/mods/ping/init.lua": MOD,
    }
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text, "utf-8")


def external_section(home):
    at_home = ["env", f"HOME={home}", f"TMPDIR={home}"]
    server = [*at_home, "RESULTS={results}", MINETEST, "--server", "--port", "{port}"]
    server += ["--config", f"{home}/server.conf", "--world", f"{home}/world"]
    client = [*at_home, "xvfb-run", "-a", MINETEST, "--config", f"{home}/client.conf"]
    client += ["--go", "--name", "guest", "--address", "{host}", "--port", "{port}"]
    return f"""
[external]
server = {json.dumps(server)}
client = {json.dumps(client)}
protocol = "udp"
"""


def programs_living_in(home):
    names = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.environ().get("HOME") == os.fspath(home):
                names.append(process.name())
    return names


def test_minetest_measures_the_round_trip_that_the_condition_sets(folder, serve, tmp_path):
    home = tmp_path / "minetest"
    install_world(home)
    factors = f"latency_ms = {list(CONDITIONS_MS)}"
    write_study(folder, factors, external_section(home), session_seconds=SECONDS)
    person = serve().visit().gets_ready()
    for _ in CONDITIONS_MS:
        person.submits()
        eventually(lambda: programs_living_in(home).count("minetest") == 2)
        assert "Xvfb" in programs_living_in(home)
        person.waits_for_the_end()
        assert person.step == "rate", [(each.end_reason, each.detail) for each in stored(folder)]
        assert programs_living_in(home) == []
        person.rates(3, 3)

    rows = {int(row["latency_ms"]): row for row in exported()}
    assert sorted(rows) == list(CONDITIONS_MS)
    for condition, row in sorted(rows.items()):
        least, average, probe = (
            float(row[name]) for name in ("game_min_ms", "game_avg_ms", "rtt_p50_ms")
        )
        print(f"{condition} ms: min_rtt {least:.0f}, avg_rtt {average:.0f}, probe {probe:.1f}")
        assert row["rtt_method"] == "probe"
        # Minetest counts whole milliseconds. A delay applied twice would exceed the 90.
        assert condition - 2 <= least < condition + 90
        assert condition - 2 <= average < condition + 500
        assert condition <= probe < condition + 90
