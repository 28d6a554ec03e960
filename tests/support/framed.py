"""One browser game on the page of `drizzle play`, with the same few steps in Chromium and Firefox."""

import atexit
import contextlib
import functools

from drizzle.browser_games import Addresses, file_response, shim_response
from drizzle.commands.play_in_browser import WebOptions, web_game
from drizzle.local import LocalImpairments
from drizzle.network import Delay
from drizzle.tryout.site import PlaySite
from drizzle.tryout.stage import open_stage
from tests.support.waiting import eventually


@functools.cache
def _stage():
    """All the tests of a process share one front."""
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(open_stage())


class _Sandboxed(PlaySite):
    """Serves the game from the page's own origin, as a study does that has no other."""

    def _trial(self, seat, origin):
        trial, self._game = super()._trial(seat, origin), self._next_game()
        trial["game"]["url"] = url = f"/files/{self._game.page}"
        self._match.taken[seat] = self._match.taken[seat]._replace(url=url)
        return trial

    def _respond(self, request):
        if request.path == "/shim.js":
            return shim_response()
        if not request.path.startswith("/files/"):
            response = super()._respond(request)
            response.headers.remove("Cross-Origin-Embedder-Policy")
            return response
        addresses = Addresses.of(self._game.spec.copies, root="/files/")
        name = request.path.removeprefix("/files/")
        return file_response(self._game.files, name, request.environ, "/shim.js", addresses)


class Framed:
    def __init__(self, browser):
        self.browser, self.ends, self._stack = browser, [], contextlib.ExitStack()

    def opens(self, name, *options, sandboxed=False, web=None, latency_ms=0, **local):
        """`web` has further options of `drizzle play`, by their names in `WebOptions`."""
        chosen = WebOptions(options, **web or {}), LocalImpairments(**local), Delay(latency_ms)
        site = (_Sandboxed if sandboxed else PlaySite)(
            _stage(), lambda: web_game(str(name), *chosen), lambda _, *end: self.ends.append(end)
        )
        self.browser.starts(self._stack.enter_context(site.serving()))
        return self.browser

    def end(self):
        """The log and the result."""
        return eventually(lambda: self.ends and self.ends.pop())

    def close(self):
        self._stack.close()


_BEGUN = "iframe[aria-busy=false]"


class InChromium:
    def __init__(self, page):
        self.page = page

    def starts(self, url):
        self.page.goto(url)
        self.page.press("button", "Enter")

    @property
    def frame(self):
        return self.page.wait_for_selector("iframe").content_frame()

    def value(self, expression):
        return self.frame.evaluate(f"() => ({expression})")

    def waits_for(self, expression):
        self.frame.wait_for_function(f"() => window.drizzle && ({expression})", polling=20)

    def is_playing(self, ready="true"):
        self.waits_for(f"document.readyState === 'complete' && {ready}")
        self.page.wait_for_selector(_BEGUN)

    def presses(self, key):
        self.page.keyboard.press(key)

    def moves(self, x, y):
        box = self.page.locator("iframe").bounding_box()
        self.page.mouse.move(box["x"] + x, box["y"] + y)

    def clicks(self):
        self.page.mouse.down()
        self.page.mouse.up()


class InFirefox:
    def __init__(self, firefox):
        self.firefox, self.driver = firefox, firefox.driver

    def starts(self, url):
        self.driver.switch_to_frame()
        self.driver.navigate(url)
        self.firefox.waits_for("document.activeElement.matches('button')")
        self.firefox.presses("RETURN")
        self.firefox.waits_for("document.querySelector('iframe')")

    def value(self, expression):
        self.driver.switch_to_frame(self.firefox.find("iframe"))
        try:
            return self.driver.execute_script(f"return {expression}", sandbox=None)
        finally:
            self.driver.switch_to_frame()

    def waits_for(self, expression):
        eventually(lambda: self.value(f"Boolean(window.drizzle && ({expression}))"))

    def is_playing(self, ready="true"):
        self.waits_for(f"document.readyState === 'complete' && {ready}")
        self.firefox.waits_for(f"document.querySelector('{_BEGUN}')")

    def presses(self, key):
        self.firefox.presses({"ArrowRight": "RIGHT", "Space": "SPACE"}.get(key, key))

    def moves(self, x, y):
        box = self.firefox.find("iframe").rect
        self._mouse().pointer_move(round(box["x"] + x), round(box["y"] + y)).perform()

    def clicks(self):
        self._mouse().pointer_down().pointer_up().perform()

    def _mouse(self):
        return self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
