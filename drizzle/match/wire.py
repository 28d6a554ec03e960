"""Messages as a WebSocket carries them: how they are read, and how many bytes they take."""

from collections.abc import Iterable

from websockets.extensions import Extension
from websockets.extensions.permessage_deflate import PerMessageDeflate
from websockets.frames import DATA_OPCODES, Frame, Opcode
from websockets.protocol import Protocol

from drizzle import streaming
from drizzle.match import protocol

WINDOW_BITS = 15  # Compression can then refer back to eight `graphics` frames; by default, to one.


class MessageReader:
    """Turns the bytes of an open connection into its messages."""

    def __init__(self, websocket: Protocol) -> None:
        self._websocket = websocket
        self._pieces: list[Frame] = []

    def take(self, data: bytes) -> list[bytes | str]:
        self._websocket.receive_data(data)
        return self.whole(self._websocket.events_received())

    def whole(self, events: Iterable[object]) -> list[bytes | str]:
        """The messages that these events complete. We send no text, so text comes out empty."""
        messages: list[bytes | str] = []
        for frame in events:
            if isinstance(frame, Frame) and frame.opcode in DATA_OPCODES:
                self._pieces.append(frame)
                if frame.fin:
                    is_text = self._pieces[0].opcode is Opcode.TEXT
                    messages.append("" if is_text else b"".join([e.data for e in self._pieces]))
                    self._pieces.clear()
        return messages


class ByteCounter(Extension):
    """Counts the bytes sent. As the last extension, it sees them after they are compressed."""

    total = 0

    def decode(self, frame: Frame, *, max_size: int | None = None) -> Frame:
        return frame

    def encode(self, frame: Frame) -> Frame:
        self.total += len(frame.data)
        return frame


class Wire:
    """Counts the bytes that a connection would send for each message, after compression."""

    def __init__(self, mode: str) -> None:
        deflate = streaming.find(mode).deflate
        self._deflate = PerMessageDeflate(False, False, 15, WINDOW_BITS) if deflate else None

    def payload_bytes(self, message: protocol.FromServer) -> int:
        frame = Frame(Opcode.BINARY, protocol.encode(message))
        return len((self._deflate.encode(frame) if self._deflate else frame).data)
