"""Runs an installed browser with no window, and works its keyboard and mouse.

Chromium's kin speak the DevTools protocol, and Firefox speaks WebDriver BiDi. Both are JSON calls
over a WebSocket. The browser has a profile of its own, and can reach only this machine.
"""

import contextlib
import itertools
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from websockets import WebSocketException
from websockets.sync.client import ClientConnection, connect

from drizzle.errors import DrizzleError
from drizzle.files import tail_of
from drizzle.network.transport.sockets import LOOPBACK

WIDTH, HEIGHT = 1040, 768
_PATIENCE_S = 60
_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "microsoft-edge",
    "firefox",
    "firefox-esr",
)
_ON_MACOS = ("Google Chrome", "Chromium", "Microsoft Edge", "Firefox")
_ON_WINDOWS = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "Mozilla Firefox/firefox.exe",
)


class Key(NamedTuple):
    key: str
    code: str
    number: int  # its `keyCode`
    in_webdriver: str


def find_browser(chosen: str | None = None) -> str:
    homes = [os.environ.get(each) for each in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")]
    usual = [
        *_NAMES,
        *(f"/Applications/{name}.app/Contents/MacOS/{name}" for name in _ON_MACOS),
        *(str(Path(home, name)) for name in _ON_WINDOWS for home in homes if home),
    ]
    found = next(filter(None, map(shutil.which, [chosen] if chosen else usual)), None)
    if not found:
        raise DrizzleError(
            f"There is no program {chosen}."
            if chosen
            else "No browser was found to play the game in. Install Chromium, Chrome, Edge or "
            "Firefox, or give a browser's path with --browser."
        )
    return found


class HeadlessBrowser(ABC):
    def __init__(self, connection: ClientConnection) -> None:
        self._connection, self._numbers = connection, itertools.count(1)
        self._session: dict[str, str] = {}

    @abstractmethod
    def open(self, url: str) -> None: ...

    @abstractmethod
    def key(self, key: Key, *, is_down: bool) -> None: ...

    @abstractmethod
    def click(self, x: int, y: int) -> None: ...

    def _send(self, method: str, **params: object) -> int:
        """Input is not waited for, since a frame that is removed meanwhile may never answer."""
        number = next(self._numbers)
        call = {"id": number, "method": method, "params": params}
        self._connection.send(json.dumps(call | self._session))
        return number

    def _call(self, method: str, **params: object) -> Any:
        number, reply = self._send(method, **params), dict[str, Any]()
        while reply.get("id") != number:
            reply = json.loads(self._connection.recv(_PATIENCE_S))
        if "error" in reply:
            raise DrizzleError(
                f"The browser refused {method}: {reply.get('message', reply['error'])}"
            )
        return reply["result"]


class _Chromium(HeadlessBrowser):
    def open(self, url: str) -> None:
        target = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", **target, flatten=True)
        size = {"width": WIDTH, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False}
        self._call("Emulation.setDeviceMetricsOverride", **size)
        self._call("Emulation.setFocusEmulationEnabled", enabled=True)
        self._call("Page.navigate", url=url)

    def key(self, key: Key, *, is_down: bool) -> None:
        self._send(
            "Input.dispatchKeyEvent",
            type="keyDown" if is_down else "keyUp",
            key=key.key,
            code=key.code,
            windowsVirtualKeyCode=key.number,
            text="" if key.key.startswith("Arrow") else "\r" if key.key == "Enter" else key.key,
        )

    def click(self, x: int, y: int) -> None:
        self._send("Input.dispatchMouseEvent", type="mouseMoved", x=x, y=y)
        for kind in ("mousePressed", "mouseReleased"):
            self._send("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)


class _Firefox(HeadlessBrowser):
    def open(self, url: str) -> None:
        self._call("session.new", capabilities={})
        self._tab = self._call("browsingContext.create", type="tab")["context"]
        size = {"width": WIDTH, "height": HEIGHT}
        self._call("browsingContext.setViewport", context=self._tab, viewport=size)
        self._call("browsingContext.navigate", context=self._tab, url=url, wait="interactive")

    def key(self, key: Key, *, is_down: bool) -> None:
        self._act("key", {"type": "keyDown" if is_down else "keyUp", "value": key.in_webdriver})

    def click(self, x: int, y: int) -> None:
        presses = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._act("pointer", {"type": "pointerMove", "x": x, "y": y}, *presses)

    def _act(self, device: str, *actions: object) -> None:
        source = {"type": device, "id": device, "actions": actions}
        self._send("input.performActions", context=self._tab, actions=[source])


def _chromium_options(profile: Path, proxy_port: int) -> list[str]:
    is_root = sys.platform != "win32" and os.geteuid() == 0
    return [
        f"--user-data-dir={profile}",
        f"--proxy-server={LOOPBACK}:{proxy_port}",
        "--no-first-run",
        "--no-startup-window",
        "--mute-audio",
        "--disable-background-networking",
        "--disable-dev-shm-usage",
        "--enable-unsafe-swiftshader",  # WebGL with no graphics card
        "--password-store=basic",
        "--use-mock-keychain",
        *["--no-sandbox"] * is_root,  # It does not start as root otherwise.
    ]


def _firefox_options(profile: Path, proxy_port: int) -> list[str]:
    settings: dict[str, object] = {
        "webgl.force-enabled": True,
        "media.volume_scale": "0.0",
        "network.dns.disabled": True,
        "network.proxy.type": 1,
        "network.proxy.failover_direct": False,
        "network.proxy.allow_bypass": False,
    }
    for scheme in ("http", "ssl"):
        settings |= {
            f"network.proxy.{scheme}": LOOPBACK,
            f"network.proxy.{scheme}_port": proxy_port,
        }
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in settings.items())
    (profile / "user.js").write_text("".join(lines), "utf-8")
    return ["--profile", str(profile), "--no-remote", *["--wait-for-browser"] * (os.name == "nt")]


@contextlib.contextmanager
def headless(program: str) -> Iterator[HeadlessBrowser]:
    is_firefox = "firefox" in Path(program).name.lower()
    with contextlib.ExitStack() as stack:
        profile = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        # All but loopback goes to this proxy, which never listens.
        proxy = stack.enter_context(socket.socket())
        proxy.bind((LOOPBACK, 0))
        options = _firefox_options if is_firefox else _chromium_options
        command = [program, "--headless", "--remote-debugging-port=0"]
        command += options(profile, proxy.getsockname()[1])
        webgl = {"MOZ_WEBGL_FORCE_EGL": "1", "EGL_PLATFORM": "surfaceless"} if is_firefox else {}
        log = profile / "browser.log"
        try:
            with log.open("wb") as output:
                process = psutil.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    env=os.environ
                    | webgl
                    | {"TMPDIR": str(profile)},  # It is killed, and cannot tidy up.
                )
            stack.callback(_end, process)
            url = _address_of(process, log) + "/session" * is_firefox
            connection = connect(url, proxy=None, max_queue=None, open_timeout=_PATIENCE_S)
            yield (_Firefox if is_firefox else _Chromium)(stack.enter_context(connection))
        except (OSError, WebSocketException) as error:
            raise DrizzleError(f"The browser {program} failed: {error}.") from None


def _address_of(process: psutil.Popen, log: Path) -> str:
    deadline = time.monotonic() + _PATIENCE_S
    while process.poll() is None and time.monotonic() < deadline:
        found = re.search(rb"listening on (ws://\S+)\s", log.read_bytes())
        if found:
            return found[1].decode()
        time.sleep(0.05)
    raise OSError(f"it did not start. {tail_of(log, 500).decode(errors='replace').strip()}")


def _end(process: psutil.Popen) -> None:
    family: list[psutil.Process] = [process]
    with contextlib.suppress(psutil.Error):
        family += process.children(recursive=True)
    for each in family:
        with contextlib.suppress(psutil.Error):
            each.kill()
    process.wait()
