"""Screening by an answer: which answers may go on, and who gave another."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import structs

from study_app.design.questions.answer_sets import (
    has_only,
    in_words,
    read_answers,
    telling_answers,
)
from study_app.design.questions.question import Question, Stage, Value
from study_app.design.reading.problems import Problem, at
from study_app.design.reading.values import read_table, wrong


def admits(question: Question, answer: Value) -> bool:
    """Of a `multiple` question, every box that is ticked must be one that may go on."""
    return not question.eligible or has_only(question, answer, question.eligible)


def ruled_out_by(questions: Sequence[Question], answers: Mapping[str, Value]) -> list[str]:
    """The questions whose answers may not go on. One that was not asked rules nobody out."""
    return [q.name for q in questions if q.name in answers and not admits(q, answers[q.name])]


def admitted_answers(question: Question) -> list[Value]:
    """Some of those that may go on."""
    return [x for x in telling_answers(question, [question.eligible]) if admits(question, x)]


def refused_answer(question: Question) -> Value:
    """One that may not."""
    return next(
        x for x in telling_answers(question, [question.eligible]) if not admits(question, x)
    )


def screening(key: str, stage: Stage, question: Question, raw: object) -> Question:
    """The question with the answers that the study file's `key` lets go on."""
    if stage != "before":
        raise Problem(
            key,
            f"{key} cannot screen anyone, because it is asked after they have played. "
            "Move the question to [[questions.before]].",
        )
    if not question.required:
        raise Problem(
            key, f"{key} needs an answer to go by. Take out the question's required = false."
        )
    if question.is_numeric and not (question.options or isinstance(raw, list | Mapping)):
        # Whoever types eligible = 18 means adults, and would lose everyone of 19.
        raise wrong(key, raw, "a range, such as {min = 18}, or a list of the exact answers")
    question = structs.replace(question, eligible=read_answers(key, raw, question))
    verdicts = {admits(question, x) for x in telling_answers(question, [question.eligible])}
    if True not in verdicts:
        raise Problem(key, f"{key} lets nobody go on, because no possible answer is in it.")
    if False not in verdicts:
        advice = " Widen the question's own min or max, which the page shows and enforces."
        raise Problem(
            key,
            f"{key} lets everybody go on, because every possible answer is in it."
            + advice * (question.is_numeric and not question.options),
        )
    if question.is_check and not admits(question, question.expect):
        raise Problem(key, f"{key} screens out whoever gives the answer that expect asks for.")
    return question


def with_ready_screening(ready: list[Question], raw: object) -> list[Question]:
    """The ready questions before the games, with the criteria of [questions.eligible]."""
    key, by_name = "questions.eligible", {each.name: each for each in ready}
    if not isinstance(raw, Mapping):
        raise wrong(key, raw, "a table of ready questions, such as {age_years = {min = 18}}")
    hint = (
        "Those are the questions before the games that questions.standard names. "
        "A question of your own has eligible among its own keys."
    )
    for name, answers in read_table(key, raw, by_name, hint, ["questions.standard"]).items():
        with at(f"{key}.{name}"):
            by_name[name] = screening(f"{key}.{name}", "before", by_name[name], answers)
    return list(by_name.values())


def criterion(question: Question) -> str:
    """What an eligible person's answer is, such as "at least 18"."""
    return "only " * _has_boxes(question) + in_words(question.eligible)


def _has_boxes(question: Question) -> bool:
    return isinstance(admitted_answers(question)[0], list)


def giveaways(page: Sequence[Question]) -> Iterator[str]:
    """The ways in which the researcher's own page may hint at a criterion."""
    for question in (each for each in page if each.eligible):
        name, ends = question.name, question.eligible
        if question.hint and isinstance(ends, dict):
            for end, limit in zip(("min", "max"), question.limits, strict=True):
                if limit and ends.get(end) == limit:
                    yield (
                        f"The page shows the {end} of {name}, and asks whoever is beyond it to "
                        f"answer again. To screen them out, widen the question's own {end}."
                    )
        for other in (each for each in page if name in each.rules):
            yield f"{other.name} appears with some answers to {name}, which may hint at the wanted one."
