"""Which questions someone is asked. A question's `rules` are those of its `show_if`.

A rule names an earlier question or a factor, and all of a question's rules must hold. A question
that was skipped or not asked meets no rule, so a chain ends at its first hidden link. Where a page
follows several sessions, a rule holds if it does in any of them.
"""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import UNSET, structs

from study_app.design.questions.answer_sets import AnswerSet, has_any, holds, in_words
from study_app.design.questions.question import Question, Stage, Value

Levels = Mapping[str, object]  # a condition
Stages = Mapping[Stage, Sequence[Question]]


def by_name(stages: Stages) -> dict[str, Question]:
    return {each.name: each for asked in stages.values() for each in asked}


def is_met(rules: Iterable[tuple[str, AnswerSet]], condition: Levels) -> bool:
    """`rules` are of factors."""
    return all(name in condition and holds(levels, condition[name]) for name, levels in rules)


def narrowed(
    page: Sequence[Question],
    known: Mapping[str, Question],
    given: Sequence[tuple[str, Value]],
    conditions: Sequence[Levels],
) -> list[Question]:
    """The questions that can still show, with only the rules about this page's own answers.

    `known` are all the study's questions. `given` and `conditions` are the answers and the
    sessions that the page follows. What is returned says nothing of those, so a page may hold it.
    """
    on_page, kept = {each.name for each in page}, dict[str, Question]()
    for question in page:
        rules = question.rules
        own = {name: rules[name] for name in rules if name in on_page}
        earlier = (name for name in rules if name in known and name not in own)
        of_factors = [(name, rules[name]) for name in rules if name not in known]
        if (
            own.keys() <= kept.keys()
            and all(
                any(of == name and has_any(known[name], x, rules[name]) for of, x in given)
                for name in earlier
            )
            and (not of_factors or any(is_met(of_factors, each) for each in conditions))
        ):
            kept[question.name] = structs.replace(question, show_if=own or UNSET)
    return list(kept.values())


def is_shown(question: Question, page: Sequence[Question], answers: Mapping[str, Value]) -> bool:
    """On a narrowed page. `answers` are those to the questions above it that are shown."""
    rules = question.rules
    return all(has_any(q, answers.get(q.name), rules[q.name]) for q in page if q.name in rules)


def answers_shown(page: Sequence[Question], answers: Mapping[str, Value]) -> dict[str, Value]:
    """Without those to the questions of a narrowed page that the others hide."""
    kept = dict(answers)
    for question in page:
        if question.rules and not is_shown(question, page, kept):
            kept.pop(question.name, None)
    return kept


def behind(question: Question, known: Mapping[str, Question]) -> set[str]:
    """Every question and factor that decides whether it is asked, along all its chains."""
    found, waiting = set[str](), [question]
    while waiting:
        new = waiting.pop().rules.keys() - found
        found |= new
        waiting += (known[name] for name in new if name in known)
    return found


def rule_in_words(question: Question) -> str:
    """What follows "only if", for the researcher."""
    return " and ".join(f"{name} is {in_words(values)}" for name, values in question.rules.items())
