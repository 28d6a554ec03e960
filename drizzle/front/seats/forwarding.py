"""One request to a seat's server and its reply, which may turn into a WebSocket.

A connection carries one request, and whatever the browser sends after that is thrown away. So the
front sees every head, and no page can name a seat that is not its own. A WebSocket's frames pass only
once the server has accepted it, since until then it would read them as HTTP. Bodies pass as they come,
but for a page, which needs the shim.
"""

import dataclasses
import time
from concurrent.futures import Executor, Future
from functools import partial

import h11

from drizzle.front.policy import Policy
from drizzle.front.seats.frames import Frames
from drizzle.front.seats.headers import Purpose, Rewriter, header, refusal
from drizzle.front.seats.limits import MOST_HEAD_BYTES, MOST_PAGE_BYTES, OverLimitError
from drizzle.front.seats.pages import TOO_BIG, page_text
from drizzle.front.seats.passages import SeatPassage
from drizzle.front.seats.traffic import Traffic
from drizzle.network.transport.relay import READ_BYTES, Flow


class Forwarding:
    def __init__(
        self, traffic: Traffic, request: h11.Request, policy: Policy, workers: Executor
    ) -> None:
        # The server may repeat the address that it is given, in a page or a redirect.
        names = (*policy.addresses.server_names, traffic.server_name)
        policy.addresses = dataclasses.replace(policy.addresses, server_names=names)
        rewriter = Rewriter(request, policy, traffic.server_name, traffic.spec.datagrams)
        http = h11.Connection(h11.CLIENT, max_incomplete_event_size=MOST_HEAD_BYTES)
        self.purpose = rewriter.purpose
        # It must begin what the browser sends.
        self.head = http.send(rewriter.for_server(traffic.spec.seat))
        body_bytes = int(header(request, b"content-length") or 0)
        up = _Request(traffic, self.purpose, len(self.head) + body_bytes)
        self.passages = up, _Reply(traffic, request, up, http, rewriter, policy, workers)


class _Request(SeatPassage):
    def __init__(self, traffic: Traffic, purpose: Purpose, size: int) -> None:
        super().__init__(traffic, purpose, "up")
        self._left = size

    def take_http(self, data: bytes, arrived: float, flow: Flow) -> None:
        part = data[: self._left]
        self._left -= len(part)
        if part or not data:
            self.pass_on(part, arrived, flow)


