"""Turns the study file's values into typed ones. An error names the key and what it allows."""

import difflib
import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeVar, get_args

import msgspec
from msgspec import inspect

from drizzle.files import excerpt
from study_app.design.reading.problems import Problem, at, report
from study_app.design.wording.numerals import range_in_words

StructT = TypeVar("StructT", bound=msgspec.Struct)

ONE_OR_MORE = msgspec.Meta(extra={"one_or_more": True})  # a list whose only item needs no brackets
TextOrList = str | list[str]  # It stays as it was written.
MOST_TABLES, MOST_VALUES = 1000, 10_000  # in one list
SWITCH_WORDS = {"on": True, "yes": True, "off": False, "no": False}


def show(value: object) -> str:
    """A value as the study file would have it."""
    return json.dumps(value, ensure_ascii=False, default=str)


def wrong(key: str, value: object, allowed: str) -> Problem:
    return Problem(key, f"{key} cannot be {excerpt(show(value))}. It must be {allowed}.")


def one_of(choices: Collection[object]) -> str:
    return f"one of {', '.join(map(show, choices))}" if len(choices) > 1 else show(*choices)


def choose(key: str, value: str, choices: Collection[str]) -> str:
    if value.lower() not in choices:
        raise wrong(key, value, one_of(choices))
    return value.lower()


def read_table(
    key: str, raw: object, known: Collection[str], hint: str = "", needs: Sequence[str] = ()
) -> dict[str, Any]:
    """A table with only known keys, whatever their letter case. `needs` decide which are known."""
    if not isinstance(raw, Mapping):
        line = f"[[{key.rpartition('[')[0]}]]" if key.endswith("]") else f"[{key}]"
        raise wrong(key, raw, f"a table, begun by the line {line}")
    table: dict[str, Any] = {}
    prefix = f"{key}." if key else ""
    for typed, value in raw.items():
        name, path = typed.strip().lower(), prefix + excerpt(typed)
        if name in table:
            report(Problem(path, f"{path} is given twice."))
        elif name in known:
            table[name] = value
        else:
            close = "".join(difflib.get_close_matches(name, known, 1))
            message = (
                f"There is no key {path}.{close and f' Did you mean {close}?'} "
                f"{f'[{key}]' if key else 'The top of the file'} allows: "
                f"{', '.join(known) or 'nothing'}. {hint}"
            )
            is_missing = close and close not in map(str.lower, raw)
            report(Problem(path, message.strip(), needs, prefix + close if is_missing else ""))
    return table


def lowered(raw: object) -> dict[str, Any]:
    """For a first look into what may be a table, before it is read."""
    return {key.strip().lower(): value for key, value in raw.items()} if type(raw) is dict else {}


@lru_cache(maxsize=256)  # Looking into a type takes far longer than reading a value.
def _fields(kind: type[msgspec.Struct]) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.name: field for field in msgspec.structs.fields(kind)}


def read_struct(key: str, raw: object, kind: type[StructT]) -> StructT:
    """A required key that has a problem is left as an empty text."""
    fields = _fields(kind)
    table = read_table(key, raw, fields)
    values: dict[str, Any] = {name: "" for name, field in fields.items() if field.required}
    for name in values:
        if name not in table:
            report(Problem(f"{key}.{name}".lstrip("."), f"{key} needs the key {name}."))
    for name, value in table.items():
        with at(key):
            values[name] = read_value(f"{key}.{name}".lstrip("."), value, fields[name].type)
    return kind(**values)


def read_value(key: str, raw: object, kind: Any) -> Any:
    """Quoted numbers and other letter cases read as what they plainly mean."""
    if kind == TextOrList:
        kind = list[str] if isinstance(raw, list) else str
    info = _info(kind)
    if isinstance(info, inspect.StructType):
        return read_struct(key, raw, info.cls)
    if isinstance(info, inspect.ListType):
        if ONE_OR_MORE in get_args(kind):
            raw, kind = [raw] if isinstance(raw, str) else raw, get_args(kind)[0]
        raw = [raw] if isinstance(raw, Mapping) else raw  # [a] for [[a]]
        if not isinstance(raw, list):
            raise wrong(
                key, raw, f"a list in square brackets, each item {_allowed(info.item_type)}"
            )
        most = MOST_TABLES if isinstance(info.item_type, inspect.StructType) else MOST_VALUES
        if len(raw) > most:
            raise Problem(key, f"{key} has {len(raw):,} items. The most is {most:,}.")
        return [read_value(f"{key}[{n}]", item, get_args(kind)[0]) for n, item in enumerate(raw, 1)]
    value = raw
    if isinstance(info, inspect.StrType):
        value = str(raw) if type(raw) in (int, float) else raw
        value = value.strip() if isinstance(value, str) else value
    elif isinstance(info, inspect.UnionType):  # Any level: it stays as it was typed.
        value = raw
    elif isinstance(raw, str):
        value = raw.strip().lower()
        if isinstance(info, inspect.BoolType):
            value = SWITCH_WORDS.get(value, value)
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError:
        raise wrong(key, raw, _allowed(info)) from None


@lru_cache(maxsize=1024)
def _info(kind: Any) -> inspect.Type:
    """An optional key is left out and is never null, so only its other type matters."""
    info = inspect.type_info(kind)
    info = info.type if isinstance(info, inspect.Metadata) else info
    if isinstance(info, inspect.UnionType) and info.includes_none:
        return next(each for each in info.types if not isinstance(each, inspect.NoneType))
    return info


def _allowed(info: inspect.Type) -> str:
    if isinstance(info, inspect.LiteralType):
        return one_of(info.values)
    if isinstance(info, inspect.IntType | inspect.FloatType):
        noun = "a whole number" if isinstance(info, inspect.IntType) else "a number"
        return f"{noun} {range_in_words(info.ge, info.le)}".strip()
    if isinstance(info, inspect.BoolType):
        return "true or false"
    if isinstance(info, inspect.StrType):
        return "some text in quotes"
    return "a number, text, true or false" if isinstance(info, inspect.UnionType) else "a table"


def dotted_items(table: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """For a table whose keys are levels. TOML takes the key 0.5 for the key 5 of a table 0."""
    for key, value in table.items():
        if isinstance(value, Mapping) and value:
            yield from ((f"{key}.{inner}", each) for inner, each in value.items())
        else:
            yield key, value
