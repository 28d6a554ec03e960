"""The errors that Drizzle reports to people. Each message names its cause."""


class DrizzleError(Exception):
    """Something that the user can mend; shown without a traceback."""


class GameError(DrizzleError):
    """A game misuses the engine."""


class ProtocolError(DrizzleError):
    """The peer sent bytes that are not a valid message or frame."""


class RecordingError(DrizzleError):
    """A recording cannot be read, or does not replay to its stored states."""


class TableError(DrizzleError):
    """A table cannot be read. The message leaves it to the caller to name the file."""


class LatencyError(DrizzleError):
    """Latency cannot be added as requested."""


def how_to_install(extra: str) -> str:
    """Without -e, pip would put a copy in place of the checkout, which a pull does not update."""
    return f'In the checkout, run: pip install -c constraints.txt -e ".[{extra}]"'


class GlyphError(DrizzleError):
    """Words that a game's grid cannot show."""
