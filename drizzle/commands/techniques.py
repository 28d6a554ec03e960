"""An option for each field of `Compensation`."""

import functools
from collections.abc import Callable
from typing import Any

import click
import msgspec

from drizzle.compensation.settings import DESCRIPTIONS, Compensation


def compensation_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets one argument, `compensation`. What modifies warp also turns it on."""

    @functools.wraps(command)
    def gathering(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in DESCRIPTIONS}
        try:
            chosen = msgspec.convert(given, Compensation)
        except msgspec.ValidationError as error:
            raise click.UsageError(str(error).replace("$.", "--").replace("_", "-")) from None
        warp = chosen.time_warp or chosen.modifies_warp
        command(compensation=msgspec.structs.replace(chosen, time_warp=warp), **arguments)

    for field in reversed(msgspec.structs.fields(Compensation)):
        choices = click.Choice(field.type.__args__) if isinstance(field.default, str) else None
        click.option(
            f"--{field.name.replace('_', '-')}",
            is_flag=isinstance(field.default, bool),
            type=choices,
            default=field.default,
            show_default=True,
            help=DESCRIPTIONS[field.name],
        )(gathering)
    return gathering
