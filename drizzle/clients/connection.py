"""A Python client's connection to a game. It has no thread of its own: it works while it is read."""

import contextlib
import socket
import ssl
import threading
import time
from collections import deque
from typing import NamedTuple

from websockets.client import ClientProtocol
from websockets.exceptions import InvalidStatus, WebSocketException
from websockets.extensions.permessage_deflate import ClientPerMessageDeflateFactory
from websockets.protocol import State
from websockets.uri import parse_uri

from drizzle import streaming
from drizzle.display.raster import Pixels
from drizzle.engine.cells import Grid
from drizzle.errors import DrizzleError, ProtocolError
from drizzle.match import protocol
from drizzle.match.wire import MessageReader
from drizzle.network.transport.sockets import SILENT
from drizzle.streaming.mode import Decoder

_OPEN_S, _SILENCE_S = 30, 20
_MAX_MESSAGE_BYTES = 2**23
_SMALL = {"memLevel": 1}  # A client's messages are short, so large tables would only cost time.


class Picture(NamedTuple):
    tick: int
    content: Grid | Pixels
    received_at: float
    cursor: tuple[float, float] | None = None  # if it is delayed


class GameConnection:
    """One thread reads it, and any may send. Whatever goes wrong is raised as a `DrizzleError`."""

    def __init__(self, url: str) -> None:
        self.start: protocol.Start | None = None
        self.ended = False  # whether the server said that the game was over
        self.audio: deque[protocol.Audio] = deque(maxlen=1000)
        self._url, self._lock = url, threading.Lock()
        self._early: list[bytes | str] = []  # the messages that came right behind the handshake
        self._decoder: Decoder | None = None
        self._cursor: tuple[float, float] | None = None
        try:
            self._open()
        except InvalidStatus as error:
            reason = error.response.body.decode(errors="replace").strip()[:200]
            raise DrizzleError(f"The server refused the connection: {reason or error}") from None
        except TimeoutError:
            raise self._no_answer() from None
        except (OSError, ValueError, WebSocketException) as error:
            raise DrizzleError(f"Cannot reach a game at {url}: {error}.") from None

    def read(self, timeout_s: float = _SILENCE_S) -> list[Picture]:
        """Wait for messages, answer the echoes among them, and return the frames."""
        messages, self._early = self._early or self._receive(min(timeout_s, _SILENCE_S)), []
        received_at = time.perf_counter()
        if messages:
            self._heard_at = received_at
        elif received_at - self._heard_at > _SILENCE_S:
            raise self._no_answer()
        decoded = [protocol.decode_from_server(each) for each in messages]
        for message in decoded:
            if isinstance(message, protocol.Echo):
                self.send(message)
        return [picture for each in decoded if (picture := self._take(each, received_at))]

    def send(self, *messages: protocol.FromClient) -> None:
        with self._lock, contextlib.suppress(OSError):  # Reading finds that it has closed.
            if self._websocket.state is State.OPEN:
                for message in messages:
                    self._websocket.send_binary(protocol.encode(message))
                self._flush()

    def hang_up(self) -> None:
        """Say goodbye, and make a `read` on another thread return."""
        with self._lock, contextlib.suppress(OSError):
            if self._websocket.state is State.OPEN:
                self._websocket.send_close(1000)
                self._flush()
            self._sock.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.hang_up()
        self._sock.close()

    def _open(self) -> None:
        uri, deflate = (
            parse_uri(self._url),
            ClientPerMessageDeflateFactory(compress_settings=_SMALL),
        )
        websocket = self._websocket = ClientProtocol(
            uri, extensions=[deflate], max_size=_MAX_MESSAGE_BYTES, logger=SILENT
        )
        with contextlib.ExitStack() as on_error:
            sock = on_error.enter_context(socket.create_connection((uri.host, uri.port), _OPEN_S))
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if uri.secure:
                secured = ssl.create_default_context().wrap_socket(sock, server_hostname=uri.host)
                sock = on_error.enter_context(secured)
            self._sock = sock
            websocket.send_request(websocket.connect())
            self._flush()
            while websocket.state is State.CONNECTING and not websocket.handshake_exc:
                data = sock.recv(65536)
                websocket.receive_data(data) if data else websocket.receive_eof()
            if websocket.handshake_exc:
                raise websocket.handshake_exc
            on_error.pop_all()
        self._reader, self._heard_at = MessageReader(websocket), time.perf_counter()
        self._early = self._reader.whole(websocket.events_received())

    def _flush(self) -> None:
        if data := b"".join(self._websocket.data_to_send()):
            self._sock.sendall(data)

    def _receive(self, timeout_s: float) -> list[bytes | str]:
        if self._websocket.state is State.OPEN:
            with contextlib.suppress(OSError):
                if (timeout_s := max(timeout_s, 1e-4)) != self._sock.gettimeout():
                    self._sock.settimeout(timeout_s)
                try:
                    data = self._sock.recv(65536)
                except TimeoutError:
                    return []
                if data:
                    with self._lock:
                        messages = self._reader.take(data)
                        with contextlib.suppress(OSError):
                            self._flush()
                    return messages
        raise DrizzleError("The connection closed before the game ended.")

    def _take(self, message: protocol.FromServer, received_at: float) -> Picture | None:
        if isinstance(message, protocol.Echo):  # A chained game sends only these until its turn.
            return None
        if self.start is None:
            if not isinstance(message, protocol.Start) or message.version != protocol.VERSION:
                raise ProtocolError("The server speaks another version of the protocol.")
            self.start = message
        elif isinstance(message, protocol.Frame):
            if self._decoder is None:
                if message.mode >= len(streaming.MODES):
                    raise ProtocolError("The server streams in a mode that this client lacks.")
                self._decoder = streaming.find(list(streaming.MODES)[message.mode]).decoder()
            return Picture(
                message.tick, self._decoder.decode(message.payload), received_at, self._cursor
            )
        elif isinstance(message, protocol.Cursor):
            self._cursor = message.place
        elif isinstance(message, protocol.Audio):
            self.audio.append(message)
        else:
            self.ended = isinstance(message, protocol.End)
        return None

    def _no_answer(self) -> DrizzleError:
        return DrizzleError(f"The game at {self._url} does not answer.")
