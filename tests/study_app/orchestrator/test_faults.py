"""Real processes, killed for real."""

import contextlib
import socket
import sys
from datetime import timedelta

import psutil
import pytest
import sqlalchemy as sa
from websockets.sync.client import connect

from drizzle.clients.remote import Remote
from drizzle.errors import DrizzleError
from drizzle.match.output import RESULT_FILE
from study_app.storage.database import Database
from study_app.storage.models import Attempt, now
from tests.support.actors import DEMOGRAPHICS
from tests.support.live import is_gone
from tests.support.studies import exported, run, stored, write_study
from tests.support.waiting import eventually

pytestmark = pytest.mark.system


def play_until(person, condition):
    remote = Remote(person.gets_game_url())
    while True:
        assert not remote.closed.is_set()
        if picture := remote.next_picture(1):
            remote.report(picture)
            if condition(picture.tick):
                return remote


def test_after_kill_9_of_everything_nothing_is_lost(folder, serve):
    write_study(folder, "latency_ms = [0, 50, 100]")
    served = serve()
    person = served.visit().gets_ready().plays_live().rates(0, 5)
    order = [row["latency_ms"] for row in exported()]
    play_until(person, lambda tick: tick >= 0)
    served.kill_everything()

    served = serve("--port", served.port)
    assert "password" not in served.output
    assert "Session 2/3" in person.reloads().html
    play_until(person, lambda _: (folder.attempt("P001", 2, 2) / RESULT_FILE).exists())
    served.kill_everything()

    serve("--port", served.port)
    assert person.reloads().step == "rate"
    rows = exported()
    assert [row["latency_ms"] for row in rows] == order
    assert (rows[0]["responsiveness"], rows[0]["consistency"]) == ("0", "5")
    assert stored(folder)[1].end_reason == "server_stopped"
    assert (rows[1]["attempts"], "retried" in rows[1]["flags"]) == ("2", True)


@pytest.mark.parametrize("how", ["kill", "terminate"])
def test_no_process_outlives_serve(folder, serve, how):
    write_study(folder, session_seconds=60)
    served = serve()
    play_until(served.visit().gets_ready(), lambda tick: tick >= 0)
    processes = served.processes()
    assert len(processes) >= 4
    getattr(served.process, how)()
    eventually(lambda: all(map(is_gone, processes)))
    assert "Traceback" not in served.output
    assert [attempt.status for attempt in stored(folder)] == ["interrupted"]


def test_the_study_goes_on_when_a_part_dies_or_the_network_drops(folder, serve):
    write_study(folder)
    served = serve()
    person = served.visit().gets_ready()
    for module in ("drizzle.hosting.server", "drizzle.front", "study_app.orchestrator"):
        play_until(person, lambda tick: True)
        served.processes(module)[-1].kill()
        assert "Session 1/2" in person.waits_for_the_end().html
        assert "not your doing" in person.html, module

    play_until(person, lambda tick: tick >= 5).close()
    assert person.waits_for_the_end().step == "play"
    play_until(person, lambda tick: tick >= 20).close()
    assert person.waits_for_the_end().step == "rate"
    assert [attempt.status for attempt in stored(folder)] == ["interrupted"] * 4 + ["completed"]
    assert "being served already" in run("serve", "--port", 0, "--no-browser").stderr


def test_under_flask_run_the_first_game_starts_the_orchestrator(folder, serve):
    write_study(folder)
    served = serve(command=[sys.executable, "-m", "flask", "run"], fresh=True)
    person = served.visit().consents()
    assert not served.processes("study_app.orchestrator")
    person = served.visit().gets_ready().plays_live()
    assert person.step == "rate"


def test_a_session_runs_through_the_pygame_client(folder, serve, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    write_study(folder, "latency_ms = [100]", client="pygame", session_seconds=1)
    served = serve()
    person = served.visit().gets_ready().submits()
    window = eventually(lambda: served.processes("drizzle.clients.window"))
    assert "url" not in person.game_state()
    assert person.waits_for_the_end().rates(4, 2).step == "done"
    eventually(lambda: all(map(is_gone, window)))
    [row] = exported()
    assert (row["score"], row["end_reason"], row["responsiveness"]) == ("1", "time_limit", "4")
    assert float(row["rtt_p50_ms"]) >= 100


def test_past_its_capacity_people_queue_in_order(folder, serve):
    write_study(folder, network="capacity = 1", session_seconds=60)
    served = serve()
    first, second, third = (served.visit().gets_ready() for _ in range(3))
    first_url = first.gets_game_url()
    assert [each.submits().game_state()["place"] for each in (second, third)] == [1, 2]
    with connect(first_url, proxy=None) as game:
        game.recv(30)
        assert second.game_state() == {"state": "waiting", "place": 1}
    eventually(lambda: second.game_state()["state"] == "ready")
    assert third.game_state() == {"state": "waiting", "place": 1}

    with Database(folder) as database, database.write() as tx:
        tx.execute(sa.update(Attempt).values(requested_at=now() - timedelta(minutes=5)))
    assert "1 waiting for a game" in served.visit().logs_in(served.password).html
    served.processes("study_app.orchestrator")[-1].kill()
    eventually(lambda: third.game_state()["state"] == "ready")  # They have kept their place.


def test_other_web_processes_serve_the_same_study_and_are_replaced(folder, serve):
    write_study(folder, "latency_ms = [0]")
    served = serve("--workers", 2)
    person = served.visit().gets_ready()
    [first] = served.processes("study_app.web.server")
    first.kill()
    [second] = eventually(lambda: set(served.processes("study_app.web.server")) - {first})
    eventually(lambda: second.num_threads() > 8)  # It has begun to serve.
    processes = served.processes()
    processes[0].suspend()  # so that only the other can answer
    # Until the signal takes hold, it could still accept a connection, and would never answer that.
    eventually(lambda: processes[0].status() == psutil.STATUS_STOPPED)
    assert person.plays_live().rates(1, 2).step == "done"
    served.process.kill()
    eventually(lambda: all(map(is_gone, processes)))


def test_a_total_that_is_not_reached_fails_before_tick_zero_and_costs_no_retry(folder, serve):
    write_study(folder, "latency_ms = [500]", "[check]\nmax_rtt_ms = 500", "latency = 'total'")
    person = serve().visit().consents().submits(keyboard="true", frame_rate_fps=60, rtt_ms=500)
    with pytest.raises(DrizzleError):
        person.submits(**DEMOGRAPHICS).submits().plays_live()
    assert person.waits_for_the_end().step == "play"
    assert [(each.end_reason, each.started) for each in stored(folder)] == [
        ("latency_check", False)
    ]


def test_silent_connections_from_one_address_shut_nobody_out(serve):
    lowered = (
        "import study_app.web.server as w, study_app.commands as c; w.MAX_CONNECTIONS = 5; c.main()"
    )
    served = serve(command=[sys.executable, "-c", lowered, "serve", "--no-browser"])
    with contextlib.ExitStack() as stack:
        crowd = [
            stack.enter_context(socket.create_connection(("127.0.0.1", served.port), 30))
            for _ in range(6)
        ]
        assert crowd[0].recv(1000) == b""  # The oldest has made room.
        assert served.visit().status == 200
