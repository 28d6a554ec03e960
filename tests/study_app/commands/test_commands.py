import socket
import subprocess
import sys
from importlib.util import find_spec

import pytest

from study_app.design.compiling.studyfile import load_plan
from tests.support.live import free_port
from tests.support.studies import run, write_study


def test_init_never_overwrites(folder):
    assert "Wrote" in run("init").output
    folder.study_file.write_text("title = 'Mine'", "utf-8")
    assert "left as it is" in run("init").output
    assert run("check").output.startswith("Mine")


@pytest.mark.parametrize("command", ["check", "export-results", "reset-password"])
def test_only_some_commands_make_a_folder(folder, command):
    folder.path.rmdir()
    result = run(command)
    assert (result.exit_code, folder.path.exists()) == (1, False)
    assert "There is no study folder" in result.stderr


def test_the_required_columns_are_there_from_the_start(folder):
    required = (
        "participant position latency_ms time_warp score responsiveness consistency duration_s "
        "end_reason attempts rtt_p50_ms rtt_p95_ms flags"
    )
    assert set(required.split()) <= set(run("export-results").stdout.strip().split(","))
    result = run("export-results", "--output", folder.path / "nowhere" / "x.csv")
    assert (result.exit_code, "Cannot write" in result.stderr) == (1, True)


@pytest.mark.system
@pytest.mark.parametrize("option", ["--port", "--game-port"])
def test_a_busy_port_is_explained(folder, option):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        command = [sys.executable, "-m", "study_app", "serve", "--no-browser", "--port", "0"]
        result = subprocess.run([*command, option, port], capture_output=True, timeout=60)
    assert result.returncode == 1
    assert f"Port {port} is already in use".encode() in result.stderr
    assert f"with {option}".encode() in result.stderr
    assert b"Traceback" not in result.stderr


def test_check_finds_that_pygame_has_no_display(folder, monkeypatch):
    write_study(folder, client="pygame")
    monkeypatch.setenv("SDL_VIDEODRIVER", "no-such-driver")
    assert "Cannot open a game window" in run("check").stderr


def test_the_paper_preset_is_the_papers_apparatus(folder):
    assert run("init", "--preset", "paper").exit_code == 0
    settings = load_plan(folder).study.settings
    chosen = settings.design.order, settings.game.client, settings.network.backend
    assert chosen == ("shuffle", "pygame", "system")
    assert "left as it is" in run("init", "--preset", "paper").stderr


def test_the_thesis_preset_sets_the_games_rules(folder):
    run("init", "--preset", "thesis")
    plan = load_plan(folder)
    assert [each.game.options for each in plan.treatments] == [{"rules": "thesis"}] * 10
    assert "←" in plan.study.texts["instructions"]


def test_video_without_pyav_is_refused_before_anyone_starts(folder, monkeypatch):
    write_study(folder, "streaming = ['graphics', 'video']")
    monkeypatch.setitem(sys.modules, "av", None)
    assert "needs PyAV" in run("check").stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("postgresql://a:s3cret@127.0.0.1/b", "must hold one line"),
        ("url = 'mysql://a:s3cret@127.0.0.1/b'", "must hold one line"),
        ("url = 'postgresql://a:x@y/s3cret@127.0.0.1/b'", "%40"),
        ("url = 'postgresql://a:s3cret@127.0.0.1/b?port=x'", "after the ?"),
        ("URL = “postgres://a:s3cret@127.0.0.1:{port}/b”", "Cannot open the PostgreSQL database b"),
    ],
)
def test_a_bad_database_setting_is_explained_without_its_password(folder, text, message):
    folder.postgres_file.write_text(text.format(port=free_port()), "utf-16")
    complaint = run("check").stderr
    assert (message in complaint, "s3cret" in complaint) == (True, False)
    assert not folder.sqlite_file.exists()


@pytest.mark.skipif(not find_spec("ray"), reason="Ray has no wheel for this Python or system")
def test_a_cluster_that_is_not_there_is_named_at_once(folder):
    head = f"127.0.0.1:{free_port()}"
    assert f"answers at {head}" in run("simulate", "--participants", 1, "--cluster", head).stderr


def test_check_notices_that_a_studys_database_has_gone(folder):
    folder.attempt("P001", 1, 1).mkdir(parents=True)
    assert "is empty" in run("check").stderr


def test_check_shows_levels_as_people_type_them(folder):
    (folder.path / "net.csv").write_text("time_s,rtt_ms\n0,40\n5,160\n", "utf-8")
    write_study(folder, 'aim_assist = [0.5, 1]\ntrace = ["none", "net.csv"]')
    assert "aim_assist = 1, trace = none\n" in run("check").output
