"""The bots of faults.py, which go on whatever fails."""

import contextlib
import itertools
import json
import threading
import time
import urllib.request
from collections.abc import Mapping
from typing import Any, ClassVar
from urllib.parse import urlsplit

from websockets import WebSocketException
from websockets.sync.client import ClientConnection, connect

from drizzle.errors import DrizzleError
from study_app.simulation.rehearse import Rehearser
from study_app.workflow.together.attendance import Ready, Situation

PATIENCE_S = 300
_BEAT_S = 0.5
_LAST_WORDS = "server_exit", "ended", "failed", "disconnected", "other_seat"


class StubbornBot(Rehearser):
    """It sends each request again until that is answered, and marks each form that it fills in."""

    acknowledged: ClassVar[list[str]] = []
    unanswered: ClassVar[list[str]] = []  # once for each time that one had to be sent again
    ratings: ClassVar[list[str]] = []  # the acknowledged answers that follow a game
    _marks = itertools.count()

    def _get(
        self, path: str, fields: Mapping[str, object] | None = None, headers: Mapping[str, str] = {}
    ) -> tuple[str, str]:
        marks = {name: f"m{next(self._marks)}" for name in fields or () if name.startswith("q_")}
        self.lost_games = 0
        give_up = time.monotonic() + PATIENCE_S
        while time.monotonic() < give_up:
            with contextlib.suppress(DrizzleError):
                answer = super()._get(path, fields and {**fields, **marks}, headers)
                self.acknowledged.extend(marks.values())
                if "q_mark" in marks:
                    self.ratings.append(marks["q_mark"])
                return answer
            self.unanswered.extend(marks.values())
            time.sleep(0.2)
        raise TimeoutError(path)


class LeftBeforePlayingError(Exception):
    pass


class Answerer(StubbornBot):
    """It leaves once the page of questions has been acknowledged."""

    def _open(
        self, path: str, fields: Mapping[str, object] | None = None, headers: Mapping[str, str] = {}
    ) -> float:
        took_ms = super()._open(path, fields, headers)
        if "q_first" in (fields or ()):
            raise LeftBeforePlayingError
        return took_ms


class SeatLostError(Exception):
    pass


class SeatedBot(StubbornBot):
    """It plays Gather in a real seat, with a line and a WebSocket, as a page and its frame would."""

    has_begun: ClassVar = threading.Event()  # set at the start of each match

    def _pass_over(self, fields: Mapping[str, object]) -> None:
        self._fields, self._began = fields, 0.0
        while (attempt := json.loads(self._get("game")[1]))["state"] == "waiting":
            self._is_on()
            time.sleep(0.1)
        trial = json.loads(self._get("game/trial")[1])
        if "url" not in attempt or not trial:
            return
        log: dict[str, object] = {"reason": "time_limit", "drew": True, "reached_server": True}
        try:
            with contextlib.ExitStack() as stack:
                self._hold_seat(stack, attempt["url"], trial)
        except (OSError, WebSocketException, SeatLostError):
            log = {"stopped": "disconnected"}
        played_ms = 1000 * (time.monotonic() - self._began) if self._began else 0
        log |= {"started": bool(self._began), "duration_ms": played_ms}
        self._send_log(fields, trial["ticket"], log)

    def _hold_seat(self, stack: contextlib.ExitStack, url: str, trial: dict[str, Any]) -> None:
        def open_socket(path: str, **headers: str) -> ClientConnection:
            address = f"ws://{urlsplit(url).netloc}{path}"
            # With no limit on what is left unread, it never stops answering pings.
            opened = connect(address, proxy=None, additional_headers=headers, max_queue=None)
            return stack.enter_context(opened)

        line = open_socket(urlsplit(url).path)
        self._hears(line, "checked")
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(trial["game"]["url"], timeout=PATIENCE_S) as entry:
            cookie = entry.headers.get_all("Set-Cookie")[-1].split(";")[0]
        game = open_socket("/play", Cookie=cookie)
        game.recv(PATIENCE_S)
        line.send("settled")
        line.send("loaded")
        self._hears(line, "start")
        self._began = time.monotonic()
        self.has_begun.set()
        self._get("game/report", {**self._fields, "ticket": trial["ticket"], "begun": "yes"})
        # As in a browser, the game's own socket may break and the clock runs on.
        with contextlib.suppress(WebSocketException):
            game.send(json.dumps({"number": 1, "dx": 1, "dy": 0}))
        self._hears(line, until=self._began + trial["game"]["seconds"])
        line.send("end")
        self._hears(line, "leave", "ended")

    def _hears(self, line: ClientConnection, *words: str, until: float = float("inf")) -> None:
        while (left_s := until - time.monotonic()) > 0:
            try:
                word = str(line.recv(min(left_s, _BEAT_S))).split()[0]
            except TimeoutError:
                if not self._began and not self._is_on():
                    raise SeatLostError from None
                continue
            if word in words:
                return
            if word in _LAST_WORDS:
                raise SeatLostError

    def _is_on(self) -> bool:
        return self._tell_party(self._fields, "", Ready.MATCH) is Situation.PLAYING
