"""Reads TOML as people really type it, and refuses what would exhaust the parser or its callers."""

import copy
import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from drizzle.files import check_size, excerpt, read_text
from study_app.errors import StudyError

MOST_MB, MOST_DEPTH, MOST_DIGITS = 2, 20, 100
MOST_KEYS, MOST_KEYS_IN_ALL = 1000, 50_000  # in one table, and in the file
_MOST_REPAIR_WORK = 3 * 10**6  # in characters parsed; 1,000 questions in curly quotes take a fifth

_TOO_DEEP = f"Its lists, tables or dotted keys are nested over {MOST_DEPTH} deep"
_TOO_LONG = f"It has a number of over {MOST_DIGITS} digits"
_PLACE = re.compile(r"(.*) \(at line (\d+), column (\d+)\)")
# The parser's time grows with the square of a key's parts, so these are looked for before it runs.
_MANY_PARTS = re.compile(
    r"""(?:\.[^\S\n]*+(?:[\w-]++|["“”„](?:[^"“”\\\n]|\\.)*+["“”]|'[^'\n]*+')[^\S\n]*+){100}"""
)
# What word processors and habit put where TOML does not allow it. A repair is made only at the
# place of a syntax error, so text within quotes is never changed.
_REPAIRS: list[tuple[re.Pattern[str], Any]] = [
    (re.compile('[“”„]([^“”"]*)[“”"]'), r'"\1"'),
    (re.compile("[‘’](.*?)[‘’'](?=\\s*([,\\]}#]|$))"), r'"\1"'),
    (re.compile("[\u00a0\u2000-\u200b\u202f\u3000\ufeff]"), " "),
    (re.compile(r"(True|TRUE|False|FALSE)\b"), lambda match: match[0].lower()),
]


def read_toml(path: Path) -> dict[str, Any]:
    check_size(path, MOST_MB)
    if isinstance(parsed := _parse(read_text(path), path), str):
        raise StudyError(parsed)
    return copy.deepcopy(parsed)


@lru_cache(maxsize=8)  # Every newcomer's page reads the study's files again.
def _parse(text: str, path: Path) -> dict[str, Any] | str:
    """The table, or why there is none."""
    if _MANY_PARTS.search(text):
        return f"{path}: {_TOO_DEEP}."
    try:
        table = _parse_with_repairs(text, path)
    except StudyError as error:
        return str(error)
    except RecursionError:
        return f"{path}: {_TOO_DEEP}."
    except ValueError:  # Python converts no longer number.
        return f"{path}: {_TOO_LONG}."
    problem = _past_a_limit(table.values(), 0) or _too_many_keys(table)
    return f"{path}: {problem}." if problem else table


def _past_a_limit(values: Iterable[object], depth: int) -> str | None:
    if depth > MOST_DEPTH:
        return _TOO_DEEP
    for value in values:
        if isinstance(value, int) and abs(value) >= 10**MOST_DIGITS:
            return _TOO_LONG
        inner = value.values() if isinstance(value, dict) else value
        if isinstance(value, dict | list) and (problem := _past_a_limit(inner, depth + 1)):  # type: ignore[arg-type]
            return problem
    return None


def _too_many_keys(top: dict[str, Any]) -> str | None:
    count = 0
    for path, table in _tables(top, ()):
        if len(table) > MOST_KEYS:
            name = f"[{excerpt('.'.join(path))}]" if path else "The top of the file"
            return f"{name} has {len(table):,} keys. The most in one table is {MOST_KEYS:,}"
        count += len(table)
    if count > MOST_KEYS_IN_ALL:
        return f"It has {count:,} keys. The most in all is {MOST_KEYS_IN_ALL:,}"
    return None


def _tables(
    value: object, path: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], dict[str, Any]]]:
    if isinstance(value, dict):
        yield path, value
        for key, inner in value.items():
            yield from _tables(inner, (*path, key))
    elif isinstance(value, list):
        for inner in value:
            yield from _tables(inner, path)


def _parse_with_repairs(text: str, path: Path) -> dict[str, Any]:
    """After a repair, parsing goes on from the statement that had it, so the work stays linear.

    What follows that statement may seem wrong only for want of what came before. So the verdict,
    good or bad, is always that on the whole text.
    """
    before: list[str] = []  # whole statements that need no more repairs
    rest, work = text, 0
    while work < _MOST_REPAIR_WORK:
        try:
            table = tomllib.loads(rest)
            return tomllib.loads("".join([*before, rest])) if before else table
        except tomllib.TOMLDecodeError as error:
            message = str(error)
        place = _PLACE.fullmatch(message)
        number, column = (int(place[2]), int(place[3]) - 1) if place else (1, 0)
        *above, line = rest.split("\n", number - 1)
        start, line = len(rest) - len(line), line.partition("\n")[0]
        repaired = line[:column] + _repair(line[column:]) if place else line
        work += 2 * start + len(line) + len(rest) // 1000
        if repaired != line:
            rest = rest[:start] + repaired + rest[start + len(line) :]
            if above and _is_whole(rest[:start]):
                before.append(rest[:start])
                rest = rest[start:]
        elif before:
            before, rest = [], "".join([*before, rest])
        elif place:
            raise StudyError(
                f"{path}, line {number}: {excerpt(place[1])}.\n    {excerpt(line.strip())}\n"
                'Each key is given once, as key = value. Text goes in quotes, as in "relay", '
                "and numbers take no unit or comma."
            )
        else:
            raise StudyError(f"{path}: {excerpt(message)}. Is a quote or a bracket left open?")
    raise StudyError(
        f"{path} has too many curly quotes or special spaces to repair. Replace them with plain ones."
    )


def _is_whole(text: str) -> bool:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True


def _repair(rest: str) -> str:
    for pattern, replacement in _REPAIRS:
        if pattern.match(rest):
            return pattern.sub(replacement, rest, count=1)
    return rest
