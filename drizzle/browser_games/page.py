"""Reads one HTML page of a browser game, and puts the shim into it."""

import html
import itertools
from html.parser import HTMLParser
from typing import NamedTuple

_LOADED_WITH_CORS = ("script", "img", "audio", "video")
_CLASSIC_TYPES = ("", "text/javascript", "application/javascript")


class Tag(NamedTuple):
    name: str
    attributes: dict[str, str]
    at: int  # where its name ends in the page
    end: int  # where the tag does
    text: list[str]  # what follows it, up to the next tag

    @property
    def code(self) -> str:
        """Of a script or a style, exactly as it stands in the page."""
        return "".join(self.text)

    @property
    def script_type(self) -> str | None:
        """Such as "module". That of a classic script is "script"."""
        kind = self.attributes.get("type", "").lower()
        return None if self.name != "script" else "script" if kind in _CLASSIC_TYPES else kind

    @property
    def relations(self) -> set[str]:
        return set(self.attributes.get("rel", "").lower().split())


class GamePage(HTMLParser):
    def __init__(self, source: str) -> None:
        super().__init__()
        self.tags: list[Tag] = []
        self.source = source
        self._lines = [0, *itertools.accumulate(len(line) + 1 for line in source.split("\n"))]
        self.after_doctype = 0
        self._is_in_tag = False
        self.feed(source)
        self.close()

    def with_shim(self, url: str, *, sandboxed: bool = True) -> str:
        """The page with the shim as its first script. No line moves, so errors name the right one.

        To a frame with no origin, the game's own files are another origin's. `crossorigin` lets it
        read their pixels, sound and error messages all the same.
        """
        added = [(self.after_doctype, f'<script src="{html.escape(url)}" crossorigin></script>')]
        added += [
            (tag.at, " crossorigin")
            for tag in self.tags
            if sandboxed and tag.name in _LOADED_WITH_CORS and "crossorigin" not in tag.attributes
        ]
        ends = [*(at for at, _ in added[1:]), len(self.source)]
        pieces = (text + self.source[at:end] for (at, text), end in zip(added, ends, strict=True))
        return self.source[: self.after_doctype] + "".join(pieces)

    def handle_decl(self, decl: str) -> None:
        if not self.tags:  # A script before it would put the page into quirks mode.
            self.after_doctype = self._offset() + len(f"<!{decl}>")

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: (value or "").strip() for name, value in attrs}
        start, whole = self._offset(), self.get_starttag_text() or ""
        self.tags.append(Tag(tag, given, start + len(f"<{tag}"), start + len(whole), []))
        self._is_in_tag = True

    def handle_endtag(self, tag: str) -> None:
        self._is_in_tag = False

    def handle_data(self, data: str) -> None:
        if self._is_in_tag:
            self.tags[-1].text.append(data)

    def _offset(self) -> int:
        line, column = self.getpos()
        return self._lines[line - 1] + column
