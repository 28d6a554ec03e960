import subprocess
import sys
import threading
from unittest.mock import Mock

import numpy as np
import pygame
import pytest
from click.testing import CliRunner

from drizzle import DrizzleError
from drizzle.clients import WindowProcess, check_window
from drizzle.clients.remote import Remote
from drizzle.clients.speaker import Speaker
from drizzle.clients.window import Window
from drizzle.commands import main
from drizzle.compensation import Compensation
from drizzle.local import LocalImpairments
from drizzle.match import protocol
from drizzle.match.match import RunningMatch
from drizzle.match.output import RECORDING_FILE, read_result
from drizzle.match.recording import Recording
from drizzle.match.spec import MatchSpec
from drizzle.streaming import MODES
from tests.support.games import hosted
from tests.support.waiting import eventually


@pytest.fixture(autouse=True)
def no_screen(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")


def test_keys_reach_the_server_and_lost_focus_releases_them(tmp_path):
    window = Window()
    pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_SPACE))
    pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_F5))
    pygame.event.post(pygame.Event(pygame.WINDOWFOCUSLOST))
    with hosted(tmp_path) as url:
        window.play(url)
    inputs = Recording.from_bytes((tmp_path / RECORDING_FILE).read_bytes()).inputs
    assert [(i.event.key, i.event.pressed) for i in inputs] == [("space", True), ("space", False)]
    result = read_result(tmp_path)
    assert (result.status, result.measurements.focus_losses) == ("completed", 1)


def test_the_window_holds_input_obeys_a_cap_and_draws_a_delayed_cursor(tmp_path, monkeypatch):
    window, stop, seen = Window(), threading.Event(), []
    local = LocalImpairments(input_lag_ms=80, frame_cap_fps=10, cursor="delayed")
    monkeypatch.setattr(window, "_cross", pygame.Surface((9, 9)))
    window._cross.fill("#fe01fe")
    screen, send = pygame.display.get_surface(), Remote.send

    def watch(remote, message):
        send(remote, message)
        seen.append(message)
        if isinstance(message, protocol.Shown) and message.tick >= 0:
            pygame.event.post(pygame.Event(pygame.MOUSEMOTION, pos=(50, 60)))
            if (
                screen.get_at((50, 60)) == pygame.Color("#fe01fe")
                and not pygame.mouse.get_visible()
            ):
                stop.set()

    monkeypatch.setattr(Remote, "send", watch)
    with hosted(tmp_path, game="target-selection", limit_ticks=900, local=local) as url:
        window.play(url, stop)
    assert stop.is_set()
    assert min(each.lag_ms for each in seen if isinstance(each, protocol.Input)) > 79.99
    assert {m.tick % 3 for m in seen if isinstance(m, protocol.Shown) and m.tick >= 0} == {0}


def test_a_ping_is_drawn_under_the_picture_and_changes_once_a_second():
    counts, rows = [], []
    window = Window(pings=[43, 170], on_ping=counts.append)
    whole, picture = pygame.display.get_surface(), pygame.image.tobytes(window._screen, "RGB")
    for now_ms in (5000, 5999, 6000, 7000):
        window._ping.update(now_ms)
        rows.append(pygame.image.tobytes(whole, "RGB"))
    assert rows[0] == rows[1] == rows[3] != rows[2]
    assert (counts, pygame.image.tobytes(window._screen, "RGB")) == ([1, 2, 3], picture)
    pygame.quit()


def test_letters_go_by_their_place_and_the_windows_size_is_recorded(tmp_path, monkeypatch):
    monkeypatch.setattr(pygame.display, "get_desktop_sizes", lambda: [(500, 1000)])
    window = Window()
    french = {pygame.K_z: pygame.KSCAN_W, pygame.K_m: pygame.KSCAN_SEMICOLON}
    for key, scancode in french.items():
        pygame.event.post(pygame.Event(pygame.KEYDOWN, key=key, scancode=scancode))
    with hosted(tmp_path) as url:
        window.play(url)
    inputs = Recording.from_bytes((tmp_path / RECORDING_FILE).read_bytes()).inputs
    assert [each.event.key for each in inputs] == ["w"]
    measured = read_result(tmp_path).measurements
    assert (measured.picture_width_px, measured.picture_height_px) == (480, 354)


