"""What `check` says of a web game's server, and of a missing browser."""

from drizzle.hosting.programs.trying import Tried
from tests.support.browser_games import write_game_study
from tests.support.studies import run


def test_check_starts_the_presets_server_and_fails_if_it_does_not_listen(folder):
    run("init", "--preset", "networked-game")
    result = run("check")
    assert "my-game/index.html listened after" in result.stdout and not result.stderr
    (folder.path / "my-game" / "server.py").write_text("raise SystemExit('No map.')", "utf-8")
    result = run("check")
    assert result.exit_code == 1 and "game.server" in result.stderr and "No map." in result.stderr


def test_check_warns_of_a_server_that_others_could_reach(folder, monkeypatch):
    tried = Tried(None, 0.1, ["0.0.0.0:4000"])
    monkeypatch.setattr("study_app.commands.web_games.try_program", lambda *_: tried)
    run("init", "--preset", "networked-game")
    result = run("check")
    assert result.exit_code == 0 and "beyond loopback, on 0.0.0.0:4000" in result.stderr


def test_play_says_what_it_lacks(folder, monkeypatch):
    run("init")
    assert "is for web games" in run("check", "--play").stderr
    write_game_study(folder)
    monkeypatch.setattr("drizzle.tryout.headless.shutil.which", lambda _: None)
    assert "No browser was found" in run("check", "--play").stderr
