"""Runs many servers in one process, with one thread for their ticks and one for their sockets.

Invariants:
- A server is a generator that yields what it waits for: a time, or a `Future`. It runs only on the
  scheduler's thread, and never blocks there.
- An error in one server ends that one alone. So does a tick that never returns: see `Watchdog`.
"""

import contextlib
import sys
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from drizzle import streaming
from drizzle.hosting.server.beats import join_beat
from drizzle.hosting.server.link import Link
from drizzle.hosting.server.listener import Listener
from drizzle.hosting.server.loop import Control, Loop, Steps, in_background
from drizzle.hosting.server.messages import (
    Connected,
    DismissServer,
    Ended,
    Exited,
    HostCommand,
    HostNews,
    Listening,
    OutputFile,
    ReleaseServer,
    StartServer,
)
from drizzle.hosting.server.spec import ServerSpec
from drizzle.hosting.server.watchdog import Watchdog
from drizzle.match.match import RunningMatch
from drizzle.match.output import in_folder, store
from drizzle.match.result import Reason
from drizzle.network.transport.relay import Reactor
from drizzle.network.transport.sockets import listen

_CLIENT_TIMEOUT_S = 30
_GOODBYE_POLL_S = 0.1


class _HostedServer:
    def __init__(self, spec: ServerSpec, reactor: Reactor, control: Control) -> None:
        self.control, self._spec, self._reactor = control, spec, reactor
        self.load = spec.load
        streaming.warm_up(spec.modes)
        self.match = RunningMatch(spec.match)
        self._keep = in_folder(spec.folder) if spec.folder else self._send_file
        self._client: Future[Link | None] = Future()
        deflate = streaming.find(spec.match.streaming).deflate
        sock = listen(spec.host, 0)
        self._listener = Listener(reactor, sock, spec.ticket, self._admit, deflate=deflate)
        reactor.call_later(_CLIENT_TIMEOUT_S, partial(self._admit, None))
        control.tell(Listening(spec.host, self._listener.port))

    def dismiss(self) -> None:
        self.control.stop.set()
        self._reactor.call(partial(self._admit, None))

    def steps(self) -> Steps:
        with contextlib.closing(self._listener):
            yield self._client
            if (link := self._client.result()) is None:
                reason = Reason.SERVER_STOPPED if self.control.stop.is_set() else Reason.NO_CLIENT
                yield from in_background(
                    partial(store, self._keep, self.match, self.match.cut_short(reason))
                )
                return
            with contextlib.closing(link):
                self.control.tell(Connected())
                yield from Loop(self._spec, self.match, link, self._keep, self.control).steps()
                self.control.tell(Ended())
            while not (link.closed.is_set() or self.control.stop.is_set()):
                yield time.perf_counter() + _GOODBYE_POLL_S

    def _admit(self, link: Link | None) -> None:
        """The first of a client, the time limit and a dismissal counts. All come on one thread."""
        if not self._client.done():
            self._client.set_result(link)
        elif link:
            link.close()

    def _send_file(self, name: str, data: bytes) -> None:
        self.control.tell(OutputFile(name, data))


class MatchHost:
    def __init__(self, send: Callable[[HostNews], None]) -> None:
        self._send = send
        self._reactor = Reactor(spins=False)
        self._servers: dict[int, _HostedServer] = {}
        self._watchdog = Watchdog()

    @property
    def is_idle(self) -> bool:
        return not self._servers

    def carry_out(self, command: HostCommand) -> None:
        match command:
            case StartServer():
                self._start(command)
            case ReleaseServer(key, release) if server := self._servers.get(key):
                server.control.release = release
            case DismissServer(key) if server := self._servers.get(key):
                server.dismiss()

    def end_a_hang(self) -> None:
        """Call this a few times a second while there are servers."""
        self._watchdog.look(others_wait=len(self._servers) > 1)

    def close(self) -> None:
        """Dismiss every server, and wait until each has stored its result."""
        for server in list(self._servers.values()):
            server.dismiss()
        while self._servers:
            time.sleep(0.01)
        self._reactor.stop()

    def _start(self, command: StartServer) -> None:
        key = command.key
        control = Control(lambda news: self._send(HostNews(key, news)))
        control.on_beat = partial(self._on_beat, command.spec.load)
        try:
            server = self._servers[key] = _HostedServer(command.spec, self._reactor, control)
        except Exception:
            self._exit(command, [traceback.format_exc()])
            return
        self._reactor.scheduler.at(0, partial(self._resume, command, server.steps()))

    def _on_beat(self, load: int, deadline: float) -> float:
        servers = list(self._servers.values())
        others = [(at, each.load) for each in servers if (at := each.control.tick_at)]
        return join_beat(deadline, load, others)

    def _resume(self, command: StartServer, steps: Steps) -> None:
        try:
            with self._watchdog:
                awaited = next(steps)
        except BaseException as ending:  # Even a game's `sys.exit` must not end this thread.
            # With a log file, the game's lines are in it already.
            log = [] if command.log else self._servers[command.key].match.timeline.effects.log
            failed = not isinstance(ending, StopIteration)
            self._exit(command, [*log, traceback.format_exc()] if failed else log)
            return
        resume, scheduler = partial(self._resume, command, steps), self._reactor.scheduler
        if isinstance(awaited, Future):
            awaited.add_done_callback(lambda _: scheduler.at(0, resume))
        else:
            scheduler.at(awaited, resume)

    def _exit(self, command: StartServer, log: list[str]) -> None:
        with contextlib.suppress(OSError, ValueError):
            sys.stdout.flush()
        text = "".join(f"{line}\n" for line in log)
        self._send(HostNews(command.key, Exited(text.encode(errors="backslashreplace"))))
        self._servers.pop(command.key, None)
