"""The columns of what participants answered: questions, items of consent and attention checks."""

from collections.abc import Sequence
from typing import cast

from study_app.design.questions.question import Question, Stage
from study_app.design.reading.values import show
from study_app.design.study import Study
from study_app.design.wording.numerals import in_full, range_in_words
from study_app.results.columns.column import Cell, Column, ColumnType, Source


def consent_columns(studies: Sequence[Study]) -> list[Column]:
    """An item that changed between versions keeps one column, which describes them all."""
    by_name: dict[str, dict[str, None]] = {}
    for study in studies:
        for item in study.settings.consent.items:
            text = f"{item.text} [{'required' if item.required else 'optional'}]"
            by_name.setdefault(item.column, {})[text] = None

    def column(name: str) -> Column:
        description = f"Whether they ticked this item of consent: {' / '.join(by_name[name])}"
        return Column(name, "boolean", description, lambda s: s.answers.get((0, name)))

    return [column(name) for name in by_name]


def attention_columns(studies: Sequence[Study]) -> list[Column]:
    def failed(source: Source) -> Cell:
        checks = source.participant.study.attention_checks
        met_one = any(name in checks for _, name in source.answers)
        return len(source.participant.failed_checks()) if met_one else None

    description = "How many attention checks they failed in all. Empty if they have met none."
    column = Column("attention_failures", "integer", description, failed)
    return [column] if any(study.attention_checks for study in studies) else []


def _describe(question: Question) -> str:
    check = f" An attention check, which expects {show(question.expect)}."
    return _text_and_answers(question) + check * question.is_check


def _text_and_answers(question: Question) -> str:
    if question.type == "scale":
        low, high = question.points[0], question.points[-1]
        ends = f"{low} {question.low}".strip(), f"{high} {question.high}".strip()
        words = map("{} {}".format, question.points, question.labels)
        return f"{question.text} [{' | '.join(words) or ' to '.join(ends)}]"
    if question.type == "slider":
        step = in_full(float(question.track.step))
        along = " | ".join(filter(None, question.labels or [question.low, question.high]))
        slider = f"a slider {range_in_words(*question.limits)} in steps of {step}"
        return f"{question.text} [{slider}{along and f': {along}'}]"
    if limits := range_in_words(question.min, question.max):
        return f"{question.text} [a number {limits}]"
    how = "any of, separated by semicolons" if question.type == "multiple" else "one of"
    return (
        f"{question.text} [{how}: {' | '.join(question.choices)}]"
        if question.choices
        else question.text
    )


def _words(question: Question) -> dict[object, str]:
    if question.type == "choice":
        return {each: each for each in question.choices}
    if question.type == "scale" and question.labels:
        return dict(zip(question.points, question.labels, strict=True))
    ends = question.labels or [question.low, question.high]
    return {x: word for x, word in zip(question.limits, (ends[0], ends[-1]), strict=True) if word}


def question_columns(studies: Sequence[Study], stage: Stage) -> list[Column]:
    """A question that changed between versions keeps one column, which describes them all."""
    by_name: dict[str, list[Question]] = {}
    for study in studies:
        for question in study.reported[stage]:
            by_name.setdefault(question.name, []).append(question)
    per_session = {each.name for study in studies for each in study.reported["session"]}
    at_first = {each.name for study in studies for each in study.reported["before"]}
    elsewhere = at_first | {each.name for study in studies for each in study.reported["end"]}

    def column(name: str, versions: list[Question]) -> Column:
        types = {question.type for question in versions}
        kind: ColumnType = "integer" if types == {"scale"} else "number"
        kind = kind if all(each.is_numeric for each in versions) else "string"

        def value(source: Source) -> Cell:
            position = source.session.position if source.session and stage == "session" else 0
            answer = source.answers.get((source.block_end if stage == "block" else position, name))
            if answer is None or kind != "string":
                return cast(Cell, answer)
            return ";".join(answer) if isinstance(answer, list) else str(answer)

        # One that moved from the sessions to another page needs a column of each kind.
        title = f"{name}_once" if stage != "session" and name in per_session else name
        title += "_block" * (stage == "block" and name in elsewhere)
        description = " / ".join(dict.fromkeys(map(_describe, versions)))
        words, *others = map(_words, versions)  # A value that changed its meaning gets none.
        agreed = {k: word for k, word in words.items() if all(e.get(k) == word for e in others)}
        text = " / ".join(dict.fromkeys(each.text for each in versions))
        return Column(title, kind, description, value, title=text, words=agreed)

    return [column(*each) for each in by_name.items() if stage != "end" or each[0] not in at_first]
