"""An option for each setting of the impairments, for `delay`, `play` and `calibrate`."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, get_args

import click
from msgspec import Struct, structs

from drizzle.browser_games import TASKS
from drizzle.impairment import Impairment, Venue
from drizzle.local.settings import LOCAL_IMPAIRMENTS, LocalImpairments, LocalLevels
from drizzle.network.backends.registry import BACKENDS
from drizzle.network.impairments.delay import MAX_RTT_MS, Delay
from drizzle.network.settings import NETWORK_IMPAIRMENTS, AddedJitter, NetworkLevels
from drizzle.network.trace_file import read_trace

Callback = Callable[..., None]


class Number(click.FloatRange):
    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        number = float(super().convert(value, param, ctx))
        if number != number:
            self.fail("it is not a number.", param, ctx)
        return number


MILLISECONDS = Number(0, MAX_RTT_MS)
_FILE = click.Path(dir_okay=False, path_type=Path)

backend_option = click.option(
    "--backend", type=click.Choice(BACKENDS), default="relay", show_default=True
)


def _with_options(
    command: Callback, impairments: Sequence[Impairment[Any]], levels: type[Struct]
) -> Callback:
    """The command first gets a dict of the levels. A word or a file that is not given is None."""
    settings = {k: v for each in impairments for k, v in each.settings.items() if v.option}
    fields = {each.name: each for each in structs.fields(levels) if each.name in settings}

    @functools.wraps(command)
    def gathering(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in settings}
        for name, setting in settings.items():
            if setting.needs and given[name] != fields[name].default and not given[setting.needs]:
                needed = settings[setting.needs].option
                raise click.UsageError(f"{setting.option} would change nothing without {needed}.")
        command(given, **arguments)

    for name, field in reversed(fields.items()):
        setting, is_text = settings[name], isinstance(field.default, str)
        words = get_args(get_args(field.type)[0])
        click.option(
            setting.option,
            name,
            type=click.Choice(words) if words else _FILE if is_text else Number(*setting.limits),
            default=None if is_text else field.default,
            show_default=bool(field.default),
            metavar=None if is_text else name.rpartition("_")[2].upper(),  # its unit
            help=setting.help or setting.description,
        )(gathering)
    return gathering


def impairment_options(command: Callback) -> Callback:
    """The command gets one argument, `impaired`: a `Delay` that lacks its round trip and seed."""

    @functools.wraps(command)
    def with_delay(given: dict[str, Any], **others: Any) -> None:
        given["trace"] = given["trace"] and read_trace(given["trace"])
        command(impaired=Delay(**given), **others)

    return _with_options(with_delay, NETWORK_IMPAIRMENTS, NetworkLevels)


def local_options(command: Callback) -> Callback:
    """The command gets one argument, `local`, which lacks its seed."""

    @functools.wraps(command)
    def with_local(given: dict[str, Any], **others: Any) -> None:
        task, cursor = TASKS.get(str(others.get("game")).lower()), given["cursor"]
        is_delayed = cursor == "delayed" if cursor else bool(task and task.delays_cursor)
        given["cursor"] = "delayed" if is_delayed else "system"
        command(local=LocalImpairments(**given), **others)

    return _with_options(with_local, LOCAL_IMPAIRMENTS, LocalLevels)


def note_cramped_jitter(delay: Delay) -> None:
    for note in AddedJitter(Delay()).notes(delay, Venue()):
        click.echo(note, err=True)
