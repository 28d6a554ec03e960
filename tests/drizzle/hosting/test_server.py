"""A real server behind a real gateway. `test_loop.py` has every way in which a game can end."""

import contextlib
import queue

import msgspec
import pytest

from drizzle import DrizzleError
from drizzle.clients.bot import play_live
from drizzle.compensation.settings import Compensation
from drizzle.hosting.server.hosts import Hosts
from drizzle.hosting.server.messages import DismissServer, Exited, Listening, StartServer
from drizzle.hosting.server.spec import ServerSpec
from drizzle.match import RESULT_FILE, MatchSpec, Result
from drizzle.match.output import RECORDING_FILE, read_result
from drizzle.match.recording import Recording, replay
from drizzle.network.impairments.delay import Delay
from tests.support.games import hosted
from tests.support.toys import Tapper


def test_a_live_game_is_delayed_stored_and_replayable(tmp_path):
    with hosted(tmp_path, Delay(100), compensation=Compensation(time_warp=True)) as url:
        play_live(url, Tapper(1))
        result = read_result(tmp_path)
        with pytest.raises(DrizzleError, match="no valid ticket"):
            play_live(url, Tapper(1))
    assert (result.status, result.ticks, result.score) == ("completed", 30, 1)
    assert result.measurements.rtt_p50_ms >= 100
    assert result.measurements.rollback_depth_max_ticks >= 3
    assert len(list(replay(Recording.from_bytes((tmp_path / RECORDING_FILE).read_bytes())))) > 30


def test_a_missing_delay_fails_the_attempt_before_tick_zero(tmp_path):
    with (
        hosted(tmp_path, Delay(5000), added=Delay(0), countdown_ticks=10) as url,
        pytest.raises(DrizzleError, match="closed before the game ended"),
    ):
        play_live(url, Tapper(1))
    result = read_result(tmp_path)
    assert (result.status, result.reason, result.started) == ("failed", "latency_check", False)


def test_a_result_past_its_limit_is_not_read_and_fails_the_attempt(tmp_path):
    with (tmp_path / RESULT_FILE).open("wb") as file:
        file.truncate(21 * 10**6)
    result = read_result(tmp_path)
    assert (result.status, result.detail) == ("failed", "result.json is over the limit of 20 MB.")


def test_a_server_that_is_dismissed_before_its_client_comes_sends_its_result():
    news = queue.SimpleQueue()
    with contextlib.closing(Hosts(lambda each: news.put(each.news))) as hosts:
        hosts.carry_out(StartServer(1, ServerSpec(match=MatchSpec())))
        assert isinstance(news.get(timeout=60), Listening)
        hosts.carry_out(DismissServer(1))
        file = news.get(timeout=60)
        assert news.get(timeout=60) == Exited()
    result = msgspec.json.decode(file.data, type=Result)
    assert (file.name, result.status, result.reason) == (
        RESULT_FILE,
        "interrupted",
        "server_stopped",
    )
