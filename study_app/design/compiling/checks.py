"""The problems that show only in the whole plan, because they lie between its tables."""

from collections.abc import Iterator, Sequence

from study_app.design.compiling.chosen_games import ReadGame
from study_app.design.compiling.impairments import idle_impairments, impairment_problems
from study_app.design.compiling.notices import ping_problems
from study_app.design.compiling.players import player_problems
from study_app.design.compiling.task_options import idle_options
from study_app.design.compiling.visits import visit_problems
from study_app.design.factors import FACTORS
from study_app.design.plan import Plan
from study_app.design.questions.sets import STANDARD_NAMES
from study_app.design.reading.problems import Problem
from study_app.design.settings import GameTable
from study_app.design.study import Study
from study_app.design.wording.numerals import in_full

MAX_SEQUENCES = 10_000


def plan_problems(
    plan: Plan, chosen: Sequence[ReadGame], running: Study | None
) -> Iterator[Problem]:
    for check in (_of_names, _of_warp, _of_screening, _of_groups, player_problems, ping_problems):
        yield from check(plan)
    yield from visit_problems(plan)
    yield from impairment_problems(plan, {each.table.name: each.game for each in chosen})
    # To take an idle factor out of a design that people have met would split them from the rest.
    if not (running and running.settings.design.factors == plan.design.factors):
        yield from idle_impairments(plan)
        yield from _of_idle_range(plan)
    yield from idle_options(plan)


def game_problems(plan: Plan, chosen: Sequence[ReadGame]) -> Iterator[Problem]:
    """What the games could not do, so that no key and no factor is silently idle."""
    settings, first = plan.study.settings, chosen[0].kind
    for key in first.idle_keys:
        is_set = getattr(settings.game, key) != getattr(GameTable(), key)
        if is_set and all(key in each.idle_keys for each in chosen):
            yield Problem(
                f"game.{key}", f"game.{key} cannot apply to {first.name}. Take that line out."
            )
    for read in chosen:
        kind, played = read.kind, plan.played(read.table.name)
        for name, factor in FACTORS.items():
            levels = {getattr(getattr(each, factor.part), name) for _, each in played}
            if levels - {factor.default} and not kind.is_honoured(name):
                yield Problem(plan.design.key_of(name), kind.refusal(name, read.table.name))
        yield from kind.problems(read.game, settings, played)


def _of_names(plan: Plan) -> Iterator[Problem]:
    """Exports rename a factor that has a standard question's name, or one that begins with `q_`."""
    for name in sorted(plan.study.answer_names.intersection(plan.design.factors)):
        if name not in STANDARD_NAMES and not name.startswith("q_"):
            yield Problem(
                plan.design.key_of(name), f"a factor and an answer would share the column {name}."
            )


def _of_warp(plan: Plan) -> Iterator[Problem]:
    chosen, key_of = [each.compensation for each in plan.treatments], plan.design.key_of
    if any(each.modifies_warp for each in chosen) and not any(each.time_warp for each in chosen):
        yield Problem(
            key_of("time_warp"),
            "warp_limit_ms and warp_adaptive change time warp, which is never on. "
            "Add time_warp = [true] to design.factors.",
            needs=[key_of("warp_limit_ms"), key_of("warp_adaptive")],
        )
    if any(each.warp_min_ms > each.warp_max_ms for each in chosen):
        yield Problem(key_of("warp_min_ms"), "warp_min_ms is above warp_max_ms.")


def _of_idle_range(plan: Plan) -> Iterator[Problem]:
    chosen, key_of = [each.compensation for each in plan.treatments], plan.design.key_of
    if any(each.sets_warp_range for each in chosen) and not any(e.warp_adaptive for e in chosen):
        yield Problem(
            key_of("warp_adaptive"),
            "warp_min_ms and warp_max_ms change adaptive warp, which is never on. "
            "Add warp_adaptive = [true] to design.factors.",
            needs=[key_of("warp_min_ms"), key_of("warp_max_ms")],
        )


def _of_screening(plan: Plan) -> Iterator[Problem]:
    settings = plan.study.settings
    check, is_total = settings.check, settings.network.latency == "total"
    lowest = min(treatment.network.latency_ms for treatment in plan.treatments)
    if check and plan.study.opens_window:
        yield Problem(
            "check", "[check] tests the browser, and this study's game opens its own window."
        )
    elif is_total and not check:
        yield Problem(
            "network.latency",
            'network.latency = "total" needs a [check] table, which measures each '
            "participant's own round trip.",
            needs=["check", "recruitment"],
        )
    elif is_total and check and lowest < check.max_rtt_ms:
        yield Problem(
            "check.max_rtt_ms",
            f"a total latency of {in_full(lowest)} ms is out of reach for a participant whose own "
            f"is {in_full(check.max_rtt_ms)} ms. Raise that level of latency_ms, or lower check.max_rtt_ms.",
            needs=["network.latency"],
        )


def _of_groups(plan: Plan) -> Iterator[Problem]:
    design = plan.design
    if (count := max(group.sequences for group in plan.groups)) > MAX_SEQUENCES:
        yield Problem(
            "design.order",
            f"this design would need {count * plan.study.players:,} people for balance. "
            f"{'Make the blocks the same size' if design.block_by else 'List fewer sessions'}, "
            'or use design.order = "shuffle".',
        )
    if design.participants and design.participants < len(plan.groups) * plan.study.players:
        yield Problem(
            "design.participants",
            f"design.participants is {design.participants}, which is too few for "
            f"{len(plan.groups)} groups. It counts all groups together.",
        )
