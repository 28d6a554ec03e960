"""A researcher's own server, run for real."""

import os
import signal
import socket
import subprocess
import sys

import psutil
import pytest

from drizzle.browser_games import scan_with_server
from drizzle.errors import DrizzleError
from drizzle.hosting import Listening, ProgramEnded, stop_all, try_program
from drizzle.hosting.programs import running
from drizzle.hosting.server import handle
from drizzle.warden import output, ports
from tests.support.live import is_gone
from tests.support.programs import LISTENS, TICKET, ask, end, matches_in, pin, write_server
from tests.support.waiting import eventually

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="no other system adopts orphans")
on_unix = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals or links")

# It has a child that has left its parent and its session, has no environment and ignores SIGTERM.
HAS_A_RUNAWAY = """
runs_away = ["sh", "-c", "trap '' TERM; sleep 600 >/dev/null 2>&1 & echo $!"]
runaway = subprocess.check_output(runs_away, env={}, start_new_session=True)
answer = lambda: [os.getpid(), int(runaway), os.getppid()]
"""


@pytest.fixture
def matches(tmp_path):
    with matches_in(tmp_path) as matches:
        yield matches


def test_it_gets_its_port_and_no_secret_and_writes_its_results_when_dismissed(matches, monkeypatch):
    for name in ("DRIZZLE_DATABASE_URL", "NODE_AUTH_TOKEN", "PYTHON_KEY", "ANYTHING"):
        monkeypatch.setenv(name, "hush")
    monkeypatch.setenv("NODE_ENV", "production")
    (matches.home / ".env").write_bytes(b"KEY=hush")
    code = """
import dotenv, websockets
dotenv.load_dotenv()
def finish(*_):
    Path(sys.argv[1]).write_text('{"score": 3, "hero": "Zoë"}', "utf-8")
    sys.exit(5)
signal.signal(signal.SIGINT if os.name == "nt" else signal.SIGTERM, finish)
print("遅延", end="")
descriptors = lambda: [n for n in range(3, 99) if os.path.exists(f"/proc/self/fd/{n}")]
answer = lambda: [sys.argv[2:], dict(os.environ), descriptors()]
"""
    write_server(matches.home, code + LISTENS)
    command = "python3", "server.py", "{results}", "{host}:{port}", "{seed}; {{}}"
    arguments, environment, descriptors = matches.plays(*command)
    assert arguments == [f"127.0.0.1:{environment['PORT']}", "7; {}"]
    assert environment["NODE_ENV"] == "production"
    assert "hush" not in environment.values() and TICKET not in str(environment)
    assert descriptors in ([], [3, 4])  # its own two sockets
    assert matches.ended == ProgramEnded(metrics={"score": 3, "hero": "Zoë"})
    assert matches.log == "遅延"


@pytest.mark.parametrize(
    ("code", "command", "reason", "said"),
    [
        ("print('so far'); 1 / 0", (), "command_crashed", "status 1.\nso far\nTraceback"),
        ("print('usage: ...')", (), "command_crashed", "exited before it listened.\nusage"),
        ("", ("nodes server.js",), "command_missing", "Give each word apart"),
        ("", ("server.py",), "command_missing", "Cannot run the server"),
    ],
)
def test_a_server_that_fails_says_why(matches, code, command, reason, said):
    write_server(matches.home, code)
    ended = matches.start(*command).expect(ProgramEnded)
    assert ended.stopped == reason and said in ended.detail


def test_a_server_that_exits_ends_its_match_and_bad_results_are_named(matches):
    code = "def answer(): Path(sys.argv[1]).write_text('score=3'); print('bye'); os._exit(0)"
    write_server(matches.home, code + LISTENS)
    server = matches.start()
    at = server.expect(Listening)
    with socket.create_connection((at.host, at.port)):
        ended = server.expect(ProgramEnded)
    assert ended.stopped == "bad_results"
    assert "is not JSON" in ended.detail and ended.detail.endswith("bye")


def test_a_crash_is_seen_under_a_script_that_lives_on(matches):
    write_server(matches.home, "def answer(): os._exit(3)" + LISTENS)
    watcher = "import subprocess, sys; subprocess.run([sys.executable, 'server.py']); input()"
    server = matches.start("python", "-c", watcher)
    at = server.expect(Listening)
    with socket.create_connection((at.host, at.port)):
        assert server.expect(ProgramEnded).stopped == "command_crashed"


@on_unix
@pytest.mark.system  # It takes over 2 s.
def test_results_that_come_too_late_are_missed(matches):
    write_server(matches.home, "signal.signal(signal.SIGTERM, signal.SIG_IGN)" + LISTENS)
    matches.plays("python", "server.py", "{results}")
    assert matches.ended.stopped == "bad_results"


def test_a_server_that_never_listens_is_given_up(matches, monkeypatch):
    monkeypatch.setattr(running, "START_S", 0.05)
    write_server(matches.home, "time.sleep(600)")
    ended = matches.start().expect(ProgramEnded)
    assert ended.stopped == "server_hung" and "within 0.05 s" in ended.detail


