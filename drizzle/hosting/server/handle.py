"""The parent's handle on each server, wherever it runs.

A server's files arrive in order among its news. Each file is stored before any later news is passed
on, so the result is on disk by the time the caller sees `Ended`.
"""

import itertools
import threading
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec

from drizzle.errors import DrizzleError
from drizzle.files.limits import tail_of
from drizzle.hosting.programs.spec import ProgramSpec
from drizzle.hosting.server.messages import (
    AnyNews,
    DismissServer,
    Exited,
    HostCommand,
    HostNews,
    Lateness,
    OutputFile,
    Printed,
    ProgramEnded,
    Release,
    ReleaseServer,
    ServerNews,
    StartProgram,
    StartServer,
)
from drizzle.hosting.server.spec import ServerSpec
from drizzle.match.output import in_folder
from drizzle.warden.messages import Bridge

NewsT = TypeVar("NewsT", bound=ServerNews)

_PATIENCE_S = 180  # A server's own limits are shorter, and their news names the cause.


class Server:
    def __init__(
        self, key: int, send: Callable[[HostCommand], None], folder: str | None, log: Path
    ) -> None:
        self.alive = True
        self._key, self._send, self._keep, self._log = key, send, in_folder(folder), log
        self._news: deque[AnyNews] = deque()
        self._changed = threading.Condition()
        self._dismissed = False

    def receive(self, news: AnyNews) -> None:
        with self._changed:
            self._news.append(news)
            self.alive &= not isinstance(news, Exited)
            self._changed.notify_all()

    def poll(self) -> ServerNews | None:
        """The server's next news. If the disk refuses a file, this raises, and the next call tries again."""
        while self._news:
            match news := self._news[0]:
                case OutputFile(name, data):
                    self._keep(name, data)
                case Printed(log) | Exited(log):
                    if self._log.parent.exists():  # The participant's data may be erased.
                        with self._log.open("ab") as file:
                            file.write(log)
                case _:
                    self._news.popleft()
                    return news
            self._news.popleft()
        return None

    def expect(self, kind: type[NewsT]) -> NewsT:
        """Wait for the next news of this kind, and pass over any other."""
        while not isinstance(news := self.poll(), kind):
            if isinstance(news, ProgramEnded):
                raise DrizzleError(f"The game's server has stopped. {news.detail}".strip())
            with self._changed:
                self._changed.wait_for(lambda: self._news or not self.alive, _PATIENCE_S)
                if not self._news:
                    raise DrizzleError(self._why_no_news())
        return news

    def _why_no_news(self) -> str:
        state = f"has been silent for {_PATIENCE_S} s" if self.alive else "has stopped"
        said = tail_of(self._log, 4000) if self._log.exists() else b""
        return f"The game's server {state}. {said.decode(errors='replace')}".strip()

    def release(self, message: Release) -> None:
        self._send(ReleaseServer(self._key, message))

    def dismiss(self) -> None:
        """Ask the server to end its game. This does not wait."""
        if self.alive and not self._dismissed:
            self._dismissed = True
            self._send(DismissServer(self._key))

    def stop(self, grace_s: float = 1.5) -> None:
        """Dismiss the server, and store the files that it sends within `grace_s`."""
        self.dismiss()
        with self._changed:
            self._changed.wait_for(lambda: not self.alive, grace_s)
        while self.poll():
            pass


class Servers:
    """The handles of one machine's servers. `wake` is called whenever one has news to act on."""

    def __init__(self, send: Callable[[HostCommand], None], wake: Callable[[], None]) -> None:
        self.by_key: dict[int, Server] = {}
        self._send, self._wake, self._keys = send, wake, itertools.count()

    def start(self, spec: ServerSpec, log: Path, on_node: str | None = None) -> Server:
        """A server `on_node`, which is an address, sends its files here in place of storing them."""
        key = next(self._keys)
        server = self.by_key[key] = Server(key, self._send, spec.folder, log)
        if on_node:
            self._send(StartServer(key, msgspec.structs.replace(spec, host=on_node, folder=None)))
        else:
            self._send(StartServer(key, spec, str(log.absolute())))
        return server

    def start_program(self, spec: ProgramSpec, log: Path, bridge: Bridge | None = None) -> Server:
        key = next(self._keys)
        log.parent.mkdir(parents=True, exist_ok=True)
        server = self.by_key[key] = Server(key, self._send, spec.folder, log)
        self._send(StartProgram(key, spec, str(log), bridge))
        return server

    def receive(self, message: HostNews) -> None:
        if server := self.by_key.get(message.key):
            server.receive(message.news)
        if isinstance(message.news, Exited):
            self.by_key.pop(message.key, None)
        if not isinstance(message.news, Lateness):
            self._wake()
