"""The games, how their latency was added, and what was measured of it."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from statistics import median
from typing import Any

from drizzle.browser_games import NOT_PLAYED, BrowserAbout
from drizzle.compensation import Compensation
from drizzle.network import NETWORK_IMPAIRMENTS
from study_app.analysis.report.document import Report, see
from study_app.analysis.report.methods.local import impairment_sentences, local_sentences
from study_app.analysis.report.text import NumberCell, either, fixed, gap, listed, number_cell
from study_app.analysis.study.data import Row, StudyData
from study_app.design.compiling.impairments import uses
from study_app.design.compiling.task_options import acting_options
from study_app.design.kinds import kind_of
from study_app.design.kinds.kind import GameKind
from study_app.design.labels import game_title
from study_app.design.statuses import Kind
from study_app.design.wording.numerals import in_full
from study_app.storage.models import VIRTUAL_BACKEND

_GAMES = {
    "saucer-shoot": "a side-scrolling game in which a ship shoots at saucers",
    "target-selection": "in which moving targets are selected with the mouse",
    "pointing": "a task in which one target after another is clicked, and the score is hits a minute",
    "first-person-aim": "a task in which targets are aimed at in the first person",
}
_BACKENDS = {
    "relay": "a relay that held back each message",
    "netem": "Linux's netem, which held back each packet",
    "divert": "a packet filter that held back each packet",
    VIRTUAL_BACKEND: "a simulation in virtual time",
}
_MOST_LISTED = 12
_SPREAD = ("Sessions", "Median", "Lowest", "Highest", "Highest 95th percentile")


def _techniques(used: Collection[Compensation]) -> Iterator[str]:
    """What a reader cannot tell from the name of a factor."""
    if any(each.time_warp for each in used):
        yield (
            "With time warp, the server rolled the game back to apply each input at the frame "
            "that the player had seen."
        )
    if any(each.attribute_scaling for each in used):
        yield (
            "Attribute scaling divided the targets' speed by 1 + s r / 800, where s is its strength "
            "and r the measured round trip in ms, up to 800."
        )
    if any(each.latency_exposure for each in used):
        yield "Latency exposure showed them their measured round trip during play."
    if any(each.latency_concealment for each in used):
        yield (
            "With latency concealment, the client answered each press at once by lighting a border "
            "round the picture and, if sound was on, with a click."
        )


def _of_task(task: type[BrowserAbout], played: list[Row], idle: Collection[str]) -> Iterator[str]:
    """Its rules, and the options that were on, or that were on by default and turned off."""
    yield from dict.fromkeys(sentence for options in played for sentence in task(**options).rules)
    for name, facts in task.option_facts.items():
        if name not in idle and any(
            each.get(name) or getattr(task.options, name) for each in played
        ):
            yield facts.method


def _games(data: StudyData) -> Iterator[str]:
    if kind_of(data.treatment).usual_name:
        yield f"Participants played {gap('the name and version of the game, and what the player did in it')}."
        return
    factors, labels = data.plans[0].design.factors, data.labels
    for game in data.study.games.values():
        task, plan = game.task, data.plans[0]
        about = _GAMES.get(game.name) or task.summary or gap("what the player did in this game")
        yield f"Participants played {game_title(game)}, {about}."
        idle = game.options.keys() - acting_options(plan, game.name) if task.option_facts else ()
        options = [
            f"{labels(k).noun} {f'“{v}”' if isinstance(v, str) else labels(k).amount(v)}"
            for k, v in game.options.items()
            if k not in factors and k not in idle
        ]
        yield f"Its settings were {listed(options)}." * bool(options)
        if task.option_facts:
            played = [each.game.options for _, each in plan.played(game.name)]
            yield from _of_task(task, played, idle)


def _how_simulated(data: StudyData, kind: GameKind, have_played: bool) -> Iterator[str]:
    """Bots have no browser. Those of `rehearse` pass over every web game."""
    games = {
        game_title(game): have_played and kind.is_played_by_bots(game.name)
        for plan in data.plans
        for game in plan.study.games.values()
        if plan.study.kind(game) is kind
    }
    if played := [title for title, is_played in games.items() if is_played]:
        yield f"Bots played {listed(played)} in virtual time, on the code that a browser runs."
    if passed := [title for title, is_played in games.items() if not is_played]:
        yield f"Bots did not play {listed(passed)}, so there are no scores."
        yield "Any ratings are of the conditions."


def _set_elsewhere(data: StudyData) -> Iterator[str]:
    kind = kind_of(data.treatment)
    yield kind.how_run
    yield kind.how_measured
    if data.kind is Kind.SIMULATED:
        yield "Bots did not play it, so nothing was set and there are no scores."
        yield "Any ratings are of the conditions."
        return
    yield from kind.how_set(
        data.treatment, lambda names: listed(data.labels(e).noun for e in names)
    )
    if kind.to_set_by_hand(data.treatment) is None:
        yield gap("whether the dashboard hid the conditions from the experimenter")
    yield gap("the equipment that made the conditions, and how its latency was checked")


def _network(data: StudyData) -> Iterator[str]:
    treatments = [each for plan in data.plans for each in plan.treatments]
    kinds = sorted({kind_of(each) for each in treatments}, key=lambda kind: kind.rank)
    games, modes = "the other games" if kinds[1:] else "the game", data.plans[0].streaming_modes
    have_played = any(row["end_reason"] != NOT_PLAYED for row in data.played)
    for kind in kinds:
        if kind.in_frame and data.kind is Kind.SIMULATED:
            yield from _how_simulated(data, kind, have_played)
        else:
            yield kind.how_run.format(games=games, modes=either(modes))
    backends = [
        _BACKENDS[name]
        for name in _BACKENDS
        if any(
            name in (row["backend"] or "") for row in data.played if row["rtt_p50_ms"] is not None
        )
    ]
    used = uses(data.plans[0])
    if backends and not any(each.adds_latency and used[each] for each in NETWORK_IMPAIRMENTS):
        yield "No network latency was added."
    elif backends:
        is_even = all(each.network.upstream_share == 0.5 for each in treatments)
        yield (
            f"Latency was added as round-trip time{', half in each direction,' * is_even} by "
            f"{either(backends)}."
        )
    yield from (kind.how_measured for kind in kinds if have_played or not kind.in_frame)
    yield from impairment_sentences(data, NETWORK_IMPAIRMENTS)
    techniques = list(_techniques({each.compensation for each in treatments}))
    tasks = [each.task.title for each in data.study.games.values() if each.task.option_facts]
    if techniques and tasks:
        yield f"The following techniques were not those of {listed(tasks)}, but of the Drizzle engine."
    yield from techniques
    if checks := [each for plan in data.plans if (each := plan.study.settings.check)]:
        who = "Participants" if len(checks) == len(data.plans) else "Some participants"
        is_added = data.treatment.network.latency_is == "added"
        own = (
            f" and a round trip of their own of at most {either(in_full(c.max_rtt_ms) for c in checks)} ms, "
            "which was measured before each game and "
            f"{'came on top of' if is_added else 'counted towards'} the condition"
        )
        rates = either(in_full(each.min_frame_rate_fps) for each in checks)
        yield f"{who} needed {rates} frames a second{own * any(kind.networked for kind in kinds)}."
        if listening := sum(bool(each.sound) for each in checks):
            who = "They" if listening == len(checks) else "Some of them"
            yield f"{who} also had to count two groups of beeps, to show that their sound was on."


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
) -> str:
    groups = groups if len(groups) <= _MOST_LISTED else [groups[0], groups[-1]]
    asked = listed(in_full(level) for level, _ in groups)
    got = ", ".join(fixed(median(row[column] for row in rows), 1) for _, rows in groups)
    got = " and ".join(got.rsplit(", ", 1))
    return (
        f"For a requested {asked} ms, the measured median {what} was {got} ms{see(table)}. No session's "
        f"median was more than {fixed(max(errors), 1)} ms from what was planned."
    )


def _add_round_trips(report: Report, data: StudyData) -> str:
    if not (measured := [row for row in data.played if row["rtt_p50_ms"] is not None]):
        return ""
    how = "included" if data.treatment.network.latency_is == "total" else "on top"
    own = [f"Participants' own, {how}"] * any(row["own_rtt_ms"] is not None for row in measured)
    planned = ["Planned median"] * any(row.get("planned_rtt_p50_ms") for row in measured)
    groups = _by(measured, lambda row: row["asked latency"])
    table = report.table(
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


def _add_input_lags(report: Report, data: StudyData) -> str:
    measured = [row for row in data.played if row["input_lag_p50_ms"] is not None]
    treatments = data.plans[0].treatments
    if not measured or not any(t.client.input_lag_ms or kind_of(t).in_frame for t in treatments):
        return ""
    groups = _by(measured, lambda row: row["asked input lag"])
    table = report.table(
        "check-input-lag",
        "Requested and measured input lag (ms), over the sessions' own medians.",
        ["Requested", *_SPREAD],
        ([requested, *_spread(rows, "input_lag")] for requested, rows in groups),
    )
    errors = [
        abs(row["input_lag_p50_ms"] - requested) for requested, rows in groups for row in rows
    ]
    return _measured("input lag", groups, "input_lag_p50_ms", errors, table)


def add_apparatus(report: Report, data: StudyData) -> None:
    report.heading("Apparatus", 2)
    report.say(*_games(data), *(_set_elsewhere if data.study.is_only_timed else _network)(data))
    paragraph = report.say()
    paragraph.add(
        _add_round_trips(report, data), _add_input_lags(report, data), *local_sentences(data)
    )
    own_lag = ", and their own lag" * (data.base_lag_ms is None)
    paragraph.add(gap(f"the computers, screens and input devices{own_lag}"))
