"""Reads the JSON file that an external game may write."""

import json
import math
import re
from collections.abc import Mapping
from pathlib import Path

from msgspec import structs

from drizzle.errors import DrizzleError
from drizzle.files import excerpt, read_text
from drizzle.match.result import Result

MOST_BYTES = 2**20


def read_metrics(path: Path) -> dict[str, float | str | None]:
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
    for name, value in metrics.items():
        if not re.fullmatch(r"[A-Za-z]\w{0,39}", name, re.ASCII):
            shown = excerpt(repr(name))
            raise DrizzleError(f"{path}: {shown} is not a column's name: letters, digits and _.")
        is_number = isinstance(value, int | float) and abs(value) < 2**53 and math.isfinite(value)
        if not (is_number or value is None or (isinstance(value, str) and value.isprintable())):
            raise DrizzleError(f"{path}: {name} must be a number, a line of text or null.")
    return {
        name: int(value) if isinstance(value, bool) else value for name, value in metrics.items()
    }


def with_metrics(result: Result, metrics: Mapping[str, float | str | None]) -> Result:
    """A number that is named `score` is the score."""
    score = metrics.get("score")
    if not isinstance(score, int | float):
        return structs.replace(result, metrics=dict(metrics))
    others = {name: value for name, value in metrics.items() if name != "score"}
    return structs.replace(result, score=score, metrics=others)
