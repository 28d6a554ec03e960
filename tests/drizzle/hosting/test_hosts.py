"""Games that share a process, and games that go wrong beside others."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from drizzle import DrizzleError
from drizzle.clients import play_live
from drizzle.games.saucer_shoot.game import SaucerShoot
from drizzle.hosting import Listening, ServerSpec
from drizzle.hosting.launcher import LocalLauncher
from drizzle.hosting.server import hosts, loop, watchdog
from drizzle.hosting.server.beats import join_beat
from drizzle.hosting.server.handle import Servers
from drizzle.hosting.server.host import MatchHost
from drizzle.match import LOG_FILE, RECORDING_FILE, MatchSpec, read_result
from drizzle.match.recording import Recording, replay
from drizzle.processes import Child
from tests.support.toys import Tapper
from tests.support.waiting import eventually

OWN_GAME = """
import os, time
from drizzle import Game

class Own(Game):
    def on_step(self, world):
        print("stepped")
        {trouble}
"""


def spec(folder, **match):
    folder.mkdir()
    short = {"limit_ticks": 10, "countdown_ticks": 1, "settle_ticks": 1}
    return ServerSpec(match=MatchSpec(**short | match), folder=str(folder)), folder / LOG_FILE


def play(server):
    port = server.expect(Listening).port
    with contextlib.suppress(DrizzleError):
        play_live(f"ws://127.0.0.1:{port}/", Tapper(1))


def host_processes():
    found = []
    for each in psutil.Process().children():
        with contextlib.suppress(psutil.NoSuchProcess):
            found += [each] if "drizzle.hosting.server" in each.cmdline() else []
    return found


@pytest.mark.system
def test_our_games_share_a_process_up_to_a_limit_and_each_replays(tmp_path, monkeypatch):
    monkeypatch.setattr(hosts, "_LOAD_OF_A_HOST", 2)
    gentle = []

    def child(module, gently):
        gentle.append(gently)
        return Child(module, gently=gently)

    monkeypatch.setattr(hosts, "Child", child)
    folders = [tmp_path / name for name in "abc"]
    with contextlib.closing(LocalLauncher()) as launcher, ThreadPoolExecutor() as pool:
        servers = [launcher.start_server(*spec(each, seed=n)) for n, each in enumerate(folders)]
        list(pool.map(play, servers))
        eventually(lambda: not any(server.alive for server in servers))
        launcher.start_server(*spec(tmp_path / "later")).expect(Listening)
        assert len(host_processes()) == 2
    assert not host_processes()
    assert gentle == [False, True]  # The first has no live game to give way to.
    for folder in folders:
        assert read_result(folder).status == "completed"
        assert list(replay(Recording.from_bytes((folder / RECORDING_FILE).read_bytes())))


def hang():
    while True:
        pass


@pytest.mark.parametrize(
    ("trouble", "words"), [(lambda: 1 / 0, "ZeroDivisionError"), (hang, "The game hung")]
)
def test_in_one_process_an_error_or_a_hang_ends_only_its_own_game(
    tmp_path, monkeypatch, trouble, words
):
    def on_step(game, world):
        if world.practice and world.tick == 3:
            trouble()

    monkeypatch.setattr(SaucerShoot, "on_step", on_step)
    monkeypatch.setattr(loop, "SILENCE_S", 60)
    monkeypatch.setattr(watchdog, "_LIMIT_ALONE_S", watchdog._LIMIT_S)
    host = MatchHost(lambda news: servers.receive(news))
    servers = Servers(host.carry_out, lambda: None)
    with contextlib.closing(host), ThreadPoolExecutor() as pool:
        for name in ("good", "bad"):
            pool.submit(play, servers.start(*spec(tmp_path / name, practice=name == "bad")))
        eventually(lambda: host.end_a_hang() or host.is_idle)
    bad = read_result(tmp_path / "bad")
    assert (bad.reason, words in bad.detail) == ("server_error", True)
    assert read_result(tmp_path / "good").status == "completed"


@pytest.mark.system
def test_a_researchers_game_that_blocks_or_crashes_ends_only_itself(tmp_path):
    def start(name, trouble):
        source = OWN_GAME.format(trouble=trouble)
        return launcher.start_server(*spec(tmp_path / name, game="own.py", source=source))

    with contextlib.closing(LocalLauncher()) as launcher, ThreadPoolExecutor() as pool:
        blocked, crashed = start("blocked", "time.sleep(1e6)"), start("crashed", "os._exit(3)")
        for server in (blocked, crashed):
            pool.submit(play, server)
        eventually(lambda: not crashed.alive and (tmp_path / "blocked" / "started").exists())
        play(start("good", "pass"))
        assert blocked.alive
        blocked.dismiss()
        eventually(lambda: not blocked.alive and not host_processes())
    assert read_result(tmp_path / "good").status == "completed"
    assert "stepped" in (tmp_path / "good" / LOG_FILE).read_text("utf-8")


def test_a_game_waits_under_a_tick_for_the_next_beat_that_has_room():
    full, roomy = [(5.01, 1)] * 4, [(3.02, 1), (4.02, 2)]
    assert join_beat(10, 1, []) == join_beat(10, 1, full) == join_beat(10, 2, roomy) == 10
    assert join_beat(10, 1, full + roomy) == pytest.approx(10.02)
    assert join_beat(10.025, 1, roomy) == pytest.approx(10.02 + 1 / 30)
