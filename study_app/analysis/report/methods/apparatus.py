"""The games, how their latency was added, and what was measured of it."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from itertools import chain
from statistics import median
from typing import Any

from drizzle.browser_games import BrowserAbout
from drizzle.impairment import Impairment
from drizzle.local import LOCAL_IMPAIRMENTS
from drizzle.network import NETWORK_IMPAIRMENTS
from study_app.analysis.report.document import Report, see
from study_app.analysis.report.methods.local import local_sentences
from study_app.analysis.report.methods.running import how_run
from study_app.analysis.report.methods.topic import Detail, Topic, detail_unless
from study_app.analysis.report.text import NumberCell, fixed, gap, number_cell
from study_app.analysis.study.data import Row, StudyData
from study_app.design.compiling.task_options import acting_options
from study_app.design.kinds import kind_of
from study_app.design.labels import game_title
from study_app.design.wording.numerals import in_full
from study_app.design.wording.prose import count, listed

_GAMES = {
    "saucer-shoot": "a side-scrolling game in which a ship shoots at saucers",
    "target-selection": "in which moving targets are selected with the mouse",
    "pointing": "a task in which one target after another is clicked, and the score is hits a minute",
    "first-person-aim": "a task in which targets are aimed at in the first person",
}
_MOST_LISTED = 12
_SPREAD = ("Sessions", "Median", "Lowest", "Highest", "Highest 95th percentile")


def _of_task(
    task: type[BrowserAbout], played: list[Row], idle: Collection[str], varied: Collection[str]
) -> Iterator[str]:
    """Its rules, and the options that were on, or that were on by default and turned off.

    The report explains only the options that the study varied.
    """
    rules = [list(task(**options).rules) for options in played]
    aims = {each[-1] for each in rules if each}
    for sentence in dict.fromkeys(chain.from_iterable(rules)):
        yield detail_unless(sentence in aims, sentence)
    for name, facts in task.option_facts.items():
        if name not in idle and any(
            each.get(name) or getattr(task.options, name) for each in played
        ):
            yield detail_unless(name in varied, facts.method)


def _games(data: StudyData) -> Iterator[str]:
    if kind_of(data.treatment).usual_name:
        yield f"Participants played {gap('the name and version of the game, and what the player did in it')}."
        return
    factors, labels = data.plans[0].design.factors, data.labels
    games = data.study.games.values()
    for index, game in enumerate(games):
        task, plan = game.task, data.plans[0]
        about = _GAMES.get(game.name) or task.summary or gap("what the player did in this game")
        which = "Another was" if index else "One of the games was"
        yield f"{which if len(games) > 1 else 'Participants played'} {game_title(game)}, {about}."
        idle = game.options.keys() - acting_options(plan, game.name) if task.option_facts else ()
        options = [
            f"{labels(k).noun} {f'“{v}”' if isinstance(v, str) else labels(k).amount(v)}"
            for k, v in game.options.items()
            if k not in factors and k not in idle
        ]
        yield Detail(f"The settings of {game_title(game)} were {listed(options)}." * bool(options))
        if task.option_facts:
            played = [each.game.options for _, each in plan.played(game.name)]
            varied = [name for name, levels in plan.levels.items() if levels[1:]]
            yield from _of_task(task, played, idle, varied)


def _by(rows: list[Row], key: Callable[[Row], Any]) -> list[tuple[Any, list[Row]]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return sorted(groups.items(), key=lambda each: each[0])


def _spread(rows: list[Row], measure: str) -> list[int | NumberCell | None]:
    """The columns `_SPREAD` of a measure that each session has a median and a p95 of."""
    medians = [row[f"{measure}_p50_ms"] for row in rows]
    worst = max(row[f"{measure}_p95_ms"] or 0 for row in rows)
    return [
        len(rows),
        *(number_cell(x, 1) for x in (median(medians), min(medians), max(medians), worst)),
    ]


def _measured(
    what: str, groups: list[tuple[Any, list[Row]]], column: str, errors: list[float], table: str
) -> list[str]:
    groups = groups if len(groups) <= _MOST_LISTED else [groups[0], groups[-1]]
    asked = listed(in_full(level) for level, _ in groups)
    got = ", ".join(fixed(median(row[column] for row in rows), 1) for _, rows in groups)
    got = " and ".join(got.rsplit(", ", 1))
    most = max(math.ceil(round(10 * max(errors), 6)), 1) / 10  # rounded up, so that it is true
    return [
        detail_unless(
            any(level for level, _ in groups),
            f"Each session's measured median {what} was within {fixed(most, 1)} ms of what was "
            f"planned{see(table)}.",
        ),
        Detail(f"For a requested {asked} ms, the measured median {what} was {got} ms{see(table)}."),
    ]


def _add_round_trips(topic: Topic, data: StudyData) -> list[str]:
    if not (measured := [row for row in data.played if row["rtt_p50_ms"] is not None]):
        return []
    how = "included" if data.treatment.network.latency_is == "total" else "on top"
    own = [f"Participants' own, {how}"] * any(row["own_rtt_ms"] is not None for row in measured)
    planned = ["Planned median"] * any(row.get("planned_rtt_p50_ms") for row in measured)
    groups = _by(measured, lambda row: row["asked latency"])
    table = topic.table(
        "check-latency",
        "Requested and measured round trips (ms), over the sessions' own medians.",
        ["Requested", *own, *planned, *_SPREAD],
        (
            [
                requested,
                *[number_cell(median(row["own_rtt_ms"] or 0 for row in rows), 1)] * len(own),
                *[number_cell(median(row["expected_rtt_ms"] for row in rows), 1)] * len(planned),
                *_spread(rows, "rtt"),
            ]
            for requested, rows in groups
        ),
    )
    errors = [abs(row["rtt_p50_ms"] - row["expected_rtt_ms"]) for row in measured]
    return _measured("round trip", groups, "rtt_p50_ms", errors, table)


def _add_input_lags(topic: Topic, data: StudyData) -> list[str]:
    measured = [row for row in data.played if row["input_lag_p50_ms"] is not None]
    treatments = data.plans[0].treatments
    if not measured or not any(t.client.input_lag_ms or kind_of(t).in_frame for t in treatments):
        return []
    groups = _by(measured, lambda row: row["asked input lag"])
    table = topic.table(
        "check-input-lag",
        "Requested and measured input lag (ms), over the sessions' own medians.",
        ["Requested", *_SPREAD],
        ([requested, *_spread(rows, "input_lag")] for requested, rows in groups),
    )
    errors = [
        abs(row["input_lag_p50_ms"] - requested) for requested, rows in groups for row in rows
    ]
    return _measured("input lag", groups, "input_lag_p50_ms", errors, table)


def _missed(data: StudyData) -> Iterator[str]:
    declared: tuple[Impairment[Any], ...] = (*NETWORK_IMPAIRMENTS, *LOCAL_IMPAIRMENTS)
    flags = {name for each in declared for name in each.flags if name.endswith("_off")}
    if missed := sum(not flags.isdisjoint((row["flags"] or "").split(";")) for row in data.played):
        yield (
            f"In {missed:,} of the {count(len(data.played), 'session')}, a delay or another "
            "impairment was flagged as off its level."
        )


def add_apparatus(report: Report, data: StudyData) -> None:
    topic = Topic(report, "Apparatus")
    own_lag = ", and their own lag" * (data.base_lag_ms is None)
    topic.say(
        *_games(data),
        *how_run(data).apparatus(),
        *_add_round_trips(topic, data),
        *_add_input_lags(topic, data),
        *_missed(data),
        *local_sentences(data),
        gap(f"the computers, screens and input devices{own_lag}"),
    )
