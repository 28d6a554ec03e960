"""Subcommands whose modules are imported only when they are run, so that `--help` is quick."""

import importlib
from typing import Any

import click


class LateCommand(click.Command):
    def __init__(self, name: str, module: str, summary: str) -> None:
        """It stands for the command in `module` that has this name, with `_` for `-`."""
        super().__init__(name, help=summary)
        self._module, self._function = module, name.replace("-", "_")

    def load(self) -> click.Command:
        command: click.Command = getattr(importlib.import_module(self._module), self._function)
        return command

    def make_context(self, *given: Any, **more: Any) -> click.Context:
        return self.load().make_context(*given, **more)


def late_commands(package: str, *rows: tuple[str, str, str]) -> list[click.Command]:
    """Each row has a command's name, its module within the package, and its help's first sentence."""
    return [LateCommand(name, f"{package}.{module}", summary) for name, module, summary in rows]
