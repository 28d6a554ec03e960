"""A manual game: one that we do not run, as on a console. We have its condition set, and time it."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec import structs

from drizzle.engine import About
from drizzle.hosting import NOT_MEASURED, ManualSpec, has_placeholder
from drizzle.match import Measurements, Result
from study_app.design.chosen_game import ChosenGame
from study_app.design.factors import FACTORS, Condition, Vocabulary, show_condition, show_level
from study_app.design.joining.screening import CheckTable
from study_app.design.joining.sites import SITE, SITES
from study_app.design.kinds.commands import placeholders_of, require_placeholder_names, shell_signs
from study_app.design.kinds.kind import Found, GameKind, Launching, Played, Sought
from study_app.design.reading.problems import Problem
from study_app.design.reading.values import wrong
from study_app.design.settings import GAME, NetworkTable, Settings, WebKeys
from study_app.design.treatment import Client, GamePart, Level, Treatment
from study_app.design.wording.words import N_

_NAME = "manual"
_ROLES = "before", "after"
_OURS = "results", "seconds", "seed"  # the placeholders that are not factors
_LAGS = "latency_ms", "jitter_ms", "input_lag_ms", "audio_lag_ms"  # 0 where nothing says otherwise


class ManualGame(GamePart, frozen=True, kw_only=True, tag=_NAME):
    before: list[str]
    after: list[str]
    by_hand: list[str]  # the factors that the experimenter is told to set


class _Elsewhere(About):
    uses_keyboard = False

    @property
    def instructions(self) -> str:
        return N_(
            "You will play on another screen. This page tells you when to start and when to stop."
        )


def _part(treatment: Treatment) -> ManualGame:
    assert isinstance(treatment.game, ManualGame)
    return treatment.game


def _command(settings: Settings, role: str) -> list[str]:
    return getattr(settings.game, role) or []


def _is_only_told(factor: str, settings: Settings) -> bool:
    """Whether the study's own pages do all that there is to do for it."""
    if any(has_placeholder(_command(settings, role), factor) for role in _ROLES):
        return False
    if factor in FACTORS:
        return FACTORS[factor].part == "told"
    return factor in settings.design.noticed and factor not in _LAGS


def _in_practice(factor: str, levels: list[Level]) -> Level:
    is_lag = factor in _LAGS and not any(isinstance(each, str | bool) for each in levels)
    return 0 if is_lag else levels[0]


def _plainly(levels: Condition) -> Condition:
    """A staircase's levels are floats, and a delay box may not take 100.0 for 100."""
    return {k: int(v) if isinstance(v, float) and v.is_integer() else v for k, v in levels.items()}


