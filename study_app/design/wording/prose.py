"""Lists and counts for the researcher, who always reads English."""

from collections.abc import Iterable


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def listed(items: Iterable[object], joint: str = "and") -> str:
    *most, last = list(dict.fromkeys(str(item) for item in items if item is not None)) or [""]
    return f"{', '.join(most)} {joint} {last}" if most else last


def either(items: Iterable[object]) -> str:
    return listed(items, "or")


def some(codes: Iterable[str]) -> str:
    """The first ten, and how many more there are."""
    every = list(codes)
    return ", ".join(every[:10]) + f" and {len(every) - 10} more" * (len(every) > 10)
