"""Says what a study's outcomes are, and which factors each can depend on."""

from collections.abc import Iterator, Sequence

import numpy as np

from drizzle.browser_games import Metric
from study_app.analysis.dataset import (
    Dataset,
    Movements,
    Outcome,
    Rows,
    Scale,
    Staircases,
    StaircaseTrack,
    VariedFactor,
    first_of_each,
    thresholds,
)
from study_app.analysis.inference.layout import are_at, crossed, part_of
from study_app.analysis.inference.parties import by_party
from study_app.analysis.statistics import Floats
from study_app.analysis.study.branches import as_asked
from study_app.analysis.study.covariates import study_covariates
from study_app.analysis.study.data import Row, StudyData
from study_app.analysis.study.hypotheses import plan_for
from study_app.analysis.study.selection import Wording
from study_app.analysis.study.targets import FIELDS
from study_app.design.factors import FACTORS, Condition, distinct
from study_app.design.labels import Label
from study_app.design.lessons import MODE
from study_app.design.orders.staircase import target_of
from study_app.design.questions.question import Question
from study_app.design.questions.scores import ScoredScale
from study_app.design.settings import GAME, VISIT
from study_app.design.statuses import Kind
from study_app.results.columns.visit_columns import PLACE


def _factors(data: StudyData) -> list[VariedFactor]:
    plan, design = data.plans[0], data.plans[0].design
    techniques = {name for name, each in FACTORS.items() if each.part == "compensation"}
    netcode = plan.study.netcode_options
    return [
        VariedFactor(
            data.factor_columns[name],
            data.labels(name),
            levels if any(isinstance(each, str) for each in levels) else sorted(levels),
            between=name in plan.between,
            technique=name in techniques | netcode,
            is_netcode=name in netcode,
        )
        for name, levels in plan.levels.items()
        if len(levels) > 1 and not (design.staircase and name == design.staircase.factor)
    ]


def _visit(data: StudyData) -> list[VariedFactor]:
    """As a factor, once anyone has sessions in a second."""
    rows = data.sessions if data.plans[0].design.visits else []
    last = max((row[VISIT] for row in rows), default=1)
    visit = VariedFactor(VISIT, data.labels(VISIT), list(range(1, last + 1)), is_visit=True)
    return [visit] * (last > 1)


def _numbers(rows: Sequence[Row], column: str) -> Floats:
    """A question whose type changed between versions has a column of text."""

    def number(cell: object) -> float:
        try:
            return float(cell)  # type: ignore[arg-type]
        except (TypeError, ValueError):
            return np.nan

    return np.array([number(row.get(column)) for row in rows], float)


def _is_yes_or_no(values: Floats) -> bool:
    return set(values[~np.isnan(values)]) == {0, 1}


