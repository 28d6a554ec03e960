"""Chooses, for each request to the games' origin, who answers it.

Invariants:
- The choice is made anew for each request, because a browser keeps connections from trial to trial.
- The reactor's thread carries every game, so it only waits for heads. Other threads read the disk
  and choose, and yet others send, so that a slow download holds up no choice.
- A socket has one owner at a time: `Heads`, one of those threads, or whoever it was handed to.
"""

import contextlib
import socket
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import h11
from werkzeug import Response

from drizzle.browser_games.serving import FOREVER
from drizzle.browser_games.shim import shim_source
from drizzle.errors import DrizzleError
from drizzle.front.cookies import pairs
from drizzle.front.entry import entry_reply
from drizzle.front.exchange import Exchange, Reply, plain
from drizzle.front.heads import Heads
from drizzle.front.pinned import pinned_reply
from drizzle.front.policy import SHIM_PATH, Policy
from drizzle.front.seats import Seats
from drizzle.front.tickets import Admission, Tickets
from drizzle.front.workers import worker_script
from drizzle.network.gateway import echo
from drizzle.network.gateway.gateway import Gateway

_CHOOSERS, _SENDERS = 4, 512
_NO_TICKET = "This is a game port, and the request has no valid ticket."
# A stranger gets one short reply to a connection, so that none can hold a sender by not reading.
_FOR_STRANGERS = {
    "Content-Security-Policy": "sandbox; default-src 'none'",
    "Cache-Control": "no-store",
    "Connection": "close",
}


class Front:
    def __init__(self, gateway: Gateway, tickets: Tickets, seats: Seats) -> None:
        self._seats = seats
        self._gateway, self._reactor, self._tickets = gateway, gateway.reactor, tickets
        self._choosers, self._senders = ThreadPoolExecutor(_CHOOSERS), ThreadPoolExecutor(_SENDERS)
        self._sending: set[socket.socket] = set()
        self._heads = Heads(self._reactor, self._on_head)
        gateway.on_other = self._heads.wait_for

    def stop(self) -> None:
        self._choosers.shutdown(cancel_futures=True)
        self._senders.shutdown(wait=False, cancel_futures=True)
        for client in list(self._sending):
            with contextlib.suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def _on_head(self, client: socket.socket, read: bytes) -> None:
        try:
            self._choosers.submit(self._choose, client, read)
        except RuntimeError:  # The front is stopping.
            client.close()

    def _choose(self, client: socket.socket, read: bytes) -> None:
        try:
            exchange = Exchange(client, read)
            choice = self._answer(exchange)
        except h11.RemoteProtocolError as error:
            self._reactor.call(partial(self._gateway.refuse, client, error.error_status_hint))
        except Exception:  # A pool would keep it to itself, and the browser would wait for ever.
            traceback.print_exc()
            client.close()
        else:
            if isinstance(choice, Reply):
                self._sending.add(client)
                self._senders.submit(self._send, exchange, choice)
            else:
                self._reactor.call(choice)

    def _answer(self, exchange: Exchange) -> Reply | Callable[[], None]:
        """A reply of ours, or what the reactor is to do with the connection."""
        client, rest = exchange.client, exchange.rest
        match exchange.path.split("/"):
            case ["", ".line", ticket]:
                return partial(self._seats.take_line, ticket, client, exchange.head)
            case ["", ".enter", ticket] if admission := self._tickets.find(ticket):
                return entry_reply(exchange, Policy(admission), self._tickets.cookie_name, ticket)
            case ["", ".ready"]:
                return plain(200, "true", _FOR_STRANGERS | {"Access-Control-Allow-Origin": "*"})
            case ["", ".enter", _]:
                return plain(403, _NO_TICKET, _FOR_STRANGERS)
        ticket, admission = self._holder(exchange)
        # The cookie also comes with what the study's own pages ask of the gateway.
        if admission is None or exchange.header("origin") not in ("", "null", admission.origin):
            if exchange.target == echo.PATH:
                return partial(self._gateway.echoes.admit, client, exchange.read)
            return plain(403, _NO_TICKET, _FOR_STRANGERS)
        policy = Policy(admission)
        if reply := _our_reply(exchange, policy):
            return reply
        head = exchange.with_cookies(policy.jar.for_server(exchange.header("cookie")))
        return partial(self._seats.take, ticket, client, head, rest, policy)

    def _holder(self, exchange: Exchange) -> tuple[str, Admission | None]:
        """A game can add a cookie of the same name, but it knows no ticket to put in it."""
        cookie_name = self._tickets.cookie_name
        for name, ticket in pairs(exchange.header("cookie")):
            admission = self._tickets.find(ticket) if name == cookie_name else None
            if admission:
                return ticket, admission
        return "", None

    def _send(self, exchange: Exchange, reply: Reply) -> None:
        goes_on = False
        try:
            with contextlib.suppress(OSError):
                goes_on = exchange.send(reply)
        finally:
            self._sending.discard(exchange.client)
            if goes_on:
                self._reactor.call(partial(self._heads.wait_for, exchange.client, exchange.rest))
            else:
                exchange.client.close()


def _our_reply(exchange: Exchange, policy: Policy) -> Reply | None:
    """None if the request is for the game's server."""
    if exchange.header("service-worker"):  # One would outlive the trial, and answer in our place.
        return plain(403, "A game cannot have a service worker.", policy.headers)
    if exchange.path == SHIM_PATH:
        lasting = policy.headers | {"Cache-Control": FOREVER}
        return Reply(Response(shim_source(), headers=lasting, mimetype="text/javascript"))
    script = worker_script(exchange.target, policy.addresses)
    if script:
        return Reply(Response(script, headers=policy.headers, mimetype="text/javascript"))
    try:
        reply = pinned_reply(exchange, policy)
    except (DrizzleError, OSError):
        return plain(500, "The study cannot read this file of the game.", policy.headers)
    if reply or policy.served.has_server:
        return reply
    return plain(404, "The game has no such file.", policy.headers)
