"""Reads the JSON file that an external game or a game's server may write."""

import json
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import structs

from drizzle.errors import DrizzleError
from drizzle.files import excerpt, read_text
from drizzle.match.result import Result

MOST_BYTES = 2**20
_NUMBER = re.compile(r"[-+]?[0-9]{1,15}(\.[0-9]+)?")

Metrics = dict[str, int | float | str | None]


def read_metrics(path: Path) -> Metrics:
    return _checked(_read(path), str(path))


def read_seats(path: Path, players: int | None) -> tuple[Metrics, list[Metrics]]:
    """The figures for all the seats, and each seat's own in order, if the file gives any.

    `players` is None if nobody played, so that the server need not have a result for anyone.
    """
    shared = _read(path)
    if not isinstance(shared.get("seats"), list | dict):  # Any other `seats` is a figure.
        return _checked(shared, str(path)), []
    written, seats = shared.pop("seats"), []
    for seat, own in enumerate(_in_order(written, players, path) if players else [], 1):
        where = f"{path}, seat {seat}"
        if not isinstance(own, dict):
            raise DrizzleError(f'{where}: its result must be an object, such as {{"score": 12}}.')
        seats.append(_checked(own, where))
    return _checked(shared, str(path)), seats


def _in_order(seats: list[Any] | dict[str, Any], players: int, path: Path) -> list[Any]:
    if isinstance(seats, list):
        if len(seats) != players:
            raise DrizzleError(
                f"{path}: seats must have one result for each seat, with seat 1's first. "
                f"The game has {players}, and the list has {len(seats)}."
            )
        return seats
    numbers = [str(seat) for seat in range(1, players + 1)]
    if set(seats) != set(numbers):
        raise DrizzleError(
            f"{path}: seats must have one result for each seat, under the keys "
            f"{json.dumps(numbers)}. Its keys are {excerpt(json.dumps(list(seats)))}."
        )
    return [seats[number] for number in numbers]


def _read(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    if path.stat().st_size > MOST_BYTES:
        raise DrizzleError(f"{path} is over 1 MB. It should hold a few named figures.")
    try:
        metrics = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise DrizzleError(f"{path} is not JSON: {error}.") from None
    if not isinstance(metrics, dict):
        raise DrizzleError(f'{path} must hold one object, such as {{"score": 12}}.')
    return metrics


def _checked(metrics: dict[str, Any], where: str) -> Metrics:
    for name, value in metrics.items():
        if not re.fullmatch(r"[A-Za-z]\w{0,39}", name, re.ASCII):
            shown = excerpt(repr(name))
            raise DrizzleError(f"{where}: {shown} is not a column's name: letters, digits and _.")
        is_number = isinstance(value, int | float) and abs(value) < 2**53 and math.isfinite(value)
        if not (is_number or value is None or (isinstance(value, str) and value.isprintable())):
            raise DrizzleError(f"{where}: {name} must be a number, a line of text or null.")
    return {
        name: int(value) if isinstance(value, bool) else value for name, value in metrics.items()
    }


def with_metrics(result: Result, metrics: Mapping[str, float | str | None]) -> Result:
    """A number that is named `score` is the score, even if a script has put it in quotes."""
    score = metrics.get("score")
    if isinstance(score, str) and (number := _NUMBER.fullmatch(score.strip())):
        score = float(score) if number[1] else int(score)
    if not isinstance(score, int | float):
        return structs.replace(result, metrics=dict(metrics))
    others = {name: value for name, value in metrics.items() if name != "score"}
    return structs.replace(result, score=score, metrics=others)
