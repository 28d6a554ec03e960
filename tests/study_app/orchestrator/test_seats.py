"""A real orchestrator, front and server for a match of two. The test plays the pages, on sockets."""

import contextlib
import time

import psutil
import pytest
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from drizzle.browser_games import Served
from drizzle.front import Admission
from drizzle.match import LOG_FILE
from study_app.design.statuses import LIVE
from study_app.orchestrator.keeper import Keeper
from study_app.storage.models import Attempt, Participant
from study_app.workflow.people.withdrawal import withdraw
from study_app.workflow.playing import browser_attempts, matches
from tests.support.browser_games import packed
from tests.support.parties import NO_QUESTIONS, seated, write_party_study
from tests.support.seats import PATIENCE_S
from tests.support.waiting import eventually

pytestmark = pytest.mark.system

SERVER = """
import json, os, sys
from websockets.sync.server import serve

results, levels = sys.argv[1], sys.argv[2].split(",")
with open(results, "w") as file:
    json.dump({"pid": os.getpid(), "seats": [{"score": float(each)} for each in levels]}, file)

def play(page):
    for message in page:
        print("Seat", page.request.headers["Drizzle-Seat"], "says", message, flush=True)
        if message == "crash":
            os._exit(3)
        if message == "forget":
            with open(results, "w") as file:
                json.dump({"seats": []}, file)
        page.send(message)

serve(play, "127.0.0.1", int(os.environ["PORT"])).serve_forever()
"""


class Page:
    def __init__(self, table, launch):
        self.launch, self._database, tickets = launch, table.database, table.database.folder.tickets
        host = f"127.0.0.1:{table.keeper.ensure().port}"
        program = launch.spec.program
        served = Served(store=program.store, version=program.version, page=None, has_server=True)
        origins = {"parent": "http://127.0.0.1:1", "origin": f"http://{host}"}
        tickets.admit(launch.ticket, Admission(served=served, **origins))
        cookie = {"Cookie": f"{tickets.cookie_name}={launch.ticket}"}
        self.line, self.game = (
            table.enter_context(
                connect(url, proxy=None, open_timeout=PATIENCE_S, additional_headers=cookie)
            )
            for url in (f"ws://{host}/.line/{launch.ticket}", f"ws://{host}/")
        )

    def word(self):
        while (word := self.line.recv(PATIENCE_S)) in ("beat", "wait", "settled", "leave"):
            pass
        return word.split()[0]

    def round_trip_ms(self):
        began = time.perf_counter()
        self.game.send("hello")
        assert self.game.recv(PATIENCE_S) == "hello"
        return 1000 * (time.perf_counter() - began)

    def sends_log(self, **log):
        data = packed(**log)
        browser_attempts.receive(self._database, self.launch.id, data, 0, len(data))


class Table(contextlib.ExitStack):
    def __init__(self, database):
        super().__init__()
        self.database, self.people = database, seated(database, "ab")
        self._before = set(psutil.Process().children(recursive=True))
        self.keeper = Keeper(database.folder)
        self.callback(self.keeper.stop)

    def begins(self):
        """A busy machine may fail the check before play, and then gets another try."""
        self.keeper.ensure()
        with self.database.read() as tx:
            position = tx.get_one(Participant, self.people[0]).next_step.position
        self.seats = [matches.request(self.database, each, position) for each in self.people]
        eventually(lambda: self.rows()[0].status == "ready")
        pages = []
        with contextlib.suppress(WebSocketException):
            pages = [Page(self, each) for each in self.seats]
        if [each.word() for each in pages] != ["checked"] * 2:
            assert "latency_check" in self.ends()
            return self.begins()
        for each in pages:
            each.line.send("loaded")
        for each in pages:
            assert each.word() == "start"
            browser_attempts.begin(self.database, each.launch.id)
            assert each.round_trip_ms() >= each.launch.delay.rtt_ms
        return pages

    def rows(self):
        with self.database.read() as tx:
            return [row for each in self.seats if (row := tx.get(Attempt, each.id))]

    def ends(self):
        eventually(lambda: all(each.status not in LIVE for each in self.rows()))
        return [each.end_reason for each in self.rows()]

    def processes(self, name):
        """Of those that this test has started."""
        found = []
        for each in set(psutil.Process().children(recursive=True)) - self._before:
            with contextlib.suppress(psutil.Error):
                found += [each] * (name in each.cmdline())
        return found

    def kill(self, name):
        for each in self.processes(name):
            with contextlib.suppress(psutil.NoSuchProcess):
                each.kill()
        eventually(lambda: not self.keeper._child.alive or name != "study_app.orchestrator")


