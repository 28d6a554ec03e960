"""Enough of a browser to fill in the study's forms."""

import http.client
import json
import urllib.error
import urllib.parse
import urllib.request
from collections.abc import Mapping
from dataclasses import dataclass, field
from html.parser import HTMLParser
from io import BytesIO

from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from study_app.errors import StudyError

_TIMEOUT_S = 60


@dataclass
class Form:
    action: str | None
    fields: dict[str, object] = field(default_factory=dict)  # hidden ones, and its first button's
    has_button: bool = False


class WebPage(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.step: str | None = None
        self.origin: str | None = None  # the gateway's, if the page uses it
        self.game: str | None = None  # which of a study's several games the page is for
        self.levels: dict[str, object] = {}  # of a game that we only time. Only bots are told them.
        self.in_frame = False  # whether the page is for a browser game
        self.ready_for: str | None = None  # the match that its player's party is to play next
        self.forms: list[Form] = []
        self.feed(html)

    @property
    def position(self) -> int | None:
        """Of the session that the page belongs to. Two pages in a row may differ in this alone."""
        given = self.forms[0].fields.get("position") if self.forms else None
        return None if given is None else int(str(given))

    @property
    def begins_visit(self) -> bool:
        return bool(self.forms) and "visit" in self.forms[0].fields

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        self.origin = given.get("data-origin", self.origin)
        self.game = given.get("data-game", self.game)
        if levels := given.get("data-levels"):
            self.levels = json.loads(levels)
        self.ready_for = given.get("data-ready-for", self.ready_for)
        self.in_frame |= "data-trial-url" in given
        if tag == "body":
            self.step = given.get("data-step")
        elif tag == "form":
            self.forms.append(Form(given.get("action")))
        elif self.forms:
            form = self.forms[-1]
            first_button = tag == "button" and not form.has_button
            form.has_button |= first_button
            if (first_button or given.get("type") == "hidden") and (name := given.get("name")):
                form.fields[name] = given.get("value")


class Browser:
    def __init__(self, url: str) -> None:
        self._url = self._last = url
        self._opener = urllib.request.build_opener(
            urllib.request.HTTPCookieProcessor(), urllib.request.ProxyHandler({})
        )

    def request(
        self, path: str, fields: Mapping[str, object] | None = None, headers: Mapping[str, str] = {}
    ) -> tuple[int, str, str]:
        """A GET, or a POST of the fields. Returns the status, the final path and the text."""
        data = None if fields is None else urllib.parse.urlencode(fields, doseq=True).encode()
        if fields and any(isinstance(each, bytes) for each in fields.values()):
            parts = {
                k: FileStorage(BytesIO(v), k) if isinstance(v, bytes) else str(v)
                for k, v in fields.items()
            }
            boundary, data = encode_multipart(parts)
            headers = {**headers, "Content-Type": f"multipart/form-data; boundary={boundary}"}
        url = urllib.parse.urljoin(self._url, path)
        request = urllib.request.Request(url, data, {"Referer": self._last, **headers})
        try:
            try:
                response = self._opener.open(request, timeout=_TIMEOUT_S)
            except urllib.error.HTTPError as error:
                response = error
            with response:
                self._last, text = response.url, response.read().decode(errors="replace")
        except (OSError, http.client.HTTPException) as error:
            raise StudyError(f"Cannot reach the study at {self._url}: {error}.") from None
        return response.status, urllib.parse.urlsplit(response.url).path, text
