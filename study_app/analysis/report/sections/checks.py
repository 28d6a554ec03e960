"""Whether the study went as designed."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import median

import numpy as np
from scipy import special

from drizzle.browser_games import NOT_PLAYED
from study_app.analysis.dataset import Dataset
from study_app.analysis.inference.everything import Analysis
from study_app.analysis.inference.layout import are_at
from study_app.analysis.inference.outcomes import Analysed, main_test
from study_app.analysis.report import text
from study_app.analysis.report.document import Report, see
from study_app.analysis.report.figures import lines
from study_app.analysis.report.sections import effects
from study_app.analysis.report.sections.doubts import Doubt, Doubts
from study_app.analysis.report.text import number_cell, p_cell, symbol
from study_app.analysis.report.unclear import amount_apart
from study_app.analysis.report.wording import Words, level_cells, titles
from study_app.analysis.statistics import ALPHA, Floats
from study_app.analysis.statistics.paired import paired
from study_app.analysis.study.data import Row, StudyData
from study_app.design.orders.listed import Listed
from study_app.design.steps.flags import ALL_MEANINGS
from study_app.design.wording.prose import capital, count, either, listed

_MOST_POSITIONS, _MOST_PANELS, _MOST_BOUNDS = 16, 9, 3


def add_checks(report: Report, data: StudyData, analysis: Analysis, doubts: Doubts) -> None:
    """What they find against an outcome's tests is also noted in `doubts`."""
    report.heading("Checks")
    if not data.staircases:
        _balance(report, data, analysis.dataset)
        _order_effects(report, data, analysis, doubts)
    _flags(report, data, analysis, doubts)
    if not data.study.is_only_timed:  # There the timer is all that we know of a game's length.
        _exposure(report, data, analysis.dataset)
    if not data.staircases:
        _corrections(report, data)


def _per_session(analysis: Analysis) -> list[Analysed]:
    return [each for each in analysis.tested if each.cells and not each.outcome.is_asked_once]


def _values(dataset: Dataset, found: Analysed) -> Floats:
    """Without those of other games."""
    outcome = found.outcome
    is_its = are_at(dataset.conditions, outcome.at)
    return np.where(is_its[outcome.rows.condition], outcome.values, np.nan)


def _balance(report: Report, data: StudyData, dataset: Dataset) -> None:
    rows = dataset.rows
    assert rows.position is not None
    if (last := int(rows.position.max())) < 2 or len(dataset.conditions) < 2:
        return
    counts = np.zeros((len(dataset.conditions), last), int)
    np.add.at(counts, (rows.condition, rows.position - 1), 1)
    steps = np.diff(rows.position, prepend=last)
    runs, is_next = np.cumsum(steps <= 0), steps[1:] == 1  # a run for each visit of each person
    follows = Counter(zip(rows.condition[:-1][is_next], rows.condition[1:][is_next], strict=True))
    together = {
        pair
        for run in set(runs)
        for pair in itertools.permutations(set(rows.condition[runs == run]), 2)
    }
    pairs = [follows[pair] for pair in together] or [0]
    paragraph, is_short = report.say(), last <= _MOST_POSITIONS
    table = report.table(
        "check-balance",
        "How often each condition came in each position.",
        [
            *titles(dataset.factors),
            *(map(str, range(1, last + 1)) if is_short else ("Least", "Most", "Mean position")),
        ],
        (
            [
                *level_cells(levels, dataset.factors),
                *(
                    own.tolist()
                    if is_short
                    else (
                        int(own.min()),
                        int(own.max()),
                        float(own @ np.arange(1, last + 1) / max(own.sum(), 1)),
                    )
                ),
            ]
            for levels, own in zip(dataset.conditions, counts, strict=True)
        ),
    )

    def times(low: int, high: int) -> str:
        exactly = {1: "once", 2: "twice"}.get(low, f"{low} times")
        return exactly if low == high else f"{low} to {high} times"

    paragraph.add(
        f"{'Counting every player, each' if dataset.party_of else 'Each'} condition came in each "
        f"position {times(counts.min(), counts.max())}, and straight after "
        f"each other one {times(min(pairs), max(pairs))}{see(table)}."
    )


