"""Markdown's `![description](file)`, with the file's name as it was typed.

Markdown takes the name for a URL. It refuses a space, drops some backslashes and escapes the rest.
People type names as their system shows them, so our rule keeps what they typed.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.renderer import RendererHTML
from markdown_it.rules_inline import StateInline, image
from markdown_it.token import Token

_IN_BRACKETS = re.compile(
    r"""\(\s*(?: <(?P<quoted>[^<>\n]{1,300})>
               | (?P<bare>(?:[^()\s]|\([^()\n]*\)|(?<=\S)[ ]+){1,300}?\.\w{2,5}) )
        (?:\s+(?:"[^"\n]*"|'[^'\n]*'))?\s*\)""",
    re.VERBOSE,
)


class Embed(NamedTuple):
    description: str
    address: str
    title: str = ""


Shower = Callable[[Embed], str | None]
"""Gives the HTML of an embed, or None if it is no file of the study's."""


def with_embeds(parser: MarkdownIt) -> MarkdownIt:
    """A `Shower` may then be passed to its renderer, as `show` in the environment."""
    parser.inline.ruler.at("image", _read)
    parser.add_render_rule("image", _render)
    return parser.enable("image")


def _read(state: StateInline, silent: bool) -> bool:
    start = state.pos
    if not state.src.startswith("![", start):
        return False
    end = state.md.helpers.parseLinkLabel(state, start + 1, False)
    typed = _IN_BRACKETS.match(state.src, end + 1, state.posMax) if end > 0 else None
    if not image(state, silent):
        if not typed:
            return False
        state.pos = typed.end()
        if not silent:
            token = state.push("image", "img", 0)
            token.markup = state.src[start : state.pos]  # Markdown takes this for plain text.
            token.children = []
            state.md.inline.parse(state.src[start + 2 : end], state.md, state.env, token.children)
    if typed and typed.end() == state.pos and not silent:
        state.tokens[-1].meta["address"] = typed["quoted"] or typed["bare"]
    return True


def _words(tokens: Iterable[Token] | None) -> str:
    return "".join(
        _words(each.children) if each.type == "image" else each.content or " " * (each.tag == "br")
        for each in tokens or ()
    )


def _embed(token: Token) -> Embed:
    address = token.meta.get("address") or token.attrs["src"]
    return Embed(_words(token.children), str(address), str(token.attrs.get("title", "")))


def _render(
    renderer: RendererHTML, tokens: Sequence[Token], index: int, options: Any, env: Any
) -> str:
    token = tokens[index]
    shown = env["show"](_embed(token)) if "show" in env else None
    return shown or escapeHtml(token.markup) or renderer.image(tokens, index, options, env)


def embeds_among(blocks: Iterable[Token]) -> list[Embed]:
    inline = (each for block in blocks for each in block.children or ())
    return [_embed(each) for each in inline if each.type == "image"]


_ONLY_EMBEDS = with_embeds(MarkdownIt("zero"))


@lru_cache(maxsize=256)
def parts_of(text: str) -> list[str | Embed]:
    """Of a text that is otherwise no Markdown, such as a question's."""
    if "![" not in text:
        return [text]
    tokens = _ONLY_EMBEDS.parseInline(text)[0].children or ()
    return [_embed(each) if each.type == "image" else each.content for each in tokens]


def addresses_in_plain(text: str) -> list[str]:
    return [each.address for each in parts_of(text) if isinstance(each, Embed)]


def described(text: str) -> str:
    """With each embed's description in its place, on one line."""
    words = (each.description if isinstance(each, Embed) else each for each in parts_of(text))
    return " ".join("".join(words).split())
