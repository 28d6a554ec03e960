"""Reads and shows a study's texts, which are Markdown. No part of one is ever left out in silence.

Markdown's parser drops three things: all that follows a list or quotation that is too deep, a table
row's cells past those of its header, and a line that looks like the definition of an unused link.
A file that has any of them is refused. A text that comes another way, such as from a game's code or
a stored study, is then shown as it was typed.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from drizzle.files import check_size, read_text
from study_app.design.reading.embeds import Shower, embeds_among, with_embeds
from study_app.errors import StudyError

MOST_MB, MOST_DEPTH, MOST_MARKS = 1, 20, 20_000

_MARK = re.compile(r"[\n\[*_`|<>&\\]")  # The parser's time goes by these, and not by the words.
_LINE_END = re.compile(r"\r\n?|\n")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_LEVELS = {"list_item_open": 1, "blockquote_open": 1, "list_item_close": -1, "blockquote_close": -1}
_COMMENTS = ("#", "")  # the addresses in a comment such as `[//]: # (to do)`

# To the parser, a list and its item are two levels.
_OPTIONS = {"html": False, "maxNesting": 2 * MOST_DEPTH + 4, "store_labels": True}
_PARSER = with_embeds(MarkdownIt("commonmark", _OPTIONS).enable("table"))
_AS_TYPED = MarkdownIt("zero", {"breaks": True}).enable("newline")


class _Shown(NamedTuple):
    html: str
    problem: str | None = None  # It follows the file's name.
    tokens: Sequence[Token] = ()  # only if it has media


def read_markdown(path: Path) -> str:
    check_size(path, MOST_MB)
    return checked_markdown(str(path), read_text(path))


def checked_markdown(name: str, text: str) -> str:
    """`name` is that of its file, or its key in the study file."""
    if problem := _show(text).problem:
        raise StudyError(f"{name}{problem}")
    return text.strip()


def addresses_in(text: str) -> list[str]:
    """Those of its pictures, sounds and videos."""
    return [each.address for each in embeds_among(_show(text).tokens)] if "![" in text else []


def to_html(text: str, show: Shower | None = None) -> str:
    shown = _show(text)
    if show and shown.tokens:
        return str(_PARSER.renderer.render(shown.tokens, _PARSER.options, {"show": show}))
    return str(_AS_TYPED.render(text)) if shown.problem else shown.html


@lru_cache(maxsize=64)  # Every page shows a text, and every newcomer's page reads them all again.
def _show(text: str) -> _Shown:
    if len(_MARK.findall(text)) > MOST_MARKS:
        return _Shown("", f" has over {MOST_MARKS:,} line ends and marks, such as * and [.")
    found: dict[str, Any] = {}
    tokens = _PARSER.parse(text, found)
    if left_out := _left_out_of_blocks(tokens, _LINE_END.split(text)) or _unused_link(
        tokens, found
    ):
        index, why = left_out
        return _Shown("", f", line {index + 1}: {why}")
    html = _PARSER.renderer.render(tokens, _PARSER.options, found)
    return _Shown(html, tokens=tokens if embeds_among(tokens) else ())


def _left_out_of_blocks(tokens: list[Token], lines: list[str]) -> tuple[int, str] | None:
    depth = columns = 0
    for token in tokens:
        index = token.map[0] if token.map else 0
        if (depth := depth + _LEVELS.get(token.type, 0)) > MOST_DEPTH:
            return index, f"lists and quotations may be nested {MOST_DEPTH} deep at most."
        columns = 0 if token.type == "table_open" else columns + (token.type == "th_open")
        if token.type == "tr_open" and columns:
            row = lines[index].lstrip("> \t").removeprefix("|")
            if "".join(_CELL_BORDER.split(row)[columns:]).strip():
                return index, (
                    f"this row has more cells than its table's {columns}, and the rest would not "
                    "be shown. Write a | within a cell as \\|."
                )
    return None


def _unused_link(tokens: list[Token], found: dict[str, Any]) -> tuple[int, str] | None:
    used = {each.meta.get("label") for token in tokens for each in token.children or ()}
    links = found.get("references", {})
    repeated = found.get("duplicate_refs", ())
    for link in (
        *(each for label, each in links.items() if label not in used),
        *(each for each in repeated if each["href"] != links[each["label"]]["href"]),
    ):
        if link["href"] not in _COMMENTS:
            return link["map"][0], (
                "this would not be shown, because it defines a link that the text does not use. "
                "Delete it, or to show it, write its first [ as \\[."
            )
    return None