def _order_effects(report: Report, data: StudyData, analysis: Analysis, doubts: Doubts) -> None:
    if all(plan.order.name == Listed.name for plan in data.plans):
        report.say(
            "Everyone had the same order, so order effects cannot be estimated. Learning and "
            "tiredness are part of every difference between conditions in this report."
        )
        if len(analysis.dataset.conditions) > 1:
            doubts.note(Doubt.ONE_ORDER, _per_session(analysis))
        return
    # Stored data may have one seed for each position.
    games = {(row.get("party") or row["participant"], row["position"]) for row in data.played}
    if len({(row["position"], row["seed"]) for row in data.played}) < 0.95 * len(games):
        report.say(
            "Participants shared the seed of their game at each position, so order effects cannot be "
            "told from how hard those games were."
        )
        return
    rows, curves, bounds = [], {}, []
    moved: list[tuple[Analysed, Doubt]] = []
    for found in _per_session(analysis):
        if found.outcome.tie and found.outcome.tie.total is not None:
            continue  # What one player gains with time, the others lose.
        words, table, values = Words(found), found.outcome.rows, _values(analysis.dataset, found)
        assert table.position is not None
        given = ~np.isnan(values)
        who, condition, position = (
            table.subject[given],
            table.condition[given],
            table.position[given],
        )
        means = np.bincount(condition, values[given]) / np.maximum(np.bincount(condition), 1)
        rest = words.scale * (values[given] - means[condition])
        people = [who == each for each in np.unique(who) if np.ptp(position[who == each])]
        if len(people) > 1:
            test = paired(np.array([np.polyfit(position[own], rest[own], 1)[0] for own in people]))
            half, places = test.ci95_half, words.decimals + 1
            ends = None if half is None else (test.difference - half, test.difference + half)
            change = text.estimate_cells(test.difference, ends, places)
            rows.append([words.heading, test.n, *change, p_cell(test.p_paired_t)])
            curves[words.heading] = {
                int(each): float(rest[position == each].mean()) for each in np.unique(position)
            }
            if test.p_paired_t is not None and test.p_paired_t < ALPHA:
                moved.append((found, Doubt.ROSE if test.difference > 0 else Doubt.FELL))
            elif ends:
                most = max(map(abs, ends)) / words.scale
                bounds.append(f"{amount_apart(found, most, 1)} in {words.noun}")
    if rows:
        table_reference = report.table(
            "check-order",
            f"Order effects: the mean of the {analysis.dataset.unit.many}' slopes over position, without the "
            "conditions' means.",
            ["Outcome", symbol("n"), "Change per session", "95% CI", symbol("p")],
            rows,
        )
        figure = lines.by_position(dict(list(curves.items())[:_MOST_PANELS]))
        which = f"first {_MOST_PANELS} " * (len(curves) > _MOST_PANELS)
        caption = f"The {which}outcomes by position in the order, less their conditions' means."
        shown = report.figure("check-order", caption, figure)
        when = "from early sessions to late ones" + " within a visit" * bool(
            data.plans[0].design.visits
        )
        for found, doubt in moved:
            doubts.note(doubt, [found], table_reference)
        nouns = [Words(found).noun for found, _ in moved]
        report.say(*_order_sentences(nouns, bounds, when + see(table_reference, shown)))


def _order_sentences(moved: list[str], bounds: list[str], when: str) -> Iterator[str]:
    """`bounds` has the largest change a session that each unclear outcome's interval allows."""
    if moved:
        yield capital(f"{listed(moved)} changed significantly {when}.")
    elif not bounds:
        yield f"The data vary too little to test for a change {when}."
    if bounds:
        asked = "such a change in the rest" if moved else f"whether the outcomes changed {when}"
        yield (
            f"The data leave open {asked}: the 95% intervals rule out a change per session of more than "
            f"{either(bounds[:_MOST_BOUNDS])}."
        )
        yield "The table has the other intervals." * bool(bounds[_MOST_BOUNDS:])


def _flags(report: Report, data: StudyData, analysis: Analysis, doubts: Doubts) -> None:
    flagged, dataset = [row for row in data.sessions if row["flags"]], analysis.dataset
    analysed = "analysed session" if data.standing.table.exclude.flags else "session"
    if not flagged:
        report.say(f"No {analysed} was flagged as doubtful.")
        return
    counts = Counter(flag for row in flagged for flag in row["flags"].split(";"))
    paragraph = report.say()
    table = report.table(
        "check-flags",
        "Why sessions were flagged.",
        ["Flag", "Sessions", "Meaning"],
        (
            [flag.replace("_", " "), n, ALL_MEANINGS.get(flag, "")]
            for flag, n in counts.most_common()
        ),
    )
    paragraph.add(
        f"Of the {count(len(data.sessions), analysed)}, {len(flagged)} "
        f"{'were' if flagged[1:] else 'was'} flagged "
        f"as doubtful{see(table)}. The results include {'these ' * bool(data.flagged_out)}flagged sessions.",
        "Short games are commoner in hard conditions, so leaving them out flatters those."
        * ("short" in counts),
    )
    columns, header = [], []
    for found in _per_session(analysis):
        outcome, words, values = found.outcome, Words(found), _values(dataset, found)
        assert outcome.rows.flagged is not None
        header += [words.heading, "Without"]
        for part in (values, kept := np.where(outcome.rows.flagged, np.nan, values)):
            cells = (
                part[(outcome.rows.condition == each) & ~np.isnan(part)]
                for each in range(len(dataset.conditions))
            )
            columns.append(
                [words.cell(float(each.mean()) if len(each) else None) for each in cells]
            )
        if found.effects:
            clean = main_test(dataset, outcome._replace(values=kept))
            paragraph.add(_without_flagged(report, found, clean, doubts))
    report.table(
        "check-flags-means",
        "The means over all sessions, and without the flagged ones.",
        [*titles(dataset.factors), *header],
        (
            [*level_cells(levels, dataset.factors), *row]
            for levels, row in zip(dataset.conditions, zip(*columns, strict=True), strict=False)
        ),
    )


