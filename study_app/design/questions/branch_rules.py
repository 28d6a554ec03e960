"""Reads each `show_if` of the study file, and refuses one under which its question never shows."""

import difflib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import UNSET, structs

from drizzle.files import excerpt
from study_app.design.questions.answer_sets import (
    AnswerSet,
    has_any,
    holds,
    in_words,
    read_answers,
    read_set,
    telling_answers,
)
from study_app.design.questions.branching import Levels, Stages, by_name, is_met
from study_app.design.questions.eligibility import admits, criterion
from study_app.design.questions.question import Question, Stage
from study_app.design.questions.sets import QuestionsTable, ScoreTable
from study_app.design.reading.problems import Problem, are_sound, at, report
from study_app.design.reading.values import SWITCH_WORDS, one_of, wrong
from study_app.errors import StudyError

ASKED = "_asked"  # It ends the name of the column that says whether a question was asked.

_Needs = dict[str, list[AnswerSet]]  # by question or factor, the sets that it must be in


class Factors(NamedTuple):
    """What a rule can know of the design."""

    conditions: Sequence[Levels]
    between: Collection[str]  # those with one level for each participant
    of_block: Collection[str]  # and for each block

    def levels(self, name: str) -> list[Any]:
        return list(dict.fromkeys(each[name] for each in self.conditions if name in each))

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for each in self.conditions for name in each))

    def is_known(self, name: str, stage: Stage) -> bool:
        """Whether the factor has one level throughout what this stage's page is about."""
        is_steady = name in self.between or len({each.get(name) for each in self.conditions}) == 1
        return stage != "before" and (
            is_steady or stage == "session" or (stage == "block" and name in self.of_block)
        )


def resolve_branches(
    table: QuestionsTable, stages: Stages, scores: Sequence[ScoreTable], factors: Factors
) -> dict[Stage, list[Question]]:
    """The questions, whose rules now have the names of columns, and values as they are stored."""
    reader = _Reader(stages, factors)
    resolved: dict[Stage, list[Question]] = {}
    for stage, asked in stages.items():
        first = 1 + len(getattr(table, stage)) - len(asked)  # The ready ones come first.
        resolved[stage] = [
            reader.read(f"questions.{stage}[{number}].show_if", stage, question)
            for number, question in enumerate(asked, first)
        ]
    for score in scores:
        needs = _together(reader.needs.get(name, {}) for name in score.items)
        if why := reader.contradiction(needs):
            message = (
                f"the score {score.name} would always be empty, because its items would {why}."
            )
            report(Problem("questions.scores", message))
    names = [*reader.questions, *(each.name for each in scores), *factors.names]
    branching = {name for name, needs in reader.needs.items() if needs}
    branching |= {each.name for each in scores if branching.intersection(each.items)}
    for name in (each for each in names if each.endswith(ASKED)):
        if (other := name.removesuffix(ASKED)) in branching:
            message = f"the column {name} says whether {other} was asked. Rename one of the two."
            report(Problem("questions", message))
    return resolved


def _together(parts: Iterable[_Needs]) -> _Needs:
    needs: _Needs = defaultdict(list)
    for part in parts:
        for name, sets in part.items():
            needs[name] += (each for each in sets if each not in needs[name])
    return dict(needs)


