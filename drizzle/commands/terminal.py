"""What the commands of both packages share: errors without tracebacks, and progress bars."""

from collections.abc import Iterable
from typing import Any, TypeVar

import click

from drizzle.errors import DrizzleError

T = TypeVar("T")

PORT = click.IntRange(0, 65535)


class Command(click.Command):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except DrizzleError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}.") from None


def progress(items: Iterable[T], description: str, total: int) -> Iterable[T]:
    """A progress bar on standard error, if that is a terminal."""
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    return track(
        items, description, total, console=console, transient=True, disable=not console.is_terminal
    )
