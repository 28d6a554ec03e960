"""Reads TOML as people really type it, and refuses what would exhaust the parser or its callers."""

import copy
import json
import re
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Any

from drizzle.files import check_size, excerpt, read_text
from study_app.errors import StudyError

MOST_MB, MOST_DEPTH, MOST_DIGITS = 2, 20, 100
MOST_KEYS, MOST_KEYS_IN_ALL = 1000, 50_000  # in one table, and in the file

_TOO_DEEP = f"Its lists, tables or dotted keys are nested over {MOST_DEPTH} deep"
_TOO_LONG = f"It has a number of over {MOST_DIGITS} digits"
_PLACE = re.compile(r"(.*) \(at line (\d+), column \d+\)")
# The parser's time grows with the square of a key's parts, so these are looked for before it runs.
_MANY_PARTS = re.compile(
    r"""(?:\.[^\S\n]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[^\S\n]*+){100}"""
)
# What word processors and habit put where TOML does not allow it. Comments and strings in proper
# quotes match too, so that nothing within them is changed.
_TYPED = re.compile(
    r"""
      \#.*
    | "{3}(?:[^"\\]|\\[\s\S]|"(?!""))*+"{3,5} | "(?!"")(?:[^"\\\n]|\\.)*+"
    | '{3}(?:[^']|'(?!''))*+'{3,5}            | '(?!'')[^'\n]*+'
    | [“”„]{3}(?P<long>[\s\S]*?)[“”"]{3}      | [“”„](?![“”„]{2})(?P<double>[^“”"\n]*+)[“”"]
    | [‘’‚](?P<single>.*?)[‘’'](?=[^\S\n]*+(?:[,\]}\#]|$))  # It may hold an apostrophe.
    | (?P<open>["'“”„‘’‚])
    | (?P<space>[\u00a0\u2000-\u200b\u202f\u3000\ufeff])
    | (?<![\w.-])(?P<switch>True|TRUE|False|FALSE)(?![\w-]|\s*+[=.])  # unless it is a key
    """,
    re.VERBOSE | re.MULTILINE,
)


def read_toml(path: Path) -> dict[str, Any]:
    check_size(path, MOST_MB)
    if isinstance(parsed := _parse(read_text(path), path), str):
        raise StudyError(parsed)
    return copy.deepcopy(parsed)


@lru_cache(maxsize=8)  # Every newcomer's page reads the study's files again.
def _parse(text: str, path: Path) -> dict[str, Any] | str:
    """The table, or why there is none."""
    try:
        plain = _TYPED.sub(_as_toml, text)
        if _MANY_PARTS.search(plain):
            raise StudyError(_TOO_DEEP)
        table = tomllib.loads(plain)
        count = _count_keys(table, (), 0)
    except (tomllib.TOMLDecodeError, StudyError) as error:
        return _explain(str(error), text, path)
    except RecursionError:
        return f"{path}: {_TOO_DEEP}."
    except ValueError:  # Python converts no longer number.
        return f"{path}: {_TOO_LONG}."
    if count > MOST_KEYS_IN_ALL:
        return f"{path}: It has {count:,} keys. The most in all is {MOST_KEYS_IN_ALL:,}."
    return table


def _as_toml(found: re.Match[str]) -> str:
    """Every line stays where it is, so that errors name the right one."""
    match found.lastgroup:
        case "long":
            return f'"""{found["long"]}"""'
        case "double":
            return f'"{found["double"]}"'
        case "single":
            return json.dumps(found["single"], ensure_ascii=False)
        case "space":
            return " "
        case "switch":
            return found[0].lower()
        case "open":
            line = found.string.count("\n", 0, found.start()) + 1
            raise StudyError(f"The quote {found[0]} is left open (at line {line}, column 1)")
    return found[0]


def _explain(message: str, text: str, path: Path) -> str:
    place = _PLACE.fullmatch(message)
    if not place:
        is_cut_short = message.endswith("(at end of document)")
        return f"{path}: {excerpt(message)}.{' Is a bracket left open?' * is_cut_short}"
    line = text.split("\n")[int(place[2]) - 1].strip()
    advice = (
        'Put plain quotes round a text that holds curly ones, as in "Play “Snake”". '
        if re.search("[“”„‘’]", line)
        else ""
    )
    return (
        f"{path}, line {place[2]}: {excerpt(place[1])}.\n    {excerpt(line)}\n{advice}"
        'Each key is given once, as key = value. Text goes in quotes, as in "relay", '
        "and numbers take no unit or comma."
    )


def _count_keys(value: object, path: tuple[str, ...], depth: int) -> int:
    """In all the value's tables. On its way, it refuses what is past a limit."""
    if isinstance(value, int) and abs(value) >= 10**MOST_DIGITS:
        raise StudyError(_TOO_LONG)
    if not isinstance(value, dict | list):
        return 0
    if depth > MOST_DEPTH:
        raise StudyError(_TOO_DEEP)
    if isinstance(value, list):
        return sum(_count_keys(each, path, depth + 1) for each in value)
    if len(value) > MOST_KEYS:
        name = f"[{excerpt('.'.join(path))}]" if path else "The top of the file"
        raise StudyError(f"{name} has {len(value):,} keys. The most in one table is {MOST_KEYS:,}")
    return sum(1 + _count_keys(each, (*path, key), depth + 1) for key, each in value.items())
