"""Chromium on a screen of its own, with the system's own pointer and keyboard.

Playwright's input goes straight to a page. It starts no real drag, its Esc does not end a pointer
lock, and it moves only once a frame. This needs Xvfb and xdotool.
"""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Iterator

from playwright.sync_api import Page, Playwright


class Desktop:
    def __init__(self, page: Page, environment: dict[str, str]) -> None:
        self.page, self._environment = page, environment

    def does(self, commands: str) -> None:
        """`commands` are xdotool's, as in "mousedown 1 sleep 0.1 key a"."""
        subprocess.run(["xdotool", *commands.split()], env=self._environment, check=True)

    def moves(self, x: float, y: float) -> None:
        """To a place in the game's frame."""
        left, top = self.page.evaluate("""() => {
          const { x, y } = document.querySelector("iframe").getBoundingClientRect();
          return [screenX + x, screenY + outerHeight - innerHeight + y];
        }""")
        self.does(f"mousemove {round(left + x)} {round(top + y)}")


@contextlib.contextmanager
def open_desktop(playwright: Playwright, *flags: str) -> Iterator[Desktop]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x1024x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="ascii") as screen:
        assert screen.stdout
        try:
            environment = {**os.environ, "DISPLAY": f":{screen.stdout.readline().strip()}"}
            with playwright.chromium.launch(
                executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium"),
                headless=False,
                env={**environment},
                args=["--disable-gpu", "--window-position=0,0", "--window-size=1200,1000", *flags],
            ) as browser:
                yield Desktop(browser.new_page(no_viewport=True), environment)
        finally:
            screen.terminate()
