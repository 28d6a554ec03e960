"""The host processes of one machine, and which of them gets a game.

Our own games share hosts, which spares each the half second that Python takes to start. Any other
game is code that we do not know: it may block, crash the process or keep state in its module. So
each attempt at such a game gets a new host to itself.
"""

import threading
from collections.abc import Callable

import msgspec

from drizzle import games
from drizzle.hosting.server.messages import (
    DismissServer,
    Exited,
    HostCommand,
    HostNews,
    ReleaseServer,
    StartServer,
)
from drizzle.processes import Child

# A host's ticks run one after another, so with more games they would wait for each other.
_LOAD_OF_A_HOST = 12
_STUCK_S = 10  # A host is killed if a server that it was told to dismiss is still there.


class _HostProcess:
    def __init__(self, on_news: Callable[[HostNews], None], *, shared: bool, gently: bool) -> None:
        self.shared, self.is_open = shared, True
        self.loads: dict[int, int] = {}  # by the key of each server that has not exited
        self._on_news, self._lock = on_news, threading.Lock()
        self.child = Child("drizzle.hosting.server", gently=gently)
        self._passer = threading.Thread(target=self._pass_on, daemon=True)
        self._passer.start()

    def start(self, command: StartServer) -> bool:
        """Says whether the process was still there to take the server."""
        with self._lock:
            if not self.is_open:
                return False
            self.loads[command.key] = command.spec.load
        self.child.send(command)
        return True

    def dismiss(self, command: DismissServer) -> None:
        if self.shared:
            self.child.send(command)
        else:
            self.child.dismiss()  # This ends it even if its game is stuck.
        timer = threading.Timer(_STUCK_S, self._kill_if_stuck, [command.key])
        timer.daemon = True
        timer.start()

    def stop(self) -> None:
        self.child.stop()
        self._passer.join()

    def _kill_if_stuck(self, key: int) -> None:
        if key in self.loads:
            self.child.stop(0)

    def _pass_on(self) -> None:
        while news := self.child.receive(HostNews):
            if isinstance(news.news, Exited):
                del self.loads[news.key]
                if not self.shared:
                    self.child.dismiss()
            self._on_news(news)
        with self._lock:
            self.is_open = False
        self.child.stop()
        while self.loads:
            self._on_news(HostNews(self.loads.popitem()[0], Exited()))


class Hosts:
    """Only one thread may use this. The news comes on others, and ends with `Exited` for each server."""

    def __init__(self, on_news: Callable[[HostNews], None]) -> None:
        self._on_news = on_news
        self._hosts: list[_HostProcess] = []
        self._spare: _HostProcess | None = None  # It has done its imports, for a chained game.

    def carry_out(self, command: HostCommand) -> None:
        self._hosts = [host for host in self._hosts if host.is_open]
        if isinstance(command, StartServer):
            self._start(command)
        for host in self._hosts:
            if command.key in host.loads and isinstance(command, DismissServer):
                host.dismiss(command)
            elif command.key in host.loads and isinstance(command, ReleaseServer):
                host.child.send(command)

    def close(self) -> None:
        for host in self._hosts:
            host.child.dismiss()
        for host in self._hosts:
            host.stop()

    def _start(self, command: StartServer) -> None:
        spec = command.spec
        if shared := spec.match.game.lower() in games.GAMES:
            command = msgspec.structs.replace(command, log=None)
            room = _LOAD_OF_A_HOST - spec.load
            ready = [h for h in self._hosts if h.shared and sum([*h.loads.values()]) <= room]
        else:
            ready = [self._spare] if self._spare else []
            self._spare = self._new_host(shared=False, gently=True) if spec.hold else None
        started = any(host.start(command) for host in ready)
        has_games = any(host.loads for host in self._hosts)
        if not started and not self._new_host(shared=shared, gently=has_games).start(command):
            self._on_news(HostNews(command.key, Exited(b"The server's process did not start.\n")))

    def _new_host(self, *, shared: bool, gently: bool) -> _HostProcess:
        self._hosts.append(host := _HostProcess(self._on_news, shared=shared, gently=gently))
        return host
