"""Finds the marked strings in the source, so that no list of them can go out of date."""

import ast
import io
import itertools
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, get_args

import msgspec

import drizzle
from drizzle import Game
from study_app.design.treatment import BUILT_IN

_APP, _ENGINE = Path(__file__).parents[2], Path(drizzle.__file__).parent
_STARTER_TEXTS = ("welcome", "consent", "debrief")


class Marked(NamedTuple):
    english: str
    plural: str | None
    where: str  # for the translator


DRAWN = "drawn in the game"


@cache
def all_marked() -> list[Marked]:
    found = itertools.chain(
        _texts(), _in_python(), _in_templates(), in_scripts(), drawn_by_drizzle()
    )
    return list({each.english: each for each in found}.values())


@cache
def in_scripts() -> list[Marked]:
    paths = sorted((_APP / "web" / "static").rglob("*.js"))
    return [each for path in paths for each in _extract("javascript", path)]


@cache
def drawn_by_drizzle() -> list[Marked]:
    folders = (_ENGINE / name for name in ("clients", "compensation", "games", "match"))
    paths = sorted(path for folder in folders for path in folder.rglob("*.py"))
    return [each for path in paths for each in drawn_by(path.read_text("utf-8"))]


@lru_cache(maxsize=128)
def drawn_by(source: str) -> list[Marked]:
    """What a game's code passes to `canvas.translate`, and its displays' labels."""
    found = []
    for node in ast.walk(ast.parse(source)) if "translate(" in source or "label" in source else ():
        match node:
            case ast.Call(ast.Attribute(attr="translate"), [ast.Constant(str(text))]) | ast.Assign(
                [ast.Name("label")], ast.Constant(str(text))
            ) if text:
                found.append(Marked(text, None, DRAWN))
    return found


def _texts() -> Iterator[Marked]:
    for name in _STARTER_TEXTS:
        path = _APP / "design" / "starter" / f"{name}.md"
        yield Marked(path.read_text("utf-8").strip(), None, f"the default {path.name}")
    for name, newest in BUILT_IN.items():
        for rules in newest.by_rules_version().values() if issubclass(newest, Game) else [newest]:
            yield Marked(rules.title, None, f"the title of {name}")
            # The instructions may depend on an option that chooses among words, such as `rules`.
            variants = [
                {option.name: word}
                for option in msgspec.structs.fields(rules.options)
                for word in get_args(option.type)
                if isinstance(word, str)
            ]
            for options in [{}, *variants]:
                where = f"the instructions of {name}, at version {rules.rules_version} of its rules"
                yield Marked(rules(**options).instructions.strip(), None, where)


def _in_python() -> Iterator[Marked]:
    for path in sorted(_APP.rglob("*.py")):
        source = path.read_text("utf-8")
        for node in ast.walk(ast.parse(source)) if "wording.words import" in source else ():
            match node:
                case ast.Call(ast.Name("_" | "N_"), [ast.Constant(str(text)), *_]):
                    yield Marked(text, None, path.stem)
                case ast.Call(
                    ast.Name("ngettext"), [ast.Constant(str(one)), ast.Constant(str(many)), *_]
                ):
                    yield Marked(one, many, path.stem)


def _in_templates() -> Iterator[Marked]:
    from jinja2.ext import babel_extract  # It is slow to import, and few commands come here.

    for path in sorted((_APP / "web").rglob("*.html")):
        yield from _extract(babel_extract, path)


def _extract(method: Any, path: Path) -> Iterator[Marked]:
    from babel.messages.extract import extract

    source = path.read_bytes()
    if path.suffix == ".js" and b"words.js" not in source:
        return
    options = {"trimmed": "true", "newstyle_gettext": "true", "silent": "false"}
    options |= {"parse_template_string": "true"}
    for _line, text, *_rest in extract(method, io.BytesIO(source), options=options):
        english, plural = (text, None) if isinstance(text, str) else text[:2]
        yield Marked(english, plural, path.stem)
