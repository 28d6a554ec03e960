import pytest

from tests.support.browser_games import PROBE, write_game
from tests.support.framed import Framed, InChromium


@pytest.fixture
def framed(chromium):
    with chromium.new_context(viewport={"width": 1040, "height": 768}, has_touch=True) as context:
        context.set_default_timeout(60_000)
        framed = Framed(InChromium(context.new_page()))
        yield framed
        framed.close()


@pytest.fixture
def opens(framed, folder):
    def opens(page=PROBE, files={}, ready="true", **local):  # noqa: B006
        write_game(folder, page, **files)
        game = framed.opens(folder.path / "my game" / "index.html", "speed=2", **local)
        if ready:
            game.is_playing(ready)
        return game

    return opens