def _without_flagged(report: Report, found: Analysed, clean: Analysed, doubts: Doubts) -> str:
    words = Words(found)
    about = f"{words.noun}, without flagged sessions"
    table = effects.add_main_table(report, f"check-flags-{words.name}", about, clean)
    if not table or clean.layout.names != found.layout.names:
        doubts.note(Doubt.MOSTLY_FLAGGED, [found], table)
        return f"Without them, there is too little data for the same tests of {words.noun}{see(table)}."
    other = effects.disagreements(found.layout, found.effects, clean.effects)
    doubts.note(Doubt.FLAGGED, [found] * bool(other), table)
    said = f"differ in whether they find {listed(other)}" if other else "all come out as before"
    return f"Without them, the tests of {words.noun} {said}{see(table)}."


def _exposure(report: Report, data: StudyData, dataset: Dataset) -> None:
    groups = defaultdict(list)
    for row, condition in zip(data.sessions, dataset.rows.condition.tolist(), strict=True):
        if row["duration_s"] is not None and row["end_reason"] != NOT_PLAYED:
            groups[condition].append(row)
    if not groups:
        return

    def percent(rows: list[Row]) -> float:
        return 100 * sum(row["end_reason"] == "time_limit" for row in rows) / len(rows)

    def length(rows: list[Row]) -> float:
        return float(median(row["duration_s"] for row in rows))

    table = report.table(
        "check-exposure",
        "How long sessions lasted.",
        [*titles(dataset.factors), "Sessions", "Median (s)", "At the limit (%)"],
        (
            [
                *level_cells(dataset.conditions[index], dataset.factors),
                len(rows),
                number_cell(length(rows), 1),
                number_cell(percent(rows), 0),
            ]
            for index, rows in sorted(groups.items())
        ),
    )
    every = [row for rows in groups.values() for row in rows]
    report.say(
        f"The median game lasted {text.fixed(length(every), 1)} s, and {percent(every):.0f}% of the sessions "
        f"ran to the time limit{', which caps a score' * (not data.staircases)}{see(table)}."
    )


def _corrections(report: Report, data: StudyData) -> None:
    """Visible corrections are what time warp costs, so they should explain the consistency rating."""
    points = defaultdict(list)
    for row in data.played:
        if None not in (row.get("consistency"), row["corrections_jumped"]):
            seen = sum(row[f"corrections_{kind}"] for kind in ("jumped", "vanished", "appeared"))
            points[row["participant"]].append(
                (seen / max(row["duration_s"], 1), row["consistency"])
            )
    if not (people := [np.array(own) for own in points.values()]):
        return
    x, y = np.vstack([own - own.mean(axis=0) for own in people]).T
    df, spread = len(x) - len(people) - 1, math.sqrt((x @ x) * (y @ y))
    if df < 1 or spread < 1e-12:
        return
    r = float(x @ y / spread)
    p = float(special.betainc(df / 2, 0.5, max(1 - r * r, 0)))
    caption = "The consistency rating by visible corrections. Larger marks have more sessions."
    figure = report.figure(
        "check-corrections", caption, lines.corrections(*np.vstack(people).T.tolist())
    )
    half = float(special.ndtri(0.975)) / math.sqrt(df - 1) if df > 1 else math.inf  # of Fisher's z
    middle = math.atanh(np.clip(r, -1 + 1e-12, 1 - 1e-12))
    low, high = (text.share(math.tanh(middle + side * half)) for side in (-1, 1))
    report.say(
        "Within participants, the correlation of the rate of visible corrections with the consistency "
        f"rating was {symbol('r')}({df}) = {text.share(r)}, {text.p_is(p)}{see(figure)}.",
        f"The 95% interval rules out a correlation below {low} or above {high}."
        * (p >= ALPHA and df > 1),
    )
