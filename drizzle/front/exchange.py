"""One request to the front, and our own reply to it."""

import socket
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import h11
from werkzeug import Response

from drizzle.front.heads import MOST_BYTES

_STALLED_S = 60  # A browser that stops reading a film asks for the rest later, by a range.


class Reply(NamedTuple):
    response: Response
    file: Path | None = None  # The body is this file, or the range of it that the response names.


def plain(status: int, text: str, headers: Mapping[str, str]) -> Reply:
    return Reply(Response(f"{text}\n", status, dict(headers), mimetype="text/plain"))


class Exchange:
    def __init__(self, client: socket.socket, read: bytes) -> None:
        """Raises `h11.RemoteProtocolError` unless a request's head begins what was read."""
        self.client, self.read = client, read
        self._http = h11.Connection(h11.SERVER, max_incomplete_event_size=MOST_BYTES)
        self._http.receive_data(read[: MOST_BYTES + 1])
        head = self._http.next_event()
        if not isinstance(head, h11.Request):
            raise h11.RemoteProtocolError("no request")
        self.head, self.rest = head, self._http.trailing_data[0] + read[MOST_BYTES + 1 :]
        self.target = head.target.decode()
        self.path = unquote(self.target.partition("?")[0])
        self.environ = {"REQUEST_METHOD": head.method.decode()} | {
            f"HTTP_{name.decode().upper().replace('-', '_')}": value.decode("latin-1")
            for name, value in head.headers
        }

    def header(self, name: str) -> str:
        found = (value for each, value in self.head.headers if each == name.encode())
        return b"; ".join(found).decode("latin-1")

    def with_cookies(self, cookies: str) -> h11.Request:
        head = self.head
        headers = [each for each in head.headers.raw_items() if each[0].lower() != b"cookie"]
        headers += [(b"Cookie", cookies.encode("latin-1"))] if cookies else []
        return h11.Request(
            method=head.method, target=head.target, headers=headers, http_version=head.http_version
        )

    def send(self, reply: Reply) -> bool:
        """This blocks. Returns whether the connection can take another request."""
        response, client = reply.response, self.client
        response.close()
        headers = [(name.encode(), value.encode("latin-1")) for name, value in response.headers]
        has_body = self.header("content-length") not in ("", "0") or self.header(
            "transfer-encoding"
        )
        if has_body:
            headers.append((b"Connection", b"close"))
        else:
            self._http.next_event()
        reason = response.status.partition(" ")[2]
        head = h11.Response(status_code=response.status_code, headers=headers, reason=reason)
        client.settimeout(_STALLED_S)
        client.sendall(self._http.send(head))
        if self.head.method != b"HEAD" and response.status_code != 304 and response.content_length:
            if reply.file:
                with reply.file.open("rb") as file:
                    start = response.content_range.start or 0
                    if (
                        client.sendfile(file, start, response.content_length)
                        < response.content_length
                    ):
                        return False
            else:
                client.sendall(response.get_data())
        return self._http.their_state is h11.DONE and (b"connection", b"close") not in head.headers