class Manual(GameKind):
    name, rank = "a manual game", 15
    part, client, shown = ManualGame, _NAME, "timer"
    usual_name = _NAME
    networked, has_bots, chains = False, True, False
    page = "timer"
    check = CheckTable(keyboard=False, min_frame_rate_fps=0.0)  # Any tablet can show a timer.
    option_meaning = "The level that was to be set outside this software. It was not measured."
    not_simulated = (
        "Bots cannot play your game, so it has no scores, and no command was run. They rated it by "
        "its factors in ms. To try the game itself, use a pilot run."
    )
    not_rehearsed = (
        "The bots passed over the game, and no command was run. To try those, use a pilot run."
    )
    idle_keys = "client", "streaming", "sound"
    commands = tuple(("game", role) for role in _ROLES)
    how_run = (
        "The game was run, and its conditions were set, outside the study's software, which gave the "
        "order, timed each game and asked the questions."
    )
    how_measured = "The latency was not measured, so its levels are those that were asked for."

    def claims(self, name: str, settings: Settings, web: WebKeys) -> bool:
        return name.lower() == _NAME

    def find(self, name: str, sought: Sought) -> Found:
        return super().find(name, sought)._replace(about=_Elsewhere)

    def vocabulary(self, name: str, about: About, settings: Settings) -> Vocabulary:
        require_placeholder_names(settings.design)
        told = {name: each for name, each in FACTORS.items() if each.part == "told"}
        types = dict.fromkeys(settings.design.first_levels(), Level)
        return Vocabulary(
            types | {name: each.type for name, each in told.items()},
            dict.fromkeys(_LAGS, 0) | {name: each.default for name, each in told.items()},
        )

    def factors(self, settings: Settings, are_written: bool) -> dict[str, Any]:
        """Without any in the file, it has the paper's latencies. It cannot have its time warp."""
        design = settings.design
        if are_written:
            return design.factors
        has_others = design.conditions or design.staircase
        return {} if has_others else {"latency_ms": design.factors["latency_ms"]}

    def treatment(self, game: ChosenGame, settings: Settings) -> Treatment:
        """Every factor is an option, since we only pass it on. The levels here are the practice's."""
        before, after = (_command(settings, role) for role in _ROLES)
        factors = {
            name: levels
            for name, levels in settings.design.factors.items()
            if not _is_only_told(name, settings)
        }
        by_hand = [
            name
            for name, levels in factors.items()
            if not before or (len(levels) > 1 and not has_placeholder(before, name))
        ]
        options = {name: _in_practice(name, levels) for name, levels in factors.items()}
        played: dict[str, Any] = game.played_as(settings) | {"name": _NAME, "options": options}
        return Treatment(
            game=ManualGame(**played, before=before, after=after, by_hand=sorted(by_hand)),
            client=Client(kind=self.client),
        )

    def problems(self, about: About, settings: Settings, played: Played) -> Iterator[Problem]:
        known = sorted({*_OURS, *settings.design.factors})
        for role in _ROLES:
            key, command = f"game.{role}", _command(settings, role)
            if command and not command[0]:
                yield wrong(key, command, "a list: the program, then its arguments")
            yield from shell_signs(key, command)
            try:
                unknown = sorted(placeholders_of(key, command).difference(known))
            except Problem as problem:
                yield problem
                continue
            for name in unknown:
                why = ", but no traffic passes through the study" * (name in ("host", "port"))
                yield Problem(
                    key,
                    f"{key} has the placeholder {{{name}}}{why}. It may have: {', '.join(known)}.",
                )
        for key in ("backend", "latency"):
            if getattr(settings.network, key) != getattr(NetworkTable(), key):
                message = f"network.{key} cannot apply to {self.name}. Take that line out."
                yield Problem(f"network.{key}", message)
        factors = settings.design.factors  # A line that is added at the file's end lands here.
        for key in (SITE, SITES):
            if key in factors and (key == SITES or len(factors[key]) == 1):
                message = f"{key} belongs at the top of the file, above the first [table]."
                yield Problem(settings.design.key_of(key), message)
        if _NAME in factors.get(GAME, ()):
            yield self.among_others(settings.design.key_of(GAME))

    def outline(self, settings: Settings, practice: Treatment) -> Iterator[str]:
        game = _part(practice)
        yield "Game: it is run outside the study, one game at a time, and its latency is not measured."
        if given := [name for name in game.options if has_placeholder(game.before, name)]:
            yield f"  game.before sets {', '.join(given)}."
        if self.to_set_by_hand(practice) is not None:
            what = f"tells you to set {', '.join(game.by_hand)}, and " * bool(game.by_hand)
            yield f"  Before each game, the dashboard {what}waits for your word."
        if told := [name for name in settings.design.factors if name not in game.options]:
            yield f"  Nobody sets {', '.join(told)}: only the study's pages change."
        if game.session_seconds and game.options:
            yield f"  The practice has {show_condition(_plainly(game.options))}."
        yield "  A score " + (
            "comes from {results}, and can be corrected on the dashboard."
            if self.reads_results(practice)
            else "can be typed on the dashboard."
        )

    def how_set(self, treatment: Treatment, nouns: Callable[[list[str]], str]) -> Iterator[str]:
        game = _part(treatment)
        if given := [name for name in game.options if has_placeholder(game.before, name)]:
            yield (
                f"A command set {nouns(given)} before each game, with no need for the experimenter "
                "to know the level."
            )
        if game.by_hand:
            yield (
                f"The experimenter set {nouns(game.by_hand)} by hand before each game, as the "
                "software asked, and so knew the level."
            )

    def to_set_by_hand(self, treatment: Treatment) -> Condition | None:
        game = _part(treatment)
        levels = _plainly({name: game.options[name] for name in game.by_hand})
        return levels if levels or not game.before else None

    def reads_results(self, treatment: Treatment) -> bool:
        return any(has_placeholder(getattr(_part(treatment), role), "results") for role in _ROLES)

    def spec(self, launching: Launching) -> ManualSpec:
        game = _part(launching.treatment)
        return ManualSpec(
            before=game.before,
            after=game.after,
            values={name: show_level(level) for name, level in _plainly(game.options).items()},
            waits_for_word=self.to_set_by_hand(launching.treatment) is not None,
            seed=launching.seed,
            seconds=game.session_seconds,
            countdown_seconds=game.countdown_seconds,
            ticket=launching.ticket,
            folder=str(launching.folder),
            working_folder=str(launching.home),
        )

    def is_played_by_bots(self, name: str) -> bool:
        return False

    def passed_over(self, treatment: Treatment) -> Result:
        unmeasured = Measurements(rtt_method=NOT_MEASURED)
        return structs.replace(super().passed_over(treatment), measurements=unmeasured)
