"""The plan that a study compiles to: its conditions, their treatments, an order and the steps.

Pages, the progress bar, `simulate`, `rehearse` and `check` all walk this one plan. Compiling is
pure, so a participant's pinned study always gives the same plan.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache

from msgspec import json, to_builtins

from drizzle.display import Lettering
from drizzle.hosting import chained_hold
from drizzle.local import LocalImpairments
from drizzle.network import Delay
from study_app.design.chosen_game import ChosenGame
from study_app.design.factors import FACTORS, OTHERS, Condition, with_levels
from study_app.design.lessons import Lesson, lesson_number, lessons_of, teaches_between_sessions
from study_app.design.schedule import Booking, groups_of, written_conditions
from study_app.design.settings import GAME, DesignTable
from study_app.design.sides import as_met, reverse, turns
from study_app.design.steps import STEP_KINDS
from study_app.design.steps.play import with_chained_games
from study_app.design.steps.step import DONE, PARTY_LOST, History, Phase, Slot, Step, Surroundings
from study_app.design.study import Study
from study_app.design.treatment import Level, Treatment, fingerprint
from study_app.design.wording.words import speaking

_KINDS = sorted(STEP_KINDS, key=lambda kind: kind.rank)
_ARRANGING_KEYS = ("between", "block_by", "trials", "rate", "staircase", "visits")
_POOLED_KEYS = ("trials", "between", "staircase")


class Plan:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.design = study.settings.design
        self._written = written_conditions(self.design)
        self._settings = {name: _setting(study, game) for name, game in study.games.items()}
        options = {name for each in self._settings.values() for name in each.game.options}
        self.other_factors = sorted(self.design.factors.keys() & OTHERS.keys() - options)
        # Where the other seat is a bot's, nobody meets a condition's reverse.
        self.conditions = as_met(self._written, self.other_factors if study.players > 1 else [])
        self.groups = groups_of(self.design, self._written)
        self.order = self.groups[0].order  # All groups and blocks have the same kind.
        self.treatments = [self.treatment(condition) for condition in self.conditions]
        self.lessons = lessons_of(study)
        self.practices = [_practice(self._settings[each.game.name], each) for each in self.lessons]
        self._around = cache(self._steps_around)  # Participants share the steps that are alike.
        self.steps_of = lru_cache(maxsize=256)(self._steps_of)

    def treatment(self, condition: Condition) -> Treatment:
        levels = dict(condition)
        game = levels.pop(GAME) if self.study.game_levels else self.study.settings.game.name
        if game in self.study.delayed_cursors:
            levels.setdefault("cursor", "delayed")
        treatment = with_levels(self._settings[str(game)], levels)
        if trace := self.study.traces.get(treatment.network.trace):
            treatment = treatment.changing("network", trace_hash=trace.digest)
        if treatment.network.jitter_ms:
            treatment = treatment.changing("network", jitter_version=self.study.jitter_version)
        if notices := self.study.notices(condition):
            hashed = sorted((name, self.study.text_version(text)) for name, text in notices.items())
            treatment = treatment.changing("told", notices=tuple(hashed))
        return treatment

    @cached_property
    def levels(self) -> dict[str, list[Level]]:
        """Those of each factor that anyone meets, on either side of a condition."""
        return {
            name: list(dict.fromkeys([*own, *(e[name] for e in self.conditions if name in e)]))
            for name, own in self.design.factors.items()
        }

    @property
    def between(self) -> set[str]:
        """The factors of which each person meets one level. One and its `other_` go together."""
        named = set(self.design.between)
        pairs = ({other, OTHERS[other]} for other in self.other_factors)
        return named.union(*(pair for pair in pairs if pair & named))

    @property
    def keeps_sides(self) -> bool:
        """Whether one seat is singled out throughout, since each person is to get only one level."""
        return any({name, OTHERS[name]} & {*self.design.between} for name in self.other_factors)

    def singled_out(self, order: Sequence[Condition], first: int) -> list[int]:
        """As for `sides.turns`."""
        if self.keeps_sides:
            return [first % self.study.players] * len(order)
        return turns(order, self._written, self.other_factors, self.study.players, first)

    def by_seat(self, order: Sequence[Condition], first: int) -> list[list[Condition]]:
        """A party's order as each seat meets it. `first` is as for `sides.turns`."""
        names, players = self.other_factors, self.study.players
        both = list(zip(order, self.singled_out(order, first), strict=True))
        return [[c if seat == s else reverse(c, names) for c, s in both] for seat in range(players)]

    def played(self, game: str) -> list[tuple[Condition, Treatment]]:
        """The conditions of one game, with their treatments."""
        both = zip(self.conditions, self.treatments, strict=True)
        return [each for each in both if not self.study.game_levels or each[0][GAME] == game]

    def delay(self, treatment: Treatment, own_rtt_ms: float = 0, seed: int = 0) -> Delay:
        network = treatment.network
        return network.delay(own_rtt_ms, seed, self.study.traces.get(network.trace))

    def trial_treatment(
        self, condition: Condition, trial: int, level_trial: int | None
    ) -> Treatment:
        """One of a comparison's two games is at the reference, in place of its session's level."""
        if (stairs := self.design.staircase) and trial != level_trial:
            condition = condition | {stairs.factor: self.design.factors[stairs.factor][0]}
        return self.treatment(condition)

    @property
    def balance(self) -> int:
        """At every so many participants, the groups are equal and their orders are balanced."""
        parties = len(self.groups) * math.lcm(*(group.sequences or 1 for group in self.groups))
        return self.study.players * parties

    @cached_property
    def example(self) -> list[Booking]:
        """The sessions that one participant could get in a visit, at their most."""
        return max((group.example() for group in self.groups), key=len)

    @property
    def session_count(self) -> int:
        """The most sessions that anyone gets in a visit."""
        return len(self.example)

    @cached_property
    def steps(self) -> list[Step]:
        """The steps of the participant who gets `example`, each with its estimate of time."""
        return [step for steps in self.visits for step in steps]

    @cached_property
    def visits(self) -> list[list[Step]]:
        """The same steps, visit by visit."""
        return [self._example_visit(number + 1) for number in range(self.design.visit_count)]

    def _example_visit(self, visit: int) -> list[Step]:
        first = (visit - 1) * self.session_count + 1
        slots = tuple(
            Slot.of(number, block, rated, condition, visit).told(self.study, condition)
            for number, (condition, block, rated, _) in enumerate(self.example, first)
        )
        steps = self.steps_of(slots, visit)
        if not self.plays_in_browser:  # A window of its own opens anew for each game.
            return steps
        hold = chained_hold(self.longest_delay_ms(0), self.study.settings.network.backend)
        return list(with_chained_games(steps, self.study, hold.gap_s))

    @cached_property
    def seconds(self) -> float:
        """About the longest that the steps of a visit take."""
        return max(sum(step.seconds for step in steps) for steps in self.visits)

    def next_step(self, history: History) -> Step:
        """Of someone who is active."""
        due = self._due(history)
        return next((step for step in due if step.comes_first), due[0]) if due else DONE

    def _due(self, history: History) -> list[Step]:
        steps = self.steps_of(history.slots, history.visit)
        due = [step for step in steps if step.is_due(history)]
        is_alone = PARTY_LOST in history.passed
        return [step for step in due if step.outlasts_party(history)] if is_alone else due

    def fraction_done(self, history: History) -> float:
        """Consent counts as the first step, so that the bar has moved on the page after it.

        A staircase counts as its longest, because a better guess would give the answers away.
        """
        own = self.steps_of(history.slots, history.visit)
        is_known = history.slots and not self.order.adaptive
        count = len(own if is_known else self.visits[history.visit - 1])
        done = sum(step.is_done(history) for step in own)
        if PARTY_LOST in history.passed:
            done = count - len(self._due(history))
        return (1 + done) / (2 + count)

    @cached_property
    def design_identity(self) -> str:
        """Orders are balanced among all who share this. A new title or text leaves it as it is.

        It is worked out whenever it is needed and never stored, so no upgrade can make it stale.
        """
        design, usual = self.design, DesignTable()
        played = [self.treatment(condition).identity() for condition in self._written]
        arranged = [
            (key, value)
            for key in _ARRANGING_KEYS
            if (value := getattr(design, key)) != getattr(usual, key)
        ]
        return fingerprint((design.order, design.repetitions, played, *arranged))

    @cached_property
    def party_identity(self) -> str:
        """Those who share this would play the same games, so they can be in one party."""
        return fingerprint((self.design_identity, [each.identity() for each in self.practices]))

    @property
    def pooled_keys(self) -> dict[str, object]:
        """The keys of [design] that change what a session or an outcome means."""
        keys = _POOLED_KEYS + ("visits",) * (self.design.visit_count > 1)
        return {key: to_builtins(getattr(self.design, key)) for key in keys}

    @cached_property
    def pool(self) -> str:
        """Participants whose plans share this are analysed together. Their order plays no part."""
        treatments = sorted({each.identity() for each in self.treatments})
        return fingerprint((treatments, self.pooled_keys))

    # To keep participants blind, every game waits for, loads and asks for what any of them needs.

    def longest_delay_ms(self, own_rtt_ms: float) -> float:
        delays = (self.delay(treatment, own_rtt_ms) for treatment in self.treatments)
        return max(delay.steady_ms + delay.swing_ms for delay in delays)

    @cached_property
    def longest_local_pause_ms(self) -> float:
        return max(each.client.local().late_end_ms for each in self.treatments)

    @property
    def delays_sound(self) -> bool:
        return any(each.client.audio_lag_ms for each in self.treatments)

    def local(self, treatment: Treatment, seed: int) -> LocalImpairments | None:
        """None if no condition has any."""
        used = {each.client.local() for each in self.treatments}
        if used == {LocalImpairments()}:
            return None
        own_cursor = any(each.cursor == "delayed" for each in used)
        return treatment.client.local(
            seed % 2**32, own_cursor=own_cursor, routes_sound=self.delays_sound
        )

    @cached_property
    def shows_ping(self) -> bool:
        return any(each.told.shown_ping_ms for each in self.treatments)

    @cached_property
    def streaming_modes(self) -> list[str]:
        practice = [each for each in self.practices if each.game.session_seconds]
        return sorted({each.client.streaming for each in practice + self.treatments})

    @cached_property
    def lettering(self) -> Lettering:
        return self.study.translation.lettering(each.source for each in self.study.games.values())

    @cached_property
    def plays_in_browser(self) -> bool:
        return all(each.in_browser for each in self.study.kinds)

    @cached_property
    def page(self) -> str:
        """The template that the games are played on. Kinds that can share a study share one."""
        return self.study.kinds[0].page

    @cached_property
    def chains(self) -> bool:
        return all(each.chains for each in self.study.kinds)

    @cached_property
    def needs_server(self) -> bool:
        """Whether any game is played over a network."""
        return any(each.networked for each in self.study.kinds)

    @property
    def needs_webcodecs(self) -> bool:
        return self.plays_in_browser and "video" in self.streaming_modes

    @cached_property
    def _outside_sessions(self) -> list[Step]:
        with speaking(self.study.language):
            return [step for kind in _KINDS for step in kind.of(self.study)]

    def _steps_around(self, here: Surroundings) -> tuple[Step, ...]:
        return tuple(step for kind in _KINDS for step in kind.around(self.study, here))

    def _steps_of(self, slots: tuple[Slot, ...], visit: int = 1) -> list[Step]:
        """The steps of a visit, for someone who has been given these sessions in it."""
        outside = [step for e in self._outside_sessions for step in e.in_visit(self.study, visit)]
        opening, closing = (
            [step for step in outside if step.phase is phase]
            for phase in (Phase.OPENING, Phase.CLOSING)
        )
        with speaking(self.study.language):
            lessons = self.lessons if teaches_between_sessions(self.study) else []
            places = _surroundings(slots, self.order.adaptive, lessons)
            return [*opening, *(step for here in places for step in self._around(here)), *closing]


