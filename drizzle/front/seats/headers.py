"""What the front changes in the heads of requests and replies. No I/O and no clock.

The server sees a browser that has come straight to its own port, and is told its seat. The browser
sees the front's policy, and keeps no reply that could stand in for a delayed one, or for another
game's file.
"""

import base64
import contextlib
import posixpath
import re
from enum import Enum, auto
from http import HTTPStatus

import h11

from drizzle.front.policy import Policy

Headers = list[tuple[bytes, bytes]]

_PAGE_DESTINATIONS = {b"document", b"iframe", b"frame", b"embed", b"object"}
_FILE_ENDINGS = set(
    b".js .mjs .css .map .wasm .data .pck .unityweb .bundle .love .pak .mem .zip .br .gz "
    b".png .jpg .jpeg .gif .webp .avif .svg .ico .bmp .ktx .ktx2 .basis .dds .hdr .exr .atlas "
    b".glb .gltf .obj .mtl .fbx .drc .babylon .tmx .tsx .glsl .wgsl .vert .frag "
    b".mp3 .ogg .oga .opus .wav .m4a .aac .flac .mp4 .webm .ogv "
    b".woff .woff2 .ttf .otf .fnt".split()
)
_OF_ONE_HOP = {b"connection", b"keep-alive", b"upgrade", b"te", b"expect", b"proxy-connection"}
_OF_A_PROXY = (b"x-forwarded-", b"forwarded", b"x-real-ip", b"via", b"proxy-")
_CONDITIONS = {b"if-none-match", b"if-modified-since", b"if-range"}
_VALIDATORS = {b"etag": b"if-none-match", b"last-modified": b"if-modified-since"}
_OF_THE_BODY = {b"content-length", b"content-encoding", b"transfer-encoding"}
# CGI, WSGI and PHP make one variable of names that differ only in their punctuation.
_NAMES_THE_SEAT = re.compile(rb"drizzle[^a-z0-9]*seat", re.IGNORECASE)
_ORIGIN = re.compile(rb"(?:https?:)?//([^/?#]*)/*", re.IGNORECASE)


class Purpose(Enum):
    PAGE = auto()  # It comes at full speed, and gets the shim if it is HTML.
    FILE = auto()  # It comes at full speed.
    REQUEST = auto()
    SOCKET = auto()


def header(head: h11.Request | h11.Response | h11.InformationalResponse, name: bytes) -> bytes:
    return next((value for each, value in head.headers if each == name), b"")


def purpose_of(request: h11.Request) -> Purpose:
    if header(request, b"upgrade").lower() == b"websocket":
        return Purpose.SOCKET
    # A browser names the destination only to https and localhost. Elsewhere, what it accepts tells.
    destination, accepted = header(request, b"sec-fetch-dest"), header(request, b"accept")
    navigates = accepted.startswith(b"text/html,application/xhtml+xml")
    if destination in _PAGE_DESTINATIONS or (navigates and not destination):
        return Purpose.PAGE
    ending = posixpath.splitext(request.target.partition(b"?")[0])[1].lower()
    is_file = (
        destination not in (b"", b"empty")
        or accepted.startswith((b"image/", b"text/css"))
        or ending in _FILE_ENDINGS
    )
    return Purpose.FILE if is_file and request.method in (b"GET", b"HEAD") else Purpose.REQUEST


