"""What the commands of both packages share: errors without tracebacks, and progress bars."""

import contextlib
import io
import signal
import sys
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import click
import msgspec

from drizzle.errors import DrizzleError

T = TypeVar("T")

PORT = click.IntRange(0, 65535)


class Command(click.Command):
    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # Not every terminal can show Unicode.
            sys.stdout.reconfigure(errors="backslashreplace")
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


def echo_json(document: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(document)))


@contextlib.contextmanager
def until_interrupted() -> Iterator[None]:
    """Ctrl+C, and the system's requests to stop, end the block in an orderly way."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        number = getattr(signal, name, None)
        if number and (name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN):  # nohup
            signal.signal(number, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        yield
