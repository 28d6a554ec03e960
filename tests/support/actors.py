"""People who use the study as a browser would: through its forms."""

import functools
import json
import re
from html import unescape

from drizzle.clients.bot import play_live
from drizzle.games.saucer_shoot.bot import SaucerBot
from drizzle.match.match import RunningMatch
from drizzle.match.result import Result
from drizzle.match.virtual import play_virtually
from drizzle.network.impairments.delay import Delay
from study_app.design.statuses import AttemptStatus
from study_app.simulation.browser import WebPage
from study_app.workflow.playing import attempts
from tests.support.waiting import eventually

DEMOGRAPHICS = {"play_frequency": "Never", "gender": "other", "age": "<20"}
GOOD_COMPUTER = {"keyboard": "true", "mouse": "true", "frame_rate_fps": 60, "rtt_ms": 0}

_parsed = functools.lru_cache(maxsize=8)(WebPage)


def prolific_link(person):
    """The link of the person with this number, as Prolific makes it."""
    return f"/?PROLIFIC_PID={person:a>24}&STUDY_ID={'5' * 24}&SESSION_ID={person:c>24}"


class Visitor:
    def __init__(self, transport, database=None):
        self.transport, self.database = transport, database
        self.seen = []

    @property
    def step(self):
        return _parsed(self.html).step

    def opens(self, path, fields=None):
        self.status, self.path, self.html = self.transport.request(path, fields)
        self.url = getattr(self.transport, "url", self.path)  # with its query, where that is known
        self.seen.append((self.path, self.html))
        return self

    def reloads(self):
        return self.opens(self.url)

    def new_tab(self):
        """Another tab of the same browser, so with the same cookies."""
        return Visitor(self.transport, self.database)

    def follows(self, text):
        """Click the link that has this text."""
        return self.opens(unescape(re.search(rf'<a href="([^"]+)">{text}', self.html)[1]))

    def form(self, action=None, **answers):
        """The path and fields that submitting a form on this page would send."""
        form = next(f for f in _parsed(self.html).forms if (f.action or "").endswith(action or ""))
        return form.action or self.url, form.fields | answers

    def submits(self, action=None, **answers):
        return self.opens(*self.form(action, **answers))

    def consents(self):
        return self.submits().submits()

    def passes_any_check(self):
        return self.submits(**GOOD_COMPUTER) if self.step == "check" else self

    def gets_ready(self, **answers):
        """From the welcome page to the first game."""
        return self.consents().passes_any_check().submits(**DEMOGRAPHICS, **answers).submits()

    def presses_enter(self):
        self.submits()
        return attempts.with_status(self.database, AttemptStatus.REQUESTED)[-1]

    def plays(self, result=None):
        """A bot plays in virtual time, unless the result is given."""
        launch = self.presses_enter()
        if result is None:
            match = RunningMatch(launch.spec.match)
            play_virtually(match, SaucerBot(launch.id), launch.spec.delay or Delay())
            result = match.result()
        attempts.record(self.database, launch.id, result)
        return self.reloads()

    def loses_the_game(self, reason, started=True):
        return self.plays(Result.cut_short(reason, started=started))

    def is_interrupted(self, started=True):
        return self.plays(Result(status="interrupted", reason="disconnected", started=started))

    def game_state(self):
        return json.loads(self.transport.request("/game")[2])

    def gets_game_url(self):
        self.submits()
        return eventually(lambda: self.game_state().get("url"))

    def plays_live(self):
        play_live(self.gets_game_url(), SaucerBot(1))
        return self.waits_for_the_end()

    def waits_for_the_end(self):
        eventually(lambda: self.game_state()["state"] == "over")
        return self.reloads()

    def rates(self, responsiveness, consistency, **more):
        return self.submits(responsiveness=responsiveness, consistency=consistency, **more)

    def finishes(self):
        while self.step in ("practice", "play", "rate"):
            self.rates(3, 3) if self.step == "rate" else self.plays(COMPLETED)
        return self

    def logs_in(self, password):
        return self.opens("/dashboard").submits(password=password)


COMPLETED = Result(
    status="completed", reason="destroyed", started=True, score=70, ticks=300, duration_s=10.0
)
