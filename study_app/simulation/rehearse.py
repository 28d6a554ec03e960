"""A bot that takes a running study over the network, in real time."""

import gzip
import json
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor

from drizzle import DrizzleError, Player, games
from drizzle.browser_games import NOT_PLAYED
from drizzle.clients import own_round_trip_ms, play_live
from study_app.design.plan import Plan
from study_app.design.steps.check import Check
from study_app.design.steps.lobby import Lobby
from study_app.design.steps.pages import Page
from study_app.design.steps.play import Play
from study_app.design.steps.step import DONE
from study_app.design.wording.numerals import to_type
from study_app.errors import StudyError
from study_app.simulation.browser import Browser, WebPage
from study_app.simulation.felt import felt_of_levels
from study_app.simulation.passes import HEADER, make_pass
from study_app.simulation.raters import Rater
from study_app.storage.folder import StudyFolder
from study_app.workflow.together.attendance import Ready, Situation

_MOST_LOST_GAMES = 10
_MOST_CONNECTIONS = 8  # a game, the next, and those whose closing frames are still coming
_POLL_S, _FRONT_OF_THE_QUEUE = 0.1, 4
_LOBBY_POLL_S, _PARTY_POLL_S = 1, 0.5  # as the pages ask


def _kind(name: str, position: int | None) -> tuple[str, bool]:
    """Steps that share this ask the same questions, wherever a participant's order puts them."""
    return name, position is None