@pytest.mark.parametrize("comes_back", [False, True])
def test_a_window_without_the_keyboard_says_so(tmp_path, monkeypatch, comes_back):
    window, is_hinting = Window(), []
    hint = pygame.surfarray.array3d(window._hint)
    top = pygame.display.get_surface().subsurface(window._hint.get_rect())
    look = lambda: is_hinting.append((pygame.surfarray.array3d(top) == hint).all())  # noqa: E731
    monkeypatch.setattr(pygame.display, "flip", look)
    for kind in [pygame.WINDOWFOCUSLOST] + [pygame.WINDOWFOCUSGAINED] * comes_back:
        pygame.event.post(pygame.Event(kind))
    with hosted(tmp_path, limit_ticks=5) as url:
        window.play(url)
    assert (hint.std(axis=(0, 1)).any(), is_hinting[-1]) == (True, not comes_back)


def test_a_press_is_answered_with_no_frame_from_the_server_and_the_flash_ends(monkeypatch):
    window, stop, clock, lit, played = Window(), threading.Event(), [0], [], []
    match = RunningMatch(MatchSpec(compensation=Compensation(latency_concealment=True)))
    remote = Mock(start=match.start_message(), closed=stop, audio=[], error=None)

    def look():
        lit.append(
            pygame.display.get_surface().get_at((1, 1)) == pygame.Color(remote.start.cue.color)
        )
        clock[0] += 1000
        if len(lit) == 3:
            stop.set()

    monkeypatch.setattr("drizzle.clients.window.Remote", lambda url: remote)
    monkeypatch.setattr("drizzle.clients.window._now_ms", lambda: clock[0])
    monkeypatch.setattr(pygame.display, "flip", look)
    monkeypatch.setattr(window._speaker, "take", played.append)
    pygame.event.post(pygame.Event(pygame.KEYDOWN, key=pygame.K_SPACE))
    remote.next_picture.side_effect = [None] * 10  # A window that never flashed would run out.
    window.play("")
    assert (lit, [each.name for each in played]) == ([False, True, False], [remote.start.cue.sound])


def test_the_window_holds_each_sound_for_its_lag(monkeypatch):
    clock, played = [0], []
    speaker = Speaker(lambda: clock[0])
    monkeypatch.setattr(speaker, "_play", played.append)
    speaker.delay_by(80)
    speaker.take(protocol.Music("theme"))
    for clock[0], expected in ((79, []), (81, [protocol.Music("theme")])):
        speaker.release()
        assert played == expected
    assert speaker.heard() == protocol.Heard(can_play=True, lags_ms=[81])


@pytest.mark.system
def test_the_window_tells_the_server_of_its_sound(tmp_path):
    with hosted(tmp_path, limit_ticks=5, local=LocalImpairments(routes_sound=True)) as url:
        Window().play(url)
    got = read_result(tmp_path).measurements
    assert got.delayed_sounds > 0 and got.audio_lag_p50_ms is not None


@pytest.mark.system
def test_connect_plays_on_serve_and_explains_a_closed_port():
    command = [sys.executable, "-m", "drizzle", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            address = server.stdout.readline().split()[-1].decode()
            pygame.display.init()
            pygame.event.post(pygame.Event(pygame.QUIT))
            assert CliRunner().invoke(main, ["connect", address]).exit_code == 0
            assert server.stdout.readline().startswith(b"The game did not finish (closed)")
        finally:
            server.kill()
    refused = CliRunner().invoke(main, ["connect", address])
    assert (refused.exit_code, "Cannot reach a game" in refused.stderr) == (1, True)


@pytest.mark.system
@pytest.mark.parametrize("mode", MODES)
def test_each_mode_shows_the_game_and_sounds_arrive(tmp_path, mode, monkeypatch):
    window, ship_colors = Window(), []
    size = np.array(pygame.display.get_surface().get_size())
    ship = (size * (5.5 / 80, 12 / 24)).astype(int).tolist()
    look = lambda: ship_colors.append(pygame.display.get_surface().get_at(ship)[:3])  # noqa: E731
    monkeypatch.setattr(pygame.display, "flip", look)
    with hosted(tmp_path, streaming=mode, limit_ticks=5) as url:
        window.play(url)
    assert ship_colors[-1] == pytest.approx((0x55, 0xE6, 0xFF), abs=12)
    assert set(window._speaker._sounds) == {"fire", "hit", "crash", "theme"}


@pytest.mark.system
def test_a_window_in_another_process_says_why_it_cannot_open(tmp_path, monkeypatch):
    check_window()
    monkeypatch.setenv("SDL_VIDEODRIVER", "no-such-driver")
    with pytest.raises(DrizzleError, match="Cannot open a game window"):
        check_window()
    window = WindowProcess("never used", [], tmp_path / "log.txt")
    assert "Cannot open a game window" in eventually(window.poll).error
    window.stop()


@pytest.mark.parametrize("command", ["connect 127.0.0..1", "serve --host é..b"])
def test_a_mistyped_host_is_named(command):
    result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
    assert (result.exit_code, command.split()[-1] in result.stderr) == (1, True)
