"""Gathers all of a study's problems, so that the researcher can mend them in one go.

While problems are gathered, reading goes on past each: a key that is unknown is left out, and one
with a bad value keeps its default. Such a key is then unsound, and so are the tables around it and
the keys within it. A later problem with an unsound key may only follow from the first, so it is not
reported. At any other time, the first problem is raised.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import NoReturn

from drizzle import DrizzleError
from drizzle.files import excerpt
from study_app.errors import StudyError

MOST_SHOWN = 20
_LONGEST_LINE, _LONGEST_MESSAGE = 800, 4000  # A message may quote a value of any length.


class Problem(StudyError):
    def __init__(self, key: str, message: str, needs: Sequence[str] = (), meant: str = "") -> None:
        """`key` is one of the study file, such as `questions.end[2].max`, or else a file's path.

        The problem is real only if the keys that it `needs` are sound. If the key is misspelt, the
        one that was `meant` becomes unsound too.
        """
        self.key, self.needs, self.meant = key, needs, meant
        is_named = key in message or message.startswith(f"{key.rpartition('.')[0]} ")
        lines = (message if is_named else f"{key}: {message}").split("\n")
        text = "\n".join(excerpt(line, _LONGEST_LINE) for line in lines)
        super().__init__(excerpt(text, _LONGEST_MESSAGE))


class ProblemsError(StudyError):
    def __init__(self, path: Path, problems: list[Problem]) -> None:
        self.problems = problems[:MOST_SHOWN]
        first, *others = map(str, self.problems)
        if others:
            count = f"over {MOST_SHOWN}" if problems[MOST_SHOWN:] else len(problems)
            message = "\n- ".join([f"{path} has {count} problems:", first, *others])
        else:
            message = first if first.startswith(str(path.parent)) else f"{path}: {first}"
        super().__init__(message)


class _Stop(Exception):
    """Nothing more can be checked, or shown."""


_FOUND: ContextVar[list[Problem] | None] = ContextVar("problems", default=None)


@contextmanager
def gathering(path: Path) -> Iterator[None]:
    """Ends in a `ProblemsError` if anything is reported within it. `path` is the study file."""
    found: list[Problem] = []
    before = _FOUND.set(found)
    try:
        with suppress(_Stop), at(str(path)):
            yield
    finally:
        _FOUND.reset(before)
    if found:
        raise ProblemsError(path, found)


def report(problem: Problem) -> None:
    found = _FOUND.get()
    if found is None:
        raise problem
    if are_sound(problem.key, *problem.needs):
        found.append(problem)
    if len(found) > MOST_SHOWN:
        stop()


@contextmanager
def at(key: str) -> Iterator[None]:
    """Reports an error that ends the block, as a problem with this key unless it has its own."""
    try:
        yield
    except DrizzleError as error:
        report(error if isinstance(error, Problem) else Problem(key, str(error)))


def are_sound(*keys: str) -> bool:
    unsound = [key for each in _FOUND.get() or () for key in (each.key, each.meant) if key]
    return not any(_holds(a, b) or _holds(b, a) for a in keys for b in unsound)


def _holds(outer: str, inner: str) -> bool:
    return inner == outer or inner.startswith((f"{outer}.", f"{outer}["))


def stop() -> NoReturn:
    """Ends the gathering, once there is a problem."""
    raise _Stop