class Rewriter:
    """Changes the two heads of one exchange."""

    def __init__(self, request: h11.Request, policy: Policy, host: str, datagrams: bool) -> None:
        """`host` is the server's address, as a browser beside it would give it."""
        self.purpose = purpose_of(request)
        self._request, self._policy, self._host, self._datagrams = request, policy, host, datagrams
        self._mark = f"{policy.served.version}.".encode()

    def for_server(self, seat: int) -> h11.Request:
        request, host = self._request, self._host.encode()
        unwanted = {b"host", b"origin", b"referer", *_OF_ONE_HOP}
        added = [(b"Connection", b"close")]
        if self.purpose is Purpose.SOCKET:
            added = [(b"Connection", b"Upgrade"), (b"Upgrade", b"websocket")]
            if self._datagrams:  # A deflated message may lean on one that was dropped.
                unwanted.add(b"sec-websocket-extensions")
        elif self.purpose is Purpose.PAGE:
            unwanted |= {b"accept-encoding", b"range", *_CONDITIONS}
            added.append((b"Accept-Encoding", b"identity"))
        elif self.purpose is Purpose.FILE:
            unwanted |= _CONDITIONS
            added += self._condition()
            resumed = header(request, b"if-range")
            if resumed and not resumed.startswith(
                b'"' + self._mark
            ):  # It has part of another file.
                unwanted.add(b"range")
        if header(request, b"origin"):
            added.append((b"Origin", b"http://" + host))
        came_from = _ORIGIN.match(header(request, b"referer"))
        if came_from and self.purpose is not Purpose.PAGE:  # A page may have come from the study's.
            added.append(
                (b"Referer", b"http://%s/%s" % (host, came_from.string[came_from.end() :]))
            )
        kept = [
            (name, value)
            for name, value in request.headers.raw_items()
            if name.lower() not in unwanted
            and not name.lower().startswith(_OF_A_PROXY)
            and not _NAMES_THE_SEAT.fullmatch(name)
        ]
        headers = [(b"Host", host), (b"Drizzle-Seat", b"%d" % seat), *kept, *added]
        return h11.Request(method=request.method, target=request.target, headers=headers)

    def for_browser(
        self, reply: h11.Response | h11.InformationalResponse, page: bytes | None = None
    ) -> bytes:
        """`page` is the body, if it has been changed."""
        unwanted = set(_OF_ONE_HOP)
        added = [(b"Connection", b"close"), (b"X-Accel-Buffering", b"no")]  # The last is for nginx.
        if reply.status_code == 101:
            added = [(b"Connection", b"Upgrade"), (b"Upgrade", b"websocket")]
        elif self.purpose is Purpose.FILE:
            unwanted |= set(_VALIDATORS)
            added += self._tag(reply)
        else:
            unwanted.add(b"cache-control")
            added.append((b"Cache-Control", b"no-store"))
        if page is not None:
            unwanted |= {b"content-type", *_OF_THE_BODY, *_VALIDATORS}
            added.append((b"Content-Type", b"text/html; charset=utf-8"))
            added.append((b"Content-Length", b"%d" % len(page)))
        kept = [
            (name, self._on_the_front(value) if name.lower() == b"location" else value)
            for name, value in self._policy.reply_headers(reply.headers.raw_items())
            if name.lower() not in unwanted
        ]
        return head_bytes(reply.status_code, reply.reason, [*kept, *added])

    def _on_the_front(self, location: bytes) -> bytes:
        stand_in = self._policy.addresses.stand_in(location.decode("latin-1"))
        return stand_in.encode("latin-1") if stand_in else location

    def _tag(self, reply: h11.Response | h11.InformationalResponse) -> Headers:
        """All games share the front's origin, so a file's validator must say whose it is.

        Otherwise one game's `/main.js` would be "not modified" since another game's was written.
        """
        for name, condition in _VALIDATORS.items():
            value = header(reply, name)
            if value:
                packed = base64.b16encode(condition + b":" + value)
                return [(b"ETag", b'"%s%s"' % (self._mark, packed))]
        return []

    def _condition(self) -> Headers:
        tag = header(self._request, b"if-none-match").removeprefix(b"W/").strip(b'"')
        if tag.startswith(self._mark):
            with contextlib.suppress(ValueError):
                name, _, value = base64.b16decode(tag.removeprefix(self._mark)).partition(b":")
                if name in _VALIDATORS.values() and value.decode("ascii").isprintable():
                    return [(name, value.strip())]
        return []


def head_bytes(status: int, reason: bytes, headers: Headers) -> bytes:
    lines = [b"HTTP/1.1 %d %s" % (status, reason), *(b"%s: %s" % each for each in headers)]
    return b"\r\n".join([*lines, b"", b""])


def refusal(status: int, text: str) -> bytes:
    body = f"{text}\n".encode()
    headers = [
        (b"Connection", b"close"),
        (b"Cache-Control", b"no-store"),
        (b"Content-Security-Policy", b"sandbox"),
        (b"Content-Type", b"text/plain; charset=utf-8"),
        (b"Content-Length", b"%d" % len(body)),
    ]
    return head_bytes(status, HTTPStatus(status).phrase.encode(), headers) + body