class _Reply(SeatPassage):
    def __init__(
        self,
        traffic: Traffic,
        request: h11.Request,
        up: _Request,
        http: h11.Connection,
        rewriter: Rewriter,
        policy: Policy,
        workers: Executor,
    ) -> None:
        super().__init__(traffic, rewriter.purpose, "down")
        self._request, self._http, self._rewriter = request, http, rewriter
        self._up, self._policy, self._workers = up, policy, workers
        self._head: h11.Response | None = None
        self._page: list[bytes] | None = None  # its parts, while it is being gathered
        self._is_answer = False  # whether it is the game's traffic, and no refusal
        self._is_over = False

    def read_bytes(self) -> int:
        """Until the body is only passed on, a read may be all tiny frames, chunks or heads."""
        is_chunked = (
            self._head and self._page is not None and header(self._head, b"transfer-encoding")
        )
        is_parsed = is_chunked or not (self._head or self.frames)
        return min(super().read_bytes(), 2048 if is_parsed else READ_BYTES)

    def take_http(self, data: bytes, arrived: float, flow: Flow) -> None:
        if self._is_over:
            return
        if self._head and self._page is None:
            self._pass_body(data, arrived, flow)
            return
        self._http.receive_data(data)
        try:
            self._parse(arrived, flow)
        except h11.RemoteProtocolError as error:
            why = f"the reply was not HTTP ({error})" if data else "the server hung up"
            self.traffic.activity.refused(self._request.target, why)
            self.traffic.activity.replied(flow.connection)
            self._drop_page()
            if data:
                self.pass_on(refusal(502, f"The game's server failed: {why}."), arrived, flow)
            self._is_over = True
            self.pass_on(b"", arrived, flow)

    def _parse(self, arrived: float, flow: Flow) -> None:
        while not self._is_over:
            event = self._http.next_event()
            match event:
                case h11.InformationalResponse(status_code=101):
                    self._open_socket(event, arrived, flow)
                    return
                case h11.InformationalResponse():
                    self.pace.spend(arrived, 1, 0)
                case h11.Response():
                    self._begin(event, arrived, flow)
                    if self._page is None:
                        return
                case h11.Data():
                    self._gather(bytes(event.data), arrived)
                case h11.EndOfMessage():
                    self._dress_page(flow)
                case _:
                    return

    def _open_socket(self, head: h11.InformationalResponse, arrived: float, flow: Flow) -> None:
        self.traffic.activity.opened(flow.connection)
        self.pass_on(self._rewriter.for_browser(head), arrived, flow)
        self.frames, self._up.frames = Frames(), Frames()
        rest, _ = self._http.trailing_data
        if rest:
            self.take_frames(rest, arrived, flow)

    def _begin(self, head: h11.Response, arrived: float, flow: Flow) -> None:
        self._head, activity = head, self.traffic.activity
        activity.replied(flow.connection)
        kind = header(head, b"content-type").partition(b";")[0].strip().lower()
        has_body = self._request.method != b"HEAD" and head.status_code not in (204, 205, 304)
        redirects = head.status_code in (301, 302, 303, 307, 308) and header(head, b"location")
        # A browser takes a page with no type for HTML, and many a small server gives none.
        is_shown = has_body and not redirects and kind in (b"text/html", b"")
        if self.purpose is Purpose.PAGE and is_shown:
            self._page = []
            return
        self._is_answer = self.purpose is Purpose.REQUEST and head.status_code < 400
        if self._is_answer and kind == b"text/event-stream":
            activity.opened(flow.connection)
        elif not self._is_answer and self.purpose in (Purpose.REQUEST, Purpose.SOCKET):
            activity.refused(self._request.target, f"the server answered {head.status_code}")
        rest, _ = self._http.trailing_data
        self._pass_body(self._rewriter.for_browser(head) + rest, arrived, flow)

    def _pass_body(self, data: bytes, arrived: float, flow: Flow) -> None:
        if self._is_answer and data:
            self.traffic.activity.answered(flow.connection, arrived)
        self.pass_on(data, arrived, flow)

    def _gather(self, data: bytes, arrived: float) -> None:
        assert self._page is not None
        self._page.append(data)
        self.pace.spend(arrived, 1, 0)
        self.traffic.page_bytes += len(data)
        if self.traffic.page_bytes > MOST_PAGE_BYTES:
            raise OverLimitError(TOO_BIG)

    def _drop_page(self) -> None:
        self.traffic.page_bytes -= sum(map(len, self._page or ()))
        self._page = None

    def _dress_page(self, flow: Flow) -> None:
        """Reading a page is slow, so another thread does it."""
        self._is_over = True
        reactor = flow.connection.reactor
        dressed = self._workers.submit(self._dressed)
        dressed.add_done_callback(lambda _: reactor.call(partial(self._send_page, dressed, flow)))

    def _dressed(self) -> bytes:
        assert self._head
        text = page_text(self._head, b"".join(self._page or ()))
        page = self._policy.with_shim(text).encode()
        return self._rewriter.for_browser(self._head, page) + page

    def _send_page(self, dressed: Future[bytes], flow: Flow) -> None:
        self._drop_page()
        error = dressed.exception()
        if error:
            self.traffic.fail(f"A page from the server could not be used. {error}")
            return
        whole, now = dressed.result(), time.perf_counter()
        for at in range(0, len(whole), READ_BYTES):
            self.pass_on(whole[at : at + READ_BYTES], now, flow)
        self.pass_on(b"", now, flow)
        if not self._is_file:
            self.traffic.activity.answered(flow.connection, now)
