"""When the bytes of a request's body, a reply or a WebSocket are passed on.

- A page or a file is never delayed, so that loading takes as long in every condition.
- Until the clock starts, a request waits for the study's longest round trip, and its reply for nothing.
  The whole wait comes first, so a server that greets a new socket meets only the condition's delay.
- A WebSocket's frames always get the condition's delay, and so does all else from the start on.
"""

import time
from functools import partial

from drizzle.front.seats.frames import FramePiece, Frames
from drizzle.front.seats.headers import Purpose
from drizzle.front.seats.limits import MB, OverLimitError
from drizzle.front.seats.traffic import Traffic
from drizzle.network.impairments.delay import Direction
from drizzle.network.transport.relay import READ_BYTES, Flow, Passage, even_bytes

_MOST_HELD_BYTES, _MOST_HELD_OF_A_FILE = 8 * MB, MB // 4
_NEW_FRAMES_BYTES = (
    512  # One read holds so few frames that no other seat waits long for the thread.
)


class SeatPassage(Passage):
    """One direction of an exchange. A subclass reads the HTTP, and sets `frames` when that is over."""

    def __init__(self, traffic: Traffic, purpose: Purpose, direction: Direction) -> None:
        super().__init__(traffic.path.line(direction))
        self.traffic, self.purpose, self._is_up = traffic, purpose, direction == "up"
        self.frames: Frames | None = None
        # A page that is asked for in play may be the answer to a move, made by a link or a form.
        self._is_file = purpose is Purpose.FILE or (purpose is Purpose.PAGE and not traffic.began)
        self.pace = traffic.file_pace if self._is_file else traffic.game_pace
        self._even_bytes = even_bytes(traffic.path.delay.link_kbps)
        self._drops = False  # the message whose pieces are coming
        self._message_bytes = 0

    def take_http(self, data: bytes, arrived: float, flow: Flow) -> None:
        raise NotImplementedError

    def take(self, data: bytes, arrived: float, flow: Flow) -> None:
        if not data:
            self.traffic.activity.closed(flow.connection, arrived)
        try:
            if self.frames:
                self.take_frames(data, arrived, flow)
            else:
                self.pace.spend(arrived, 1, len(data))
                self.take_http(data, arrived, flow)
        except OverLimitError as error:
            self.traffic.fail(str(error))
        except Exception as error:  # This thread carries every other seat too.
            self.traffic.fail(f"The traffic could not be read: {error!r}")

    def read_bytes(self) -> int:
        most = self._even_bytes if self._meets_link() else READ_BYTES
        return min(self.frames.left + _NEW_FRAMES_BYTES, most) if self.frames else most

    def pause_s(self, now: float) -> float:
        paced_s = self._held_up(self.pace.wait_s(now))
        # A full link drops datagrams, and slows the sender of a stream.
        queues = self._meets_link() and not (self.frames and self.traffic.spec.datagrams)
        return max(paced_s, self.line.room_in_s(now)) if queues else paced_s

    def full_for_s(self, held_bytes: int) -> float:
        most_bytes = _MOST_HELD_OF_A_FILE if self._is_file else _MOST_HELD_BYTES
        return self._held_up(self.traffic.full_for_s(held_bytes, most_bytes))

    def pass_on(self, data: bytes, arrived: float, flow: Flow) -> None:
        """Put these bytes of HTTP into the flow."""
        traffic = self.traffic
        if self._is_file or traffic.is_hurried:
            flow.put(data, arrived)
        elif traffic.began is None:
            flow.put(data, arrived + self._is_up * traffic.spec.longest_ms / 1000)
        else:
            count = partial(self.line.passed, arrived, len(data)) if data else None
            flow.put(data, self.line.due(arrived, len(data)), count)

    def take_frames(self, data: bytes, arrived: float, flow: Flow) -> None:
        assert self.frames
        goes_on = bool(self.frames.left)  # with a frame that has been paid for
        pieces = self.frames.split(data)
        self.pace.spend(arrived, len(pieces) - goes_on, len(data))
        if not data:
            flow.put(data, self.line.due(arrived))
        # Pieces that are due together leave in one write, as they came in one read.
        together: dict[float, tuple[list[bytes], list[int]]] = {}
        for piece in pieces:
            due = self._due(piece, arrived)
            if due is None:
                continue
            parts, sizes = together.setdefault(
                arrived if self.traffic.is_hurried else due, ([], [])
            )
            parts.append(piece.data)
            if not piece.is_control:
                self._message_bytes = len(piece.data) + (0 if piece.begins else self._message_bytes)
                sizes += [self._message_bytes] * piece.ends
        for due, (parts, sizes) in together.items():
            flow.put(b"".join(parts), due, partial(self._count, arrived, sizes))
        if not self._is_up and any(not piece.is_control for piece in pieces):
            self.traffic.activity.answered(flow.connection, arrived)

    def _due(self, piece: FramePiece, arrived: float) -> float | None:
        """A message's first piece decides whether all of it is dropped."""
        if self.traffic.spec.datagrams and not piece.is_control:
            if piece.begins:
                due = self.line.packet_due(arrived, len(piece.data))
                self._drops = due is None
                return due
            if self._drops:
                return None
        return self.line.due(arrived, len(piece.data))

    def _count(self, arrived: float, sizes: list[int], now: float) -> None:
        for size in sizes:
            self.line.passed(arrived, size, now)

    def _meets_link(self) -> bool:
        return self.line.has_queue and not self._is_file and self.traffic.began is not None

    def _held_up(self, seconds: float) -> float:
        if seconds and self.frames:
            try:
                self.traffic.note_held_up(time.perf_counter(), seconds)
            except OverLimitError as error:
                self.traffic.fail(str(error))
        return seconds
