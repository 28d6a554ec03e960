"""Finds where a WebSocket's messages begin and end. No I/O and no clock.

Nothing is unmasked, inflated or gathered, as a WebSocket library would do. The bytes pass on as they
came, and a long message costs no more than a copy.
"""

from typing import NamedTuple

from drizzle.front.seats.limits import MB, MOST_MESSAGE_BYTES, OverLimitError

_LAST, _CONTROL, _OPCODE = 0x80, 0x08, 0x0F  # of a frame's first byte
_MASKED, _LENGTH = 0x80, 0x7F  # of its second
_LENGTH_BYTES = {126: 2, 127: 8}


class FramePiece(NamedTuple):
    """One frame, or as much of it as has come."""

    data: bytes
    is_control: bool  # a ping, a pong or a close, which may stand amid a message's fragments
    begins: bool  # a message
    ends: bool


class Frames:
    def __init__(self) -> None:
        self.left = 0  # bytes that are still to come of the present frame
        self._head = b""  # the start of a frame's head, if a read ended inside it
        self._first = self._message_bytes = 0

    def split(self, data: bytes) -> list[FramePiece]:
        data, self._head = self._head + data, b""
        pieces, at = [], 0
        while at < len(data):
            is_new = not self.left
            if is_new and not self._begin(data[at : at + 14]):
                self._head = data[at:]
                break
            part = data[at : at + self.left]
            at, self.left = at + len(part), self.left - len(part)
            first = self._first
            begins, ends = is_new and first & _OPCODE, not self.left and first & _LAST
            pieces.append(FramePiece(part, bool(first & _CONTROL), bool(begins), bool(ends)))
        return pieces

    def _begin(self, head: bytes) -> bool:
        """Returns whether the frame's length has come."""
        if len(head) < 2:
            return False
        length = head[1] & _LENGTH
        end = 2 + _LENGTH_BYTES.get(length, 0)
        if len(head) < end:
            return False
        length = int.from_bytes(head[2:end]) if end > 2 else length
        self._first, self.left = head[0], end + 4 * bool(head[1] & _MASKED) + length
        if not head[0] & _CONTROL:
            self._message_bytes = length + (0 if head[0] & _OPCODE else self._message_bytes)
        if max(length, self._message_bytes) > MOST_MESSAGE_BYTES:
            raise OverLimitError(
                f"A WebSocket message was over {MOST_MESSAGE_BYTES // MB} MB, which is the limit."
            )
        return True