class _Reader:
    """It is given the questions in the order in which they are asked."""

    def __init__(self, stages: Stages, factors: Factors) -> None:
        self.questions, self._factors = by_name(stages), factors
        self._stage_of = {each.name: stage for stage in stages for each in stages[stage]}
        self.needs: dict[str, _Needs] = {}  # of each question so far, along all its chains

    def read(self, key: str, stage: Stage, question: Question) -> Question:
        rules, needs = {}, _Needs()
        if question.show_if is not UNSET:
            with at(key):
                found = self._rules(key, stage, question.show_if)
                wanted = _together(self._needs(stage, *each) for each in found.items())
                if are_sound(key) and (why := self.contradiction(wanted)):
                    raise Problem(key, f"{key} never shows its question, which would {why}.")
                rules, needs = found, wanted
        self.needs[question.name] = needs
        return structs.replace(question, show_if=rules or UNSET)

    def _rules(self, key: str, stage: Stage, raw: object) -> dict[str, AnswerSet]:
        if not (isinstance(raw, Mapping) and raw):
            raise wrong(key, raw, 'a table of names and values, such as {noticed = ["Yes"]}')
        rules: dict[str, AnswerSet] = {}
        for typed, values in raw.items():
            path = f"{key}.{excerpt(typed)}"
            name = self._name(path, typed.strip().lower())
            if name in rules:
                raise Problem(path, f"{path} is given twice.")
            if name not in self.questions:
                rules[name] = self._levels(path, stage, name, values)
            elif name in self.needs:
                rules[name] = read_answers(path, values, self.questions[name])
            else:
                raise Problem(
                    path,
                    f"{path} is not answered by then. Name a question further up the page, or one "
                    "of an earlier stage. The stages are before, session, block and end.",
                )
        return rules

    def _name(self, key: str, typed: str) -> str:
        """It means the researcher's own question, or else a ready one, or else a factor."""
        factors = self._factors.names
        column = next((each for each in (f"q_{typed}", typed) if each in self.questions), None)
        if column and typed in factors:
            raise Problem(key, f"{key} is both a question and a factor. Rename the question.")
        if column or typed in factors:
            return column or typed
        known = [*(each.removeprefix("q_") for each in self.needs), *factors]
        close = "".join(difflib.get_close_matches(typed, known, 1))
        raise Problem(
            key,
            f"{key} is no question and no factor.{close and f' Did you mean {close}?'} "
            f"It must be one of: {', '.join(known)}.",
        )

    def _levels(self, key: str, stage: Stage, name: str, raw: object) -> list[Any]:
        if stage == "before":
            raise Problem(
                key,
                f"{key} is not yet known before the games. A participant gets their group and "
                "their conditions after the practice.",
            )
        if not self._factors.is_known(name, stage):
            within = "within a block" if stage == "block" else "for each participant"
            able = "design.block_by or design.between" if stage == "block" else "design.between"
            raise Problem(
                key,
                f"{key} has several levels {within}. Here a rule can name only a factor of {able}.",
            )
        levels = self._factors.levels(name)

        def meant(key: str, typed: Any) -> list[Any]:
            if found := [each for each in levels if _is_level(typed, each)]:
                return found
            raise wrong(key, typed, one_of(levels))

        values = read_set(key, raw, meant)
        if isinstance(values, list):
            return values
        inside = [x for x in levels if not isinstance(x, bool | str) and holds(values, x)]
        if not inside:
            raise wrong(key, raw, f"a range that holds {one_of(levels)}")
        return inside

    def _needs(self, stage: Stage, name: str, values: AnswerSet) -> _Needs:
        """What one rule needs. Of an earlier page that comes many times, any one may meet it, so
        only what is the same on them all can contradict another rule."""
        needs = _together([self.needs.get(name, {}), {name: [values]}])
        if self._stage_of.get(name, stage) in (stage, "before"):
            return needs
        if why := self.contradiction(needs):
            raise StudyError(f"it never shows its question, which would {why}.")
        return {
            each: sets
            for each, sets in needs.items()
            if self._stage_of.get(each) == "before"
            or (each not in self.questions and self._factors.is_known(each, stage))
        }

    def contradiction(self, needs: _Needs) -> str:
        """What follows "would", if nobody can meet them all."""
        for name, sets in needs.items():
            if (question := self.questions.get(name)) is None:
                continue
            tried = telling_answers(question, [*sets, question.eligible or []])
            fitting = [x for x in tried if all(has_any(question, x, each) for each in sets)]
            wanted = f"need an answer to {name} that is {' and also '.join(map(in_words, sets))}"
            if not fitting:
                return f"{wanted}, and there is none"
            if not any(admits(question, each) for each in fitting):
                return f"{wanted}, and to be eligible it must be {criterion(question)}"
        rules = [(n, each) for n, sets in needs.items() if n not in self.questions for each in sets]
        if any(is_met(rules, each) for each in self._factors.conditions):
            return ""
        where = " and ".join(f"{name} is {in_words(levels)}" for name, levels in rules)
        return f"need a condition in which {where}, and there is none"


def _is_level(typed: bool | float | str, level: object) -> bool:
    """Quoted numbers and other letter cases read as what they plainly mean."""
    word = str(typed).strip().casefold()
    if isinstance(level, bool):
        return SWITCH_WORDS.get(word) is level or word == str(level).lower()
    if isinstance(level, str):
        return word == level.casefold() or (word, level) == ("none", "")
    try:
        return float(word) == level
    except ValueError:
        return False
