"""One game from countdown to banner, as messages in and messages out. No I/O and no clock.

The real-time loop and virtual time both drive this class, so they play the same game.
"""

import math

import msgspec

from drizzle import games, streaming
from drizzle.compensation.latency_concealment import CLICK
from drizzle.compensation.timeline import Rollback, Timeline
from drizzle.engine.cells import COLUMNS, PALETTE, ROWS
from drizzle.engine.game import Game
from drizzle.engine.inputs import KEYS, KeyEvent, PointerEvent
from drizzle.engine.scene import Canvas, Scene
from drizzle.engine.simulation import TIME_LIMIT, Simulation
from drizzle.engine.state import State
from drizzle.engine.world import FRAME_RATE
from drizzle.match import protocol
from drizzle.match.banner import banner
from drizzle.match.corrections import visible_corrections
from drizzle.match.cursor import DelayedCursor, Place
from drizzle.match.recording import Recording
from drizzle.match.result import Ending, Reason, Result
from drizzle.match.spec import MatchSpec
from drizzle.match.telemetry import Telemetry
from drizzle.network.measuring.planned import TimedEcho

BANNER_TICKS = FRAME_RATE
_UNREPORTED_LIMIT = 60  # No frame is sent while this many, beyond a round trip's, are unreported.


class RunningMatch:
    def __init__(self, spec: MatchSpec, game: Game | None = None) -> None:
        self.spec = spec
        self.game = game or games.load(spec.game, spec.options, spec.source, spec.rules_version)
        # The ticks of the last frame made, and of the last that the client reported drawing.
        # The countdown has negative ticks, and play begins at tick 0.
        self.tick = self._reported = -spec.countdown_ticks - 1
        self.telemetry = Telemetry()
        self.timeline = Timeline(
            Simulation(self.game, spec.seed, spec.limit_ticks, spec.practice),
            spec.compensation.technique(),
            self._on_confirm,
        )
        self._encoder = streaming.find(spec.streaming).encoder()
        self._mode = list(streaming.MODES).index(spec.streaming)
        self._cue = spec.compensation.cue(self.game)
        self._cursor: DelayedCursor | None = None
        self._cursor_sent: Place | None = None
        if spec.local:
            self.telemetry.local.asked = spec.local
            if spec.local.cursor == "delayed":
                self._cursor = DelayedCursor(self.timeline.inputs)
        self._music: str | None = None
        self._checksums: dict[int, int] = {}
        self._final: State | None = None  # the first confirmed state in which the game is over
        self._shown_over_at: int | None = None  # when frames began to show the game as over
        self._banner_at: int | None = None

    @property
    def decided(self) -> bool:
        """Whether the game is over in a confirmed state, and the client has drawn that far."""
        return self._final is not None and self._reported >= self._final.tick

    @property
    def finished(self) -> bool:
        """Whether the closing banner has been shown for its full time."""
        return self._banner_at is not None and self.tick >= self._banner_at + BANNER_TICKS

    def start_message(self) -> protocol.Start:
        return protocol.Start(
            version=protocol.VERSION,
            title=self.game.title,
            columns=COLUMNS,
            rows=ROWS,
            palette=list(PALETTE.values()),
            keys=list(KEYS),
            pointer=self.game.uses_pointer,
            cue=self._cue,
            glyphs=self.spec.lettering.glyphs,
            local=self.spec.local,
        )

    def receive(self, message: protocol.Input | protocol.Shown | protocol.Blur, now: float) -> None:
        if isinstance(message, protocol.Input):
            self.timeline.receive(event := message.event, message.stamp)
            self.telemetry.local.took(message, self.timeline.inputs[-1], now)
            if self._cue and self._cue.answers(event) and self.spec.sound:
                self.telemetry.local.sound.sounds += 1
            if isinstance(event, PointerEvent) and event.pressed and event.pointer_type:
                self.telemetry.pointer_types.add(event.pointer_type)
        elif isinstance(message, protocol.Blur):
            self.telemetry.focus_losses += 1
        elif self._reported < message.tick <= self.tick:
            self.telemetry.local.shown(message)
            if message.size:
                self.telemetry.resized(message.size)
            if message.tick >= 0:
                self.telemetry.undrawn += range(max(self._reported + 1, 0), message.tick)
                self.telemetry.display_waits_ms.append(message.wait_ms)
                self.telemetry.report_times.append(now)
            self._reported = message.tick
            self.timeline.report(message.tick)

    def measured(self, round_trip_ms: float, now: float = 0) -> None:
        """Take note of an echo that came back now."""
        self.timeline.observe(round_trip_ms, self.tick + 1)
        if self.tick >= 0:
            self.telemetry.round_trips.append((self.tick, round(round_trip_ms, 2)))
            sent_s = now - round_trip_ms / 1000 - self.telemetry.started_at
            self.telemetry.echoes.append(TimedEcho(sent_s, round_trip_ms))

    def advance(self) -> list[protocol.FromServer]:
        """Run one tick, and return what to send."""
        self.tick += 1
        if self.tick > 0:
            self._step()
        sounds = self.timeline.effects.take_sounds() if self.tick >= 0 else []
        if self.tick - self._reported > _UNREPORTED_LIMIT + self.spec.settle_ticks:
            return []
        frame = protocol.Frame(self.tick, self._mode, self._encoder.encode(self.scene()))
        return [*self._cursor_moves(), frame, *(self._audio(sounds) if self.spec.sound else ())]

    def _cursor_moves(self) -> list[protocol.Cursor]:
        place = self._cursor.at(self.tick) if self._cursor and self.tick >= 0 else None
        before, self._cursor_sent = self._cursor_sent, place
        return [protocol.Cursor(place)] if place and place != before else []

    def _audio(self, sounds: list[str]) -> list[protocol.Audio]:
        messages: list[protocol.Audio] = []
        # The sound files follow the first frame, so that their size cannot delay that frame.
        if self.tick == -self.spec.countdown_ticks:
            messages += [protocol.Asset(name, each.wav) for name, each in self.game.sounds.items()]
            messages += [protocol.Asset(self._cue.sound, CLICK.wav)] if self._cue else []
        if self.tick >= 0 and self.timeline.head.music != self._music:
            self._music = self.timeline.head.music
            messages.append(protocol.Music(self._music))
            self.telemetry.local.sound.sounds += self._music is not None
        played = [protocol.PlaySound(name) for name in dict.fromkeys(sounds)]
        self.telemetry.local.sound.sounds += len(played)
        return [*messages, *played]

    def scene(self) -> Scene:
        lettering = self.spec.lettering
        scene, canvas = self.timeline.scene(self.tick, lettering), Canvas(lettering)
        if self.tick < 0:
            seconds = str(math.ceil(-self.tick / FRAME_RATE))
            scene.texts += banner(canvas, seconds, canvas.translate("Get ready"), "yellow")
        elif self._banner_at is not None and self._final is not None:
            timed_out = self._final.end_reason == TIME_LIMIT
            words = canvas.translate("TIME UP") if timed_out else canvas.translate("GAME OVER")
            caption = canvas.translate("Your score: %(score)s", score=self._final.score)
            scene.texts += banner(canvas, words, caption, "yellow")
        return scene

    def result(self) -> Result:
        """The result of a decided match."""
        assert self._final is not None
        result = self._result(Ending.COMPLETED, str(self._final.end_reason), self._final)
        return msgspec.structs.replace(
            result, metrics=self.timeline.simulation.measure(self._final)
        )

    def cut_short(self, reason: Reason, detail: str = "") -> Result:
        """The result of a match that stopped early, with the score of its last confirmed state."""
        return self._result(reason.ending, reason, self._final or self.timeline.confirmed, detail)

    def recording(self) -> Recording:
        last = self._final or self.timeline.confirmed
        reads_gauge = self.spec.compensation.reads_gauge
        return Recording(
            rules_version=self.game.rules_version,
            match=self.spec,
            last_tick=max(self.tick, 0),
            inputs=list(self.timeline.inputs),
            checksums=dict(self._checksums),
            undrawn=list(self.telemetry.undrawn),
            round_trips=list(self.telemetry.round_trips),
            readings=list(self.timeline.gauge.readings) if reads_gauge else [],
            score=last.score,
            confirmed_tick=last.tick,
            events=[each for each in self.timeline.effects.records if each.tick <= last.tick],
        )

    def _step(self) -> None:
        rollback = self.timeline.advance()
        if rollback and not self.decided:
            self._measure_rollback(rollback)
        if self.timeline.head.end_reason is None:
            self._shown_over_at = None
        elif self._shown_over_at is None:
            self._shown_over_at = self.tick
        elif self.decided and self.tick >= self._shown_over_at + self.spec.settle_ticks:
            self._banner_at = self._banner_at or self.tick

    def _measure_rollback(self, rollback: Rollback) -> None:
        self.telemetry.rollback_depths.append(rollback.depth)
        atlas = self.timeline.simulation.atlas
        self.telemetry.corrections.append(visible_corrections(rollback, atlas))

    def _on_confirm(self, state: State) -> None:
        if self._final is None:
            if state.end_reason is not None:
                self._final = state
            if self._final or state.tick % FRAME_RATE == 0:
                self._checksums[state.tick] = state.checksum()

    def _result(self, status: Ending, reason: str, state: State, detail: str = "") -> Result:
        started = self.tick >= 0
        inputs = [each for each in self.timeline.inputs if each.applied <= state.tick]
        # A key pressed during the countdown counts only if it is still held when play begins.
        early = {
            p.event.key: p.event.pressed
            for p in inputs
            if p.stamped < 0 and isinstance(p.event, KeyEvent)
        }
        presses = sum(early.values()) + sum(p.event.pressed for p in inputs if p.stamped >= 0)
        return Result(
            status=status,
            reason=reason,
            detail=detail,
            started=started,
            score=state.score if started else None,
            ticks=state.tick if started else None,
            duration_s=round(state.tick / FRAME_RATE, 3) if started else None,
            measurements=self.telemetry.summary(
                presses, self.timeline.clamped, state.tick / FRAME_RATE
            ),
            rules_version=self.game.rules_version,
        )