@lru_cache(maxsize=256)
def plan_of_document(document: str) -> Plan:
    """The plan of a study in JSON. All who ask share it, and all that it has worked out."""
    return Plan(json.decode(document, type=Study))


def shared_plan(study: Study) -> Plan:
    return plan_of_document(json.encode(study).decode())


def _surroundings(
    slots: Sequence[Slot], adaptive: bool, lessons: Sequence[Lesson]
) -> Iterator[Surroundings]:
    """`lessons` are those that come between sessions."""
    blocks, met = [0, *(slot.block for slot in slots), 0], set()
    for index, slot in enumerate(slots):
        lesson = lesson_number(lessons, slot.game, slot.mode) if lessons else None
        yield Surroundings(
            slot,
            number=index + 1,
            sessions=None if adaptive else len(slots),
            blocks=slots[-1].block,
            opens_block=slot.block != blocks[index],
            closes_block=slot.block != blocks[index + 2],
            opens_lesson=None if lesson in met else lesson,
        )
        met.add(lesson)


def _practice(setting: Treatment, lesson: Lesson) -> Treatment:
    task = lesson.game.task
    lags = (name for name, each in task.option_facts.items() if not each.in_practice)
    usual = {name: getattr(task.options, name) for name in lags if name in setting.game.options}
    return with_levels(setting, usual | lesson.levels).changing(
        "game", session_seconds=lesson.game.practice_seconds, practice=True
    )


def _setting(study: Study, chosen: ChosenGame) -> Treatment:
    """The treatment that a game's every condition starts from, and that its practice gets.

    A factor with only one level is a setting, so it is part of this, unless it is a kind of latency.
    """
    treatment = study.kind(chosen).treatment(chosen, study.settings)
    seats = chosen.seats
    treatment = treatment.changing("company", players=seats, bots=seats - chosen.web.players)
    in_practice = {name for name, factor in FACTORS.items() if factor.in_practice}
    design = study.settings.design
    in_practice -= {name for name in in_practice if len(design.levels_in_any_seat(name)) > 1}
    fixed = {
        name: levels[0]
        for name, levels in design.factors.items()
        if len(levels) == 1 and name in (*in_practice, *treatment.game.options)
    }
    return with_levels(treatment, fixed)