class _Builder:
    def __init__(self, data: StudyData) -> None:
        self.data, self.design, self.factors = data, data.plans[0].design, _factors(data)
        column_of = data.factor_columns
        listed = ({column_of[k]: v for k, v in each.items()} for each in data.plans[0].conditions)
        self.conditions = met = distinct(part_of(each, self.factors) for each in listed)
        if not self.design.conditions:
            self.conditions = crossed(self.factors)
            if data.plans[0].other_factors:  # The sides' levels need not all meet each other.
                self.conditions = [each for each in self.conditions if each in met]
        self.visit = _visit(data)
        self.factors += self.visit
        self.conditions = [each | own for each in self.conditions for own in crossed(self.visit)]
        self.subjects = [row["participant"] for row in data.people]
        self.names = [each.name for each in self.factors]
        self.between = [each.name for each in self.factors if each.between]
        self._condition_at = {  # by participant and position
            (row["participant"], row["position"]): self._place(row) for row in data.sessions
        }
        self.sessions = self.rows("sessions", data.sessions)

    def _place(self, row: Row) -> int:
        return next(
            index
            for index, condition in enumerate(self.conditions)
            if all(str(row[name]) == str(v) or row[name] == v for name, v in condition.items())
        )

    def rows(self, table: str, records: Sequence[Row]) -> Rows:
        person = {code: index for index, code in enumerate(self.subjects)}
        by_key = {(row["participant"], row["position"]): row for row in self.data.sessions}
        keys = [(row["participant"], row["position"]) for row in records]
        sessions = [by_key[key] for key in keys]
        place = PLACE if self.design.visits else "position"
        return Rows(
            table,
            np.array([person[who] for who, _ in keys], np.int64),
            np.array([self._condition_at[key] for key in keys], np.int64),
            np.array([each[place] for each in sessions], np.int64),
            np.array([bool(each["flags"]) for each in sessions], bool),
            match=np.array([at for _, at in keys], np.int64),  # A party shares its order.
            unlike_seats=np.array([each.get("unlike_seats") or 0 for each in sessions], np.int64),
            bots=np.array([each.get("bots") or 0 for each in sessions], np.int64),
        )

    def _parts(self) -> Iterator[tuple[str, Condition, list[str]]]:
        """Each lesson's game, with the levels that tell it from the others, and their words."""
        labels, has_several = self.data.labels, len(self.data.study.games) > 1
        for game, _, mode in self.data.plans[0].lessons:
            only: Condition = {GAME: game.name} if has_several else {}
            where = [labels(GAME).bare(game.name)] * has_several
            if mode:
                only[MODE] = mode
                where.insert(0, labels(MODE).word(mode) or f"the {mode} mode")
            yield game.name, only, where

    def _as_declared(self, outcome: Outcome, facts: Metric, own: Floats) -> Outcome:
        has_bots = any(row.get("bots") for row in self.data.sessions)
        why = facts.untested or facts.untested_among_people * (not has_bots)
        if not np.nan_to_num(own).any():
            where = "".join(f" in {each}" for each in outcome.where)
            why = f"No game had any {outcome.label.noun}{where}."
        return outcome._replace(is_main=facts.is_main, untested=why)

    def measures(self) -> Iterator[Outcome]:
        """Each game's or mode's own figures are analysed apart, because they have scales of their own."""
        data, trials = self.data, self.rows("trials", self.data.trials)
        for name in data.measures:
            for game, only, where in self._parts():
                is_its, task = are_at(self.conditions, only), data.study.games[game].task
                facts = task.metric_facts.get(name)
                is_count = bool(facts) or (name == "score" and bool(task.metric_facts))
                rows, values = self.sessions, _numbers(data.sessions, name)
                each = _numbers(data.trials, name)
                if not is_count and _is_yes_or_no(each[is_its[trials.condition]]):
                    rows, values = trials, each
                own = values[is_its[rows.condition]]
                if np.isnan(own).all():
                    continue
                found = Outcome(name, data.labels(name), rows, values, self.names, only, where)
                if not is_count and _is_yes_or_no(own) and (rows is trials or not data.trials):
                    found = found._replace(answers=("0", "1"))
                yield self._as_declared(found, facts, own) if facts else found

    def _answers(self, wording: Wording, question: Question) -> Floats:
        """A question's values in the session rows. One that was asked once is in one row."""
        stage, rows, sessions = wording.stage, self.sessions, self.data.sessions
        endings = ("",) if stage == "session" else ("_block", "_once", "")[stage != "block" :]
        names = (question.name + each for each in endings)
        column = next((name for name in names if sessions and name in sessions[0]), "")
        values, pair = _numbers(sessions, column), question.no_and_yes
        if pair:
            codes = {pair[0]: 0, pair[1]: 1}
            cells = (row.get(column) for row in sessions)
            values = np.array([None if x is None else codes.get(str(x)) for x in cells], float)
        values[[row["participant"] in wording.others for row in sessions]] = np.nan
        if stage == "session":
            return values
        blocks = np.array([row["block"] for row in sessions], np.int64)
        visits = np.array([row[VISIT] if self.visit else 1 for row in sessions], np.int64)
        return first_of_each(values, rows.subject, *[blocks, visits] * (stage == "block"))

    def questions(self) -> Iterator[Outcome]:
        """Those asked once are outcomes only if they were asked at the end, and there are groups."""
        block = [self.data.factor_columns.get(self.design.block_by, "")]
        block += (each.name for each in self.visit)
        over = {"block": self.between + block, "end": self.between}
        over |= {} if self.design.staircase else {"session": self.names}
        scales = [each for _, each, _ in self.data.questions if isinstance(each, ScoredScale)]
        items = {item.name for each in scales for item in each.items}
        for wording in self.data.questions:
            stage, question, others = wording
            answers, is_outcome = question.no_and_yes, stage == "session" or over.get(stage)
            if stage not in over or not is_outcome or not (question.is_numeric or answers):
                continue
            outcome = Outcome(
                question.name,
                self.data.labels(question.name),
                self.sessions,
                self._answers(wording, question),
                over[stage],
                limits=None if answers else _limits(question),
                points=None if answers else question.points,
                answers=answers,
                is_item=question.name in items,
                is_asked_once=stage != "session",
                left_out=others,
            )
            yield as_asked(self.data, question, outcome)

    def scales(self) -> Iterator[Scale]:
        for wording in self.data.questions:
            if isinstance(score := wording.question, ScoredScale) and len(score.items) > 1:
                signs = [-1 if each.name in score.reverse else 1 for each in score.items]
                answers = np.column_stack([self._answers(wording, each) for each in score.items])
                whole, rows = ~np.isnan(answers).any(axis=1), self.sessions
                label = self.data.labels(score.name)
                yield Scale(
                    score.name,
                    label,
                    answers[whole] * signs,
                    rows.subject[whole],
                    rows.condition[whole],
                )

    def staircases(self) -> tuple[Staircases, Outcome]:
        table, rows, walks = self.design.staircase, self.sessions, self.data.staircases
        assert table
        group = dict(zip(rows.subject.tolist(), rows.condition.tolist(), strict=True))
        tracks = [
            StaircaseTrack(code, self.conditions[group[index]], walks[code])
            for index, code in enumerate(self.subjects)
            if index in group
        ]
        label = self.data.labels(table.factor)
        stairs = Staircases(label, table.reference, target_of(table), tracks, table.reversals)
        named = self.data.labels("threshold")
        return stairs, thresholds(stairs, named, rows, self.subjects, self.between)

    def movements(self) -> Movements | None:
        """Fitts' law is about targets that stand still."""
        targets = self.data.targets
        distance, size, time = (_numbers(targets, name) for name in FIELDS)
        usable = (distance > 0) & (size > 0) & (time > 0) & ~(_numbers(targets, "speed") > 0)
        if not usable.any():
            return None
        rows = self.rows("events", [row for row, ok in zip(targets, usable, strict=True) if ok])
        label = Label("Movement time", "s")
        return Movements(rows, distance[usable], size[usable], time[usable], label)


def _limits(question: Question) -> tuple[float, float] | None:
    """Of a rating, or of a score whose items are ratings with the same limits."""
    (low, high), *others = {each.limits for each in question.parts}
    is_rating = all(each.is_rating for each in question.parts)
    return (
        (low, high) if is_rating and not others and low is not None and high is not None else None
    )


def study_dataset(data: StudyData) -> Dataset:
    build = _Builder(data)
    dataset = Dataset(
        data.study.settings.title,
        build.factors,
        build.conditions,
        build.subjects,
        build.sessions,
        list(build.questions()),
        list(build.scales()),
        left_out=data.left_out,
        flow=data.flow,
        notes=data.notes,
        simulated=data.kind is Kind.SIMULATED,
    )
    if build.design.staircase:
        dataset.staircases, threshold = build.staircases()
        dataset.outcomes.insert(0, threshold)
    else:
        dataset.outcomes[:0] = build.measures()
        dataset.movements = build.movements()
    dataset = by_party(dataset, [row.get("party") or row["participant"] for row in data.people])
    dataset.plan, dataset.plan_changes = plan_for(data, dataset), data.plan_changes
    dataset.covariates = list(study_covariates(data, dataset))
    return dataset
