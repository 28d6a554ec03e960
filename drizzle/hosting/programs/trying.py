"""Starts a game's server once, to see whether it would serve a match."""

import secrets
import tempfile
from pathlib import Path
from typing import NamedTuple

from drizzle.browser_games import GameFiles
from drizzle.hosting.programs.running import Program
from drizzle.hosting.programs.spec import ProgramSpec
from drizzle.warden.messages import Opened


class Tried(NamedTuple):
    problem: str | None  # with the end of its output
    listened_s: float  # from the start of its command
    beyond_loopback: list[str]  # the addresses at which other machines could reach it


def try_program(
    files: GameFiles, command: list[str], values: dict[str, str], home: Path, players: int = 1
) -> Tried:
    """The files need not be pinned. The copy that it runs in is kept for the first match."""
    opened = Opened("", 0, 0, [])

    def on_open(news: Opened) -> None:
        nonlocal opened
        opened = news
        program.dismiss()

    with tempfile.TemporaryDirectory(prefix="drizzle-") as folder:
        spec = ProgramSpec(
            command=command,
            values=values,
            players=players,
            store=folder,
            version=files.version,
            home=str(home),
            folder=folder,
            ticket=secrets.token_hex(),
        )
        program = Program(spec, Path(folder, "server.log"))
        try:
            ended = program.run(files, on_open, is_played=False)
            program.warden.wait()
        finally:
            program.warden.stop()
    return Tried(ended.detail if ended.stopped else None, opened.waited_s, opened.beyond_loopback)
