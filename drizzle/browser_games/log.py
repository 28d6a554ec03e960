"""The play log: all that a browser reports of one trial. It is sent and stored as gzipped JSON.

Times are milliseconds since play began. The shim holds a game to the same limits as it plays
(web/shim/api.js), so only a forged or damaged log is refused here.
"""

import io
import zlib
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from drizzle.errors import RecordingError
from drizzle.files import excerpt, gunzip
from drizzle.match.protocol import PictureSize

PLAY_LOG_FILE = "play-log.json.gz"
NOT_PLAYED = "not_played"  # the end of a game that a bot passed over
MOST_PACKED_BYTES, _MOST_BYTES = 32 * 2**20, 128 * 2**20

_Time = Annotated[float, Meta(ge=-(10**9), le=10**9)]
_Count = Annotated[int, Meta(ge=0, le=10**9)]
_Line = Annotated[str, Meta(pattern=r"^[^\x00-\x1f]{1,64}\Z")]
_Addresses = Annotated[list[Annotated[str, Meta(max_length=300)]], Meta(max_length=50)]
_Named = Annotated[
    dict[
        Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9_]{0,63}\Z")],
        bool | int | float | Annotated[str, Meta(max_length=1000)] | None,
    ],
    Meta(max_length=100),
]


class LoggedEvent(msgspec.Struct, frozen=True, array_like=True):
    """One call of `drizzle.record`."""

    at_ms: _Time
    name: _Line
    fields: _Named


class LoggedInput(msgspec.Struct, frozen=True, array_like=True, gc=False):
    at_ms: _Time  # when the game got it
    lag_ms: _Time  # how long after the device gave it
    kind: Literal["key", "button", "move", "wheel", "gamepad_button", "gamepad_axis"]
    name: Annotated[str, Meta(max_length=64)] | None
    pressed: bool | None
    x: float | None = None
    y: float | None = None
    dx: float | None = None
    dy: float | None = None
    pointer_type: Annotated[str, Meta(max_length=16)] | None = None


class PlayLog(msgspec.Struct, frozen=True, kw_only=True):
    format: Literal[1] = 1
    # Why it did not reach its end, or else the game's own word for that end.
    stopped: Literal["hidden", "closed", "disconnected", "game_error", "bad_results"] | None = None
    reason: _Line = "ended"
    detail: Annotated[str, Meta(max_length=4000)] = ""  # the first error
    started: bool = False
    load_ms: _Time | None = None  # from the frame's first request to the start of the clock
    drew: bool | None = None
    reached_server: bool | None = None  # None for a game that has none
    blocked: _Addresses = []  # of other hosts
    missing: _Addresses = []  # its own that gave an error
    duration_ms: _Time = 0
    gap_ms: _Time | None = None  # since the end of the game before, if this one followed by itself
    score: float | None = None
    metrics: _Named = {}
    events: Annotated[list[LoggedEvent], Meta(max_length=100_000)] = []
    inputs: list[LoggedInput] = []
    frames_ms: list[_Time] = []  # when the game drew
    refreshes_ms: list[_Time] = []  # a sample of the intervals between the screen's refreshes
    gap_max_ms: _Time = 0  # the longest that the game waited for a frame
    # Refreshes of the screen in which the game had asked for a frame, and in which it had not.
    asked_refreshes: _Count = 0
    unasked_refreshes: _Count = 0
    frames_over_cap: _Count = 0
    errors: _Count = 0
    focus_losses: _Count = 0
    pointer_lock_losses: _Count = 0  # and refusals
    undelayed_inputs: _Count = 0  # changes that the browser itself made to a control
    delayed_sounds: _Count | None = None  # None if sound was left alone, or if a bot played
    undelayed_sounds: _Count = 0
    sound_lags_ms: list[_Time] = []  # as measured now and then
    sound_outputs_ms: list[_Time] = []  # from the browser to the loudspeaker
    size: PictureSize | None = None  # at its smallest

    @classmethod
    def from_bytes(cls, packed: bytes) -> "PlayLog":
        try:
            if (data := gunzip(io.BytesIO(packed), _MOST_BYTES)) is None:
                raise RecordingError("The game's log is over 128 MB, which is the limit.")
            return msgspec.json.decode(data, type=cls)
        except (OSError, EOFError, ValueError, RecursionError, zlib.error) as error:
            cause = excerpt(str(error))
            raise RecordingError(f"This is not a whole log of a browser game: {cause}.") from None