@pytest.fixture
def table(folder, database):
    factors = "latency_ms = [20]\nother_latency_ms = [120]"
    more = f"on_withdrawal = 'erase'\n{NO_QUESTIONS}\n[design]\nrepetitions = 4"
    server = ["python", "server.py", "{results}", "{latency_ms}"]
    write_party_study(folder, factors, more, server=server, session_seconds=600)
    (folder.path / "game" / "server.py").write_text(SERVER, "utf-8")
    with Table(database) as table:
        yield table


def test_one_server_has_both_seats_and_a_restart_loses_no_game_that_it_has_finished(table, folder):
    first, second = table.begins()
    first.line.send("end")
    assert first.word() == "ended"
    first.sends_log()
    second.round_trip_ms()  # The server goes on for the seat that still plays.
    second.line.send("end")
    eventually(lambda: table.rows()[0].ended_at)
    assert [each.status for each in table.rows()] == ["playing"] * 2
    table.kill("study_app.orchestrator")
    table.keeper.ensure()
    second.sends_log()

    assert table.ends() == ["quit"] * 2
    rows = table.rows()
    assert sorted(each.score for each in rows) == [20, 120]
    assert rows[0].metrics["pid"] == rows[1].metrics["pid"]
    for each in rows:
        assert each.measurements["rtt_p50_ms"] >= each.score == each.treatment.network.latency_ms
    output = (folder.match(first.launch.match_id) / LOG_FILE).read_text("utf-8")
    assert "Seat 1 says hello" in output and "Seat 2 says hello" in output
    for page in (first, second):
        assert [each.name for each in page.launch.folder.iterdir()] == ["play-log.json.gz"]


def test_a_fault_of_one_seat_is_its_own_and_any_other_is_every_seats(table, folder, database):
    first, second = table.begins()
    second.line.close()
    assert first.word() == "other_seat"
    assert table.ends() == ["other_seat", "disconnected"]
    assert all(each.started and each.measurements["rtt_p50_ms"] for each in table.rows())

    first, second = table.begins()
    first.game.send("forget")  # A server need have no results of a match that was cut short.
    first.game.recv(PATIENCE_S)
    first.line.send("stop")
    assert second.word() == "other_seat"
    eventually((folder.match(first.launch.match_id) / "server-result.json").exists)
    first.sends_log(stopped="hidden")
    assert table.ends() == ["hidden", "other_seat"]

    table.begins()[1].game.send("crash")
    assert table.ends() == ["command_crashed"] * 2
    assert all("Seat 2 says crash" in each.detail for each in table.rows())

    for name, reason in [
        ("drizzle.warden", "server_stopped"),
        ("drizzle.front", "gateway_stopped"),
        ("study_app.orchestrator", "server_stopped"),
    ]:
        table.begins()
        table.kill(name)
        table.keeper.ensure()
        assert table.ends() == [reason] * 2, name

    first, second = table.begins()
    withdraw(database, table.people[0])
    assert second.word() == "other_seat"
    table.keeper.stop()
    assert [(each.end_reason, each.detail) for each in table.rows()] == [("other_seat", None)]
    assert not folder.match(first.launch.match_id).exists()
    assert not table.processes("server.py")
