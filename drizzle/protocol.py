"""Messages to bytes and back. No sockets.

Each WebSocket message is binary, and its first byte says what follows:

    0  a control message, as JSON
    1  a frame: the tick (int32, little-endian), then the streaming mode's payload
    2  an echo: a number (uint32), which the client sends back at once

The server's control messages are the same in every condition, so they cannot unblind a player.
"""

import struct
from typing import Annotated, Literal, NamedTuple, TypeVar

import msgspec

from drizzle.engine.inputs import Event
from drizzle.errors import ProtocolError

VERSION = 1

_CONTROL, _FRAME, _ECHO = b"\x00", b"\x01", b"\x02"
_TICK, _NUMBER = struct.Struct("<i"), struct.Struct("<I")

ControlT = TypeVar("ControlT")
Tick = Annotated[int, msgspec.Meta(ge=-(2**31), lt=2**31)]


class _Control(msgspec.Struct, frozen=True, tag=str.lower):
    pass


class Start(_Control, frozen=True):
    """The server's first message."""

    version: int
    title: str
    streaming: str
    columns: int
    rows: int
    palette: list[str]
    keys: list[str]


class End(_Control, frozen=True):
    """The game is over and its result is stored."""


class Input(_Control, frozen=True):
    stamp: Tick  # the frame on screen
    event: Event


class Shown(_Control, frozen=True):
    """The client drew this frame, after it had waited so long for the display."""

    tick: Tick
    wait_ms: Annotated[float, msgspec.Meta(ge=0, le=1e9)] = 0


class Blur(_Control, frozen=True):
    """The game lost the keyboard."""


class Leave(_Control, frozen=True):
    reason: Literal["hidden", "closed"]


class Frame(NamedTuple):
    tick: int
    payload: bytes


class Echo(NamedTuple):
    number: int


FromServer = Start | End | Frame | Echo
FromClient = Input | Shown | Blur | Leave | Echo

_server_control: msgspec.json.Decoder[Start | End] = msgspec.json.Decoder(Start | End)
_client_control: msgspec.json.Decoder[Input | Shown | Blur | Leave] = msgspec.json.Decoder(
    Input | Shown | Blur | Leave
)


def encode(message: FromServer | FromClient) -> bytes:
    if isinstance(message, Frame):
        return _FRAME + _TICK.pack(message.tick) + message.payload
    if isinstance(message, Echo):
        return _ECHO + _NUMBER.pack(message.number)
    return _CONTROL + msgspec.json.encode(message)


def decode_from_server(data: bytes | str) -> FromServer:
    if isinstance(data, bytes) and data[:1] == _FRAME and len(data) > _TICK.size:
        return Frame(_TICK.unpack_from(data, 1)[0], data[1 + _TICK.size :])
    return _decode(data, _server_control)


def decode_from_client(data: bytes | str) -> FromClient:
    return _decode(data, _client_control)


def _decode(data: bytes | str, control: "msgspec.json.Decoder[ControlT]") -> ControlT | Echo:
    if isinstance(data, str):
        raise ProtocolError("Messages are binary, but the peer sent text.")
    if data[:1] == _ECHO and len(data) == 1 + _NUMBER.size:
        return Echo(_NUMBER.unpack_from(data, 1)[0])
    if data[:1] != _CONTROL:
        raise ProtocolError(f"The peer sent an unknown message, starting {data[:8]!r}.")
    try:
        return control.decode(data[1:])
    except (ValueError, RecursionError) as error:
        raise ProtocolError(f"The peer sent a malformed control message: {error}.") from None