class Rehearser:
    def __init__(self, url: str, folder: StudyFolder, plan: Plan, number: int) -> None:
        self.step_times_ms: list[float] = []  # POST, redirect and next page
        self.lost_games = 0
        self.needs_party = plan.study.players > 1  # until its first game, or its end
        self._folder, self._study, self._number = folder, plan.study, number
        self._steps = {_kind(step.name, step.position): step for step in plan.steps}
        self._browser, self._rater = Browser(url), Rater(f"rehearsal/{number}")

    def take_the_study(self, while_waiting: Callable[[], None] = lambda: None) -> None:
        """`while_waiting` is called once a second in the lobby."""
        self._open("rehearse", headers={HEADER: make_pass(self._folder.secret_key())})
        felt: Mapping[str, object] = {}
        while (name := self._page.step) != DONE.name or self._page.begins_visit:
            if name == Lobby.name:
                self._wait_in_lobby(while_waiting)
                continue
            if not self._page.forms:
                raise StudyError(f"{self._path} is not a page of the study. Is the URL right?")
            fields = self._page.forms[0].fields
            position = self._page.position
            step = self._steps.get(_kind(str(name), position))  # The welcome and consent have none.
            if self._page.origin and self._study.settings.check:
                fields["rtt_ms"] = own_round_trip_ms(f"{self._page.origin}/echo")
            if isinstance(step, Play):
                self.needs_party = False
                felt = felt_of_levels(self._page.levels) if self._page.levels else {}
                self._open(self._path, fields)
                if self._study.is_only_timed:  # The study lets a bot pass at once.
                    continue
                if self._page.ready_for:
                    self._with_party(fields, self._page.ready_for)
                elif self._page.in_frame:
                    self._pass_over(fields)
                else:
                    self._play()
                self._open(self._path)
                continue
            if name == "consent":
                fields |= {item.column: "yes" for item in self._study.settings.consent.items}
            questions = step.questions if isinstance(step, Page) else ()
            for question, answer in self._rater.answers(questions, felt, 0).items():
                fields[question] = to_type(answer) if isinstance(answer, float) else answer
            took_ms = self._open(self._path, fields)
            if isinstance(step, Check) and self._page.step in (name, DONE.name):
                raise StudyError(
                    f"A bot failed the study's check, with a round trip of {fields['rtt_ms']} ms."
                    if fields["rtt_ms"] is not None
                    else "A bot failed the study's check: it cannot reach the game port. "
                    "Behind a proxy, give the proxy's URL."
                )
            if (self._page.step, self._page.position) == (name, position):
                raise StudyError("The study refused an answer. Is it the one in this folder?")
            if questions:
                self.step_times_ms.append(took_ms)
        self.needs_party = False

    def _wait_in_lobby(self, while_waiting: Callable[[], None]) -> None:
        while self._page.step == Lobby.name:
            time.sleep(_LOBBY_POLL_S)
            while_waiting()
            if "words" not in json.loads(self._get("lobby/state")[1]):
                self._open(self._path)

    def _with_party(self, fields: Mapping[str, object], turn: str) -> None:
        """Wait until all are ready, take its seat, and wait until the match is over for all."""
        while (state := self._tell_party(fields, turn, Ready.YES)) is Situation.WAITING:
            time.sleep(_PARTY_POLL_S)
        if state is Situation.PLAYING:
            self._pass_over(fields)
            while self._tell_party(fields, turn, Ready.MATCH) is Situation.PLAYING:
                time.sleep(_POLL_S)

    def _tell_party(self, fields: Mapping[str, object], turn: str, ready: Ready) -> Situation:
        answer = self._get("party", {**fields, "turn": turn, "ready": ready})[1]
        return Situation(json.loads(answer)["state"])

    def _pass_over(self, fields: Mapping[str, object]) -> None:
        """This bot has no browser for a web game, so it sends a log in which nothing happens."""
        trial = json.loads(self._get("game/trial")[1])
        if not trial:  # The match has ended already, as when its server could not start.
            return
        log = {
            "started": True,
            "reason": NOT_PLAYED,
            "duration_ms": 1000 * trial["game"]["seconds"],
        }
        self._send_log(fields, trial["ticket"], log)

    def _send_log(
        self, fields: Mapping[str, object], ticket: str, log: Mapping[str, object]
    ) -> None:
        packed = gzip.compress(json.dumps(log).encode())
        piece = {"ticket": ticket, "offset": 0, "total": len(packed), "log": packed}
        self._get("game/report", {**fields, **piece})

    def _play(self) -> None:
        if url := self._wait_for("game"):
            for error in self._play_chain(url):
                self.lost_games += 1
                if self.lost_games > _MOST_LOST_GAMES or not isinstance(error, DrizzleError):
                    raise error
        while self._wait_for("game"):  # Its server has not yet found that the client is gone.
            time.sleep(_POLL_S)

    def _wait_for(self, state_path: str) -> str | None:
        """An attempt's URL once it is ready, or None once it is over. It asks as `play.js` does."""
        began = time.monotonic()
        while (attempt := json.loads(self._get(state_path)[1]))["state"] != "over":
            if "url" in attempt:
                return str(attempt["url"])
            backs_off = state_path == "game" and attempt["state"] == "waiting"
            longest_s = 3 if attempt.get("place", 0) > _FRONT_OF_THE_QUEUE else 1
            time.sleep(max(_POLL_S, min((time.monotonic() - began) / 4, longest_s) * backs_off))
        return None

    def _play_chain(self, url: str | None) -> list[BaseException]:
        """As the page does, connect to each chained game during the one before. Returns any errors."""
        name, played = self._page.game, []
        with ThreadPoolExecutor(_MOST_CONNECTIONS) as pool:
            while url:
                played.append(playing := self._start_game(pool, url, name))
                if playing.done():
                    break
                upcoming = json.loads(self._get("game/next", self._page.forms[0].fields)[1])
                url = upcoming and self._wait_for(upcoming["state_url"])
                name = upcoming and upcoming["game"] if self._study.game_levels else None
        return [error for each in played if (error := each.exception())]

    def _start_game(self, pool: ThreadPoolExecutor, url: str, name: str | None) -> Future[None]:
        """Returns when its first frame has come, or it has failed."""
        game, begun = self._study.game(name), threading.Event()
        rules = games.find(game.locate(self._folder), game.source, game.rules_version)
        bot = (rules.bot or Player)(self._number, self._rater.skill)
        playing = pool.submit(play_live, url, bot, begun.set)
        playing.add_done_callback(lambda _: begun.set())
        begun.wait()
        return playing

    def _open(
        self, path: str, fields: Mapping[str, object] | None = None, headers: Mapping[str, str] = {}
    ) -> float:
        """The milliseconds until the page had arrived."""
        began = time.perf_counter()
        self._path, html = self._get(path, fields, headers)
        took_ms = (time.perf_counter() - began) * 1000
        self._page = WebPage(html)
        return took_ms

    def _get(
        self, path: str, fields: Mapping[str, object] | None = None, headers: Mapping[str, str] = {}
    ) -> tuple[str, str]:
        status, final_path, text = self._browser.request(path, fields, headers)
        if status != 200:
            doubt = " Is the URL where participants start, and of the study in this folder?"
            hint = doubt if path == "rehearse" else ""
            raise StudyError(f"The study answered {final_path} with status {status}.{hint}")
        return final_path, text
