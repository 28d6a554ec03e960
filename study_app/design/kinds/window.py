"""A Drizzle game in a pygame window on the machine that runs the study."""

from collections.abc import Callable
from pathlib import Path

from drizzle.hosting import ServerSpec
from study_app.design.chosen_game import ChosenGame
from study_app.design.kinds.kind import GameProcess
from study_app.design.kinds.streamed import STREAMED_TO, Streamed
from study_app.design.settings import Settings, WebKeys


class Windowed(Streamed):
    """The clients are imported late, because they are slow to load and most studies have no window."""

    name, rank = "a Drizzle game in a window", 90
    client, shown = "pygame", "elsewhere"
    draws_ping = True
    how_run = STREAMED_TO + "a window of its own."

    def claims(self, name: str, settings: Settings, web: WebKeys) -> bool:
        return settings.game.client == self.client

    def require_machine(self, game: ChosenGame, home: Path) -> None:
        from drizzle.clients import check_window

        check_window()

    def open_client(
        self,
        spec: ServerSpec,
        url: str,
        log: Path,
        wake: Callable[[], None],
        pings: list[int] | None,
    ) -> GameProcess:
        from drizzle.clients import WindowProcess

        window = WindowProcess(url, spec.modes, log, spec.match.lettering, pings)
        window.on_news = wake
        return window
