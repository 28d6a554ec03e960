"""One end of a conversation between two processes, with one line of JSON for each message.

Invariants:
- Each request gets a new number, and its reply carries that number.
- A reply goes only to the caller that is waiting for its number. If that caller has given up, the
  reply is dropped. So when request 1 times out and its reply comes while request 2 is waiting,
  request 2 goes on waiting for its own.
- All other messages are received in the order in which they were sent, even after their sender
  has stopped.
"""

import itertools
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

import msgspec

from drizzle.errors import DrizzleError
from drizzle.processes.messages import Failure, Message, Request

if TYPE_CHECKING:
    from typing_extensions import TypeForm

M = TypeVar("M", bound=Message)

_TIMEOUT_S = 60  # A child's first answer has to wait for its imports.


class StoppedError(DrizzleError):
    """The other process stopped before it answered."""


class NoAnswerError(DrizzleError):
    """The other process did not answer in time. It is still there, and may be asked again."""


class _Envelope(msgspec.Struct, omit_defaults=True):
    message: msgspec.Raw  # It is decoded by its receiver, who knows which types to expect.
    reply_to: int | None = None


class Channel(ABC):
    """Any thread may use a channel. A subclass moves its lines to and from the other process."""

    def __init__(self, peer: str, advice: str = "") -> None:
        """`peer` names the other process in errors, and `advice` is added to them."""
        self._peer, self._advice = peer, advice
        self.on_news: Callable[[], None] = lambda: None  # after a message, and when the other stops
        self._numbers = itertools.count(1)
        self._inbox: deque[msgspec.Raw] = deque()
        self._replies: dict[int, msgspec.Raw | None] = {}  # by request; None until the reply comes
        self._closed = False
        self._changed = threading.Condition()
        self._write_lock = threading.Lock()

    def send(self, message: Message) -> None:
        """Send a message that needs no reply. It is lost if the other process has stopped."""
        self._post(message)

    def reply(self, request: Request, message: Message) -> None:
        self._post(message, request.number)

    def ask(self, request: Request, kind: type[M], timeout_s: float | None = _TIMEOUT_S) -> M:
        """Send a request, and wait for its reply, which is of this kind or a `Failure`."""
        with self._changed:
            number = next(self._numbers)
            self._replies[number] = None
        try:
            self._post(msgspec.structs.replace(request, number=number))
            with self._changed:
                self._changed.wait_for(lambda: self._replies[number] or self._closed, timeout_s)
                if (data := self._replies[number]) is None:
                    raise self._silence(timeout_s)
        finally:
            with self._changed:
                del self._replies[number]
        reply: M | Failure = msgspec.json.decode(data, type=kind | Failure)
        if isinstance(reply, Failure):
            raise DrizzleError(reply.error)
        return reply

    def receive(self, kind: "TypeForm[M]", timeout_s: float | None = None) -> M | None:
        """The next message that is not a reply. `kind` is its class, or a union of classes.

        Returns None if the time is up, or if the other process has stopped and left no message.
        """
        with self._changed:
            self._changed.wait_for(lambda: self._inbox or self._closed, timeout_s)
            if not self._inbox:
                return None
            data = self._inbox.popleft()
        message: M = msgspec.json.decode(data, type=kind)
        return message

    def expect(self, kind: type[M], timeout_s: float = _TIMEOUT_S) -> M:
        """Like `receive`, but it raises if no message comes."""
        if (message := self.receive(kind, timeout_s)) is None:
            raise self._silence(timeout_s)
        return message

    @abstractmethod
    def _write(self, line: bytes) -> None:
        """Write the line to the other process, or do nothing if that has stopped."""

    def _deliver(self, line: bytes) -> None:
        """Take a line that the other process wrote."""
        try:
            envelope = msgspec.json.decode(line, type=_Envelope)
        except (msgspec.DecodeError, UnicodeDecodeError):
            return  # A library printed something while the child was importing it.
        with self._changed:
            if envelope.reply_to is None:
                self._inbox.append(envelope.message)
            elif envelope.reply_to in self._replies:
                self._replies[envelope.reply_to] = envelope.message
            self._changed.notify_all()
        if envelope.reply_to is None:
            self.on_news()

    def _close(self) -> None:
        """Wake every caller that is waiting, because no more lines will come."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self.on_news()

    def _post(self, message: Message, reply_to: int | None = None) -> None:
        envelope = _Envelope(msgspec.Raw(msgspec.json.encode(message)), reply_to)
        with self._write_lock:
            self._write(msgspec.json.encode(envelope) + b"\n")

    def _silence(self, timeout_s: float | None) -> DrizzleError:
        if self._closed:
            return StoppedError(f"{self._peer} stopped without answering.{self._advice}")
        return NoAnswerError(f"{self._peer} did not answer within {timeout_s} s.{self._advice}")
