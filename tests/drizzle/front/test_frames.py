import pytest
from websockets.frames import Opcode

from drizzle.front.seats.frames import Frames
from drizzle.front.seats.limits import MOST_MESSAGE_BYTES, OverLimitError
from tests.support.seats import frame


@pytest.mark.parametrize("masked", [False, True])
@pytest.mark.parametrize("step", [1, 7, 10**6])
def test_messages_are_found_however_their_bytes_come(masked, step):
    ping = frame(b"?", Opcode.PING, masked=masked)
    whole = [frame(bytes(size), masked=masked) for size in (0, 125, 126, 2**16 if step > 1 else 9)]
    first = frame(b"a", Opcode.TEXT, last=False, masked=masked)
    last = frame(b"", Opcode.CONT, masked=masked)
    data, frames = b"".join([*whole, first, ping, last]), Frames()
    pieces = [each for at in range(0, len(data), step) for each in frames.split(data[at:][:step])]
    messages, ends = [], []
    for piece in pieces:
        if not piece.is_control:
            messages += [b""] * piece.begins
            messages[-1] += piece.data
            ends += [messages[-1]] * piece.ends
    assert messages == ends == [*whole, first + last]
    assert b"".join(each.data for each in pieces if each.is_control) == ping


def test_the_limit_is_on_a_whole_message():
    frames, half = Frames(), bytes(MOST_MESSAGE_BYTES // 2)
    frames.split(frame(half) + frame(half, last=False) + frame(half, Opcode.CONT, last=False))
    with pytest.raises(OverLimitError, match="16 MB"):
        frames.split(frame(b"!", Opcode.CONT))
