"""A study as a participant is pinned to it: its settings with all defaults, texts and questions."""

import hashlib
import itertools
import math
from typing import Literal

import msgspec

from drizzle.engine.rng import digest
from drizzle.engine.world import FRAME_RATE
from drizzle.latency.delay import Delay
from drizzle.server.spec import MatchSpec, ServerSpec, pacing
from study_app.design.factors import FACTORS, Condition
from study_app.design.orders import williams
from study_app.design.questions import Question, Stage
from study_app.design.settings import Settings

PRACTICE = 0  # the practice's position


def fingerprint(content: object) -> str:
    return hashlib.sha256(msgspec.json.encode(content)).hexdigest()[:12]


def game_seed(study_seed: int, position: int, retry: int) -> int:
    """The condition plays no part, so no condition gets easier saucers."""
    return digest(study_seed, position, retry) % 2**31


class Study(msgspec.Struct, kw_only=True):
    format: Literal[1] = 1
    settings: Settings
    texts: dict[str, str]  # Markdown
    questions: dict[Stage, list[Question]]

    @property
    def version(self) -> str:
        return fingerprint(self)

    @property
    def consent_version(self) -> str:
        return fingerprint(self.texts["consent"])

    @property
    def design_version(self) -> str:
        """Orders are balanced among all who share this, so mending a typo does not reset them."""
        return fingerprint(
            (self.settings.design.order, self.conditions, self.settings.design.repetitions)
        )

    @property
    def treatment(self) -> object:
        """What must be the same for two versions' sessions to be analysed together."""
        game = self.settings.game
        played = sorted(fingerprint(self.resolve(each)) for each in self.conditions)
        return game.name, game.session_seconds, played

    @property
    def measures(self) -> list[str]:
        """The columns of what the game measures."""
        return ["score"]

    @property
    def conditions(self) -> list[Condition]:
        factors = dict(sorted(self.settings.design.factors.items()))
        return [
            dict(zip(factors, levels, strict=True))
            for levels in itertools.product(*factors.values())
        ]

    @property
    def session_count(self) -> int:
        return self.block_size * self.settings.design.repetitions

    @property
    def block_size(self) -> int:
        return math.prod(map(len, self.settings.design.factors.values()))

    def sequence(self, number: int) -> list[int]:
        """Indices of conditions. Each repetition is the square's next row, so each is balanced."""
        rows = williams(self.block_size)
        blocks = range(number, number + self.settings.design.repetitions)
        return [index for block in blocks for index in rows[block % len(rows)]]

    def resolve(self, condition: Condition) -> Condition:
        """A condition with a level for every factor that there is."""
        game = self.settings.game
        defaults = {name: factor.default for name, factor in FACTORS.items()}
        return defaults | {"streaming": game.streaming} | game.options | condition

    @property
    def streaming_modes(self) -> set[str]:
        practice: list[Condition] = [{}] if self.settings.game.practice_seconds else []
        return {str(self.resolve(each)["streaming"]) for each in practice + self.conditions}

    @property
    def needs_webcodecs(self) -> bool:
        """In any session: asking only before some would give their condition away."""
        return self.settings.game.client == "browser" and "video" in self.streaming_modes

    def server_spec(self, condition: Condition, position: int, seed: int) -> ServerSpec:
        game, levels = self.settings.game, self.resolve(condition)
        delay = self._delay(condition, seed)
        delays = (self._delay(each, seed) for each in self.conditions)
        longest = max(each.rtt_ms + each.jitter_ms for each in delays)
        timing = pacing(delay, longest, self.settings.network.backend)
        seconds = game.practice_seconds if position == PRACTICE else game.session_seconds
        countdown_ticks = round(game.countdown_seconds * FRAME_RATE)
        return ServerSpec(
            match=MatchSpec(
                game=game.name,
                seed=seed,
                time_warp=bool(levels["time_warp"]),
                streaming=str(levels["streaming"]),
                options={name: levels[name] for name in game.options},
                sound=game.sound,
                limit_ticks=max(round(seconds * FRAME_RATE), 1),
                countdown_ticks=max(countdown_ticks, timing.shortest_countdown_ticks),
                settle_ticks=timing.settle_ticks,
            ),
            delay=delay,
            tolerance_ms=self.settings.network.tolerance_ms,
            modes=sorted(self.streaming_modes),
            lead_in_s=timing.lead_in_s,
        )

    def _delay(self, condition: Condition, seed: int) -> Delay:
        levels = self.resolve(condition)
        return Delay(float(levels["latency_ms"]), float(levels["jitter_ms"]), seed)