def test_waiting_in_vain_tells_a_silent_server_from_one_that_ended(matches, monkeypatch):
    write_server(matches.home, "time.sleep(600)")
    with pytest.raises(DrizzleError, match=r"has stopped.*there is no program"):
        matches.start("no-such-program").expect(Listening)
    monkeypatch.setattr(handle, "_PATIENCE_S", 0)
    with pytest.raises(DrizzleError, match="has been silent"):
        matches.start().expect(Listening)


@pytest.mark.system  # It takes 5 s.
def test_a_server_on_a_port_of_its_own_is_told_which(matches):
    code = "own = socket.create_server((HOST, 0)); print(own.getsockname()[1]); time.sleep(600)"
    write_server(matches.home, code)
    ended = matches.start().expect(ProgramEnded)
    assert ended.stopped == "server_hung"
    assert f"listens on port {matches.log.strip()}, but it was given" in ended.detail


def test_a_flood_of_output_keeps_its_start_and_its_end(matches):
    write_server(matches.home, "print('first', 'x' * 30_000_000, 'last')" + LISTENS)
    matches.plays()
    log = matches.log
    assert log.startswith("first x") and log.endswith("x last\n") and "bytes are left out" in log
    assert len(log) < output.FIRST_BYTES + output.LAST_BYTES + 100


def test_a_port_is_reserved_until_its_match_is_over(monkeypatch):
    with ports.reserved_port() as first:
        monkeypatch.setattr(ports.random, "sample", lambda among, _: [first, *among])
        with ports.reserved_port() as second:
            assert second != first


@pytest.mark.parametrize("host", ["0.0.0.0", "::1"])
def test_a_trial_says_whether_other_machines_could_reach_it(tmp_path, host):
    if not ports._can_bind(host, 0):
        pytest.skip("This machine has no IPv6.")
    files = scan_with_server(write_server(tmp_path, f"HOST = {host!r}" + LISTENS), tmp_path)
    tried = try_program(files, ["python", "server.py"], {}, tmp_path)
    assert tried.problem is None and tried.listened_s > 0
    assert [each.rpartition(":")[0] for each in tried.beyond_loopback] == [host] * (host != "::1")


def test_each_match_starts_from_the_pinned_files_whatever_the_last_one_did(matches):
    code = """
def answer():
    seen = {p.as_posix(): p.is_file() and p.read_text() for p in Path().rglob("*") if p.stem != "server"}
    Path("data/best.txt").write_text("9"); Path("data/new.txt").touch(); Path(".env").unlink()
    Path("saves/a/b").mkdir(parents=True)
    return seen, os.stat("server.py").st_ctime_ns
"""
    game = write_server(matches.home, code + LISTENS, data__best_txt="0", _env="KEY=1")
    (game / "saves").mkdir()
    version = pin(matches.home)
    (game / "data" / "best.txt").write_bytes(b"edited")
    first, second = matches.plays(version=version), matches.plays(version=version)
    assert first[0] == {"data": False, "data/best.txt": "0", ".env": "KEY=1", "saves": False}
    assert second == first  # So what was left alone was not copied again.
    assert not list((matches.home / "run").rglob("new.txt"))


@on_unix
def test_a_script_in_its_folder_may_start_the_server_and_exit(matches):
    write_server(matches.home, LISTENS, bin__run_sh="#!/bin/sh\npython server.py &\n")
    server = matches.start("bin/run.sh")
    at = server.expect(Listening)
    assert ask(at) == ask(at) == {} and server.poll() is None
    assert end(server) == ProgramEnded()
    with pytest.raises(ConnectionRefusedError):
        ask(at)


@on_linux
@pytest.mark.parametrize("killed", ["nothing", "the server", "the warden", "the warden's guard"])
def test_nothing_that_it_started_is_left(matches, killed):
    write_server(matches.home, HAS_A_RUNAWAY + LISTENS)
    server = matches.start("python", "server.py")
    own, runaway, warden = map(psutil.Process, ask(server.expect(Listening)))
    victims = {"the server": own, "the warden": warden, "the warden's guard": warden.parent()}
    if killed in victims:
        victims[killed].kill()
    if killed in ("the server", "the warden"):
        stopped = server.expect(ProgramEnded).stopped
        assert stopped == ("command_crashed" if killed == "the server" else "server_stopped")
    else:
        assert end(server) == ProgramEnded()
    assert is_gone(own) and is_gone(runaway)


@pytest.mark.system
@on_linux
def test_a_kill_of_the_studys_whole_process_group_leaves_nothing(tmp_path):
    write_server(tmp_path, HAS_A_RUNAWAY + "Path('players.txt').touch()" + LISTENS)
    script = f"""
from tests.support.programs import *
print(*ask(Matches({str(tmp_path)!r}).start().expect(Listening)), flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as study:
        processes = [psutil.Process(int(pid)) for pid in study.stdout.readline().split()]
        os.killpg(study.pid, signal.SIGKILL)
    assert len(processes) == 3
    eventually(lambda: all(map(is_gone, processes)))
    assert not list((tmp_path / "run").rglob("players.txt"))


@on_unix
def test_after_a_crash_the_ticket_finds_its_server(matches):
    write_server(matches.home, "answer = os.getpid" + LISTENS)
    own = psutil.Process(ask(matches.start().expect(Listening)))
    stop_all("another ticket", 0)
    assert not is_gone(own)
    stop_all(matches.ticket, 0)
    assert is_gone(own)
