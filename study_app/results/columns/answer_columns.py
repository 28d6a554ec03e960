"""The columns of what participants answered: questions, items of consent and attention checks."""

from collections.abc import Sequence
from typing import cast

from study_app.design.questions.question import Question, Stage
from study_app.design.reading.values import show
from study_app.design.study import Study
from study_app.results.columns.column import Cell, Column, Source

_NARROW_TO_WIDE = ("integer", "number", "string")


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
    answers = question.in_codebook()
    return question.text + f" [{answers}]" * bool(answers) + check * question.is_check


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
        kind = max((each.column_type for each in versions), key=_NARROW_TO_WIDE.index)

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
        words, *others = (each.value_labels for each in versions)
        # A value that changed its meaning gets none.
        agreed = {k: word for k, word in words.items() if all(e.get(k) == word for e in others)}
        text = " / ".join(dict.fromkeys(each.text for each in versions))
        return Column(title, kind, description, value, title=text, words=agreed)

    return [column(*each) for each in by_name.items() if stage != "end" or each[0] not in at_first]
