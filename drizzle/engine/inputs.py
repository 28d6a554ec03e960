"""The player's input, as the engine takes it."""

import string

import msgspec

KEYS = (
    *("up", "down", "left", "right", "space", "enter", "shift"),
    *string.ascii_lowercase,
    *string.digits,
)


class KeyEvent(msgspec.Struct, frozen=True, tag="key"):
    key: str
    pressed: bool

    def __post_init__(self) -> None:
        if self.key not in KEYS:
            raise ValueError(f"unknown key {self.key!r}")


Event = KeyEvent
