"""Messages to bytes and back. No sockets.

Each WebSocket message is binary, and its first byte says what follows:

    0  a control message, as JSON
    1  a frame: the tick (int32, little-endian), the streaming mode's number (a byte), its payload
    2  an echo: a number (uint32), which the client sends back at once
    3  a sound for later use: its name in UTF-8, a zero byte, then a WAV file

The server's control messages are the same in every condition, so they cannot unblind a player. The
exceptions are what the client must do itself: latency concealment, and the local impairments.
"""

import struct
from typing import Annotated, Literal, NamedTuple, TypeVar

import msgspec

from drizzle.compensation.latency_concealment import Cue
from drizzle.engine.inputs import Event
from drizzle.errors import ProtocolError
from drizzle.local.settings import LocalImpairments

VERSION = 1

_CONTROL, _FRAME, _ECHO, _ASSET = b"\x00", b"\x01", b"\x02", b"\x03"
_FRAME_HEAD, _NUMBER = struct.Struct("<iB"), struct.Struct("<I")

ControlT = TypeVar("ControlT")
Tick = Annotated[int, msgspec.Meta(ge=-(2**31), lt=2**31)]
_Milliseconds = Annotated[float, msgspec.Meta(ge=0, le=1e13)]


class _Control(msgspec.Struct, frozen=True, tag=str.lower):
    pass


class Start(_Control, frozen=True, omit_defaults=True):
    """The server's first message, but for the echoes of a chained game that waits for its turn."""

    version: int
    title: str
    columns: int
    rows: int
    palette: list[str]
    keys: list[str]
    pointer: bool
    cue: Cue | None = None
    glyphs: bytes = b""  # as in `Lettering`
    local: LocalImpairments | None = None


class End(_Control, frozen=True):
    """The game is over and its result is stored."""


class PlaySound(_Control, frozen=True, tag="play"):
    name: str


class Music(_Control, frozen=True):
    """Play this sound in a loop from now on. None stops the music."""

    name: str | None


class Cursor(_Control, frozen=True):
    """Where the delayed cursor is, in cells, from the next frame on."""

    place: tuple[float, float]


class Input(_Control, frozen=True, omit_defaults=True):
    stamp: Tick  # the frame on screen when the input lag was over, so that warp cannot undo the lag
    event: Event
    at_ms: _Milliseconds | None = None  # when the device gave it, by the client's clock
    lag_ms: _Milliseconds = 0  # from then until it was sent


class PictureSize(msgspec.Struct, frozen=True):
    """How large the game is on screen. A browser counts in CSS pixels."""

    width_px: Annotated[int, msgspec.Meta(ge=0, le=100_000)]
    height_px: Annotated[int, msgspec.Meta(ge=0, le=100_000)]
    pixel_ratio: Annotated[float, msgspec.Meta(ge=0, le=100)] | None = None  # the screen's to one


class Heard(msgspec.Struct, frozen=True):
    """What a client has measured of its sound since it last told of it."""

    can_play: bool  # False with no audio device, or while the browser holds sound back
    lags_ms: Annotated[list[_Milliseconds], msgspec.Meta(max_length=1000)]
    output_ms: _Milliseconds | None = None  # from the browser to the loudspeaker


class Shown(_Control, frozen=True, omit_defaults=True):
    """The client drew this frame, which had waited `wait_ms` for the display."""

    tick: Tick
    wait_ms: Annotated[float, msgspec.Meta(ge=0, le=1e9)] = 0
    size: PictureSize | None = None  # with the first frame, and whenever it has changed
    at_ms: _Milliseconds | None = None  # by the client's clock
    refresh_ms: Annotated[float, msgspec.Meta(ge=0.1, le=1e9)] | None = None  # now and then
    heard: Heard | None = None  # in a study that delays sound


class Blur(_Control, frozen=True):
    """The game's window lost the keyboard focus."""


class Leave(_Control, frozen=True):
    reason: Literal["hidden", "closed"]


class Frame(NamedTuple):
    tick: int
    mode: int
    payload: bytes


class Asset(NamedTuple):
    name: str
    wav: bytes


class Echo(NamedTuple):
    number: int


Audio = Asset | PlaySound | Music
FromServer = Start | End | Cursor | Frame | Echo | Audio
FromClient = Input | Shown | Blur | Leave | Echo

_server_control: msgspec.json.Decoder[Start | End | Cursor | PlaySound | Music] = (
    msgspec.json.Decoder(Start | End | Cursor | PlaySound | Music)
)
_client_control: msgspec.json.Decoder[Input | Shown | Blur | Leave] = msgspec.json.Decoder(
    Input | Shown | Blur | Leave
)


def encode(message: FromServer | FromClient) -> bytes:
    if isinstance(message, Frame):
        return _FRAME + _FRAME_HEAD.pack(message.tick, message.mode) + message.payload
    if isinstance(message, Asset):
        return _ASSET + message.name.encode() + b"\0" + message.wav
    if isinstance(message, Echo):
        return _ECHO + _NUMBER.pack(message.number)
    return _CONTROL + msgspec.json.encode(message)


def decode_from_server(data: bytes | str) -> FromServer:
    if isinstance(data, bytes) and data[:1] == _FRAME and len(data) > _FRAME_HEAD.size:
        tick, mode = _FRAME_HEAD.unpack_from(data, 1)
        return Frame(tick, mode, data[1 + _FRAME_HEAD.size :])
    if isinstance(data, bytes) and data[:1] == _ASSET:
        name, _, wav = data[1:].partition(b"\0")
        return Asset(name.decode(errors="replace"), wav)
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
