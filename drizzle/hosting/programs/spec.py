"""What is needed to run a web game's server for one match."""

import msgspec


class ProgramSpec(msgspec.Struct, frozen=True, kw_only=True):
    command: list[str]
    values: dict[str, str]  # of every placeholder but {host}, {port}, {players} and {results}
    players: int = 1
    store: str  # the folder that keeps the pinned files
    version: str  # of the game's files
    home: str  # the study's folder
    folder: str  # the attempt's own, for the server's output
    ticket: str  # The server is never told it.
