"""The columns of what participants answered: questions, items of consent and attention checks."""

from collections.abc import Sequence
from typing import cast

from study_app.design.questions.branch_rules import ASKED
from study_app.design.questions.branching import rule_in_words
from study_app.design.questions.eligibility import criterion
from study_app.design.questions.question import Question, Stage
from study_app.design.reading.values import show
from study_app.design.statuses import ParticipantStatus, SessionStatus
from study_app.design.steps.pages import Demographics, Questionnaire
from study_app.design.study import Study
from study_app.results.columns.column import Cell, Column, Source

_NARROW_TO_WIDE = ("integer", "number", "string")
SCREENED_OUT_BY, BY_THE_CHECK = "screened_out_by", "check"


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


def screening_columns(studies: Sequence[Study]) -> list[Column]:
    def why(source: Source) -> Cell:
        is_out = source.participant.status is ParticipantStatus.SCREENED_OUT
        return ";".join(source.participant.ruled_out_by) or (BY_THE_CHECK if is_out else None)

    description = (
        "The questions whose answers made them ineligible, separated by semicolons. Their other "
        f"answers were not stored. It is {BY_THE_CHECK} if their computer did not pass the check."
    )
    screens = any(each.eligible for study in studies for each in study.questions["before"])
    return [Column(SCREENED_OUT_BY, "string", description, why)] * screens


def _position(source: Source, stage: Stage) -> int:
    """Where a row's answers of this stage are stored."""
    if stage == "block":
        return source.block_end
    return source.session.position if source.session and stage == "session" else 0


def _is_past(source: Source, stage: Stage) -> bool:
    """Whether they have sent the stage's page, or gone past it because it had nothing for them."""
    if stage == "session":
        return source.session is not None and source.session.status is SessionStatus.DONE
    kind = Demographics if stage == "before" else Questionnaire
    step = kind(heading="", position=_position(source, stage) or None)
    return step.key in source.participant.passed


def _asked_column(of: Column, versions: list[Question], stage: Stage) -> Column:
    """A question that was skipped has a stored answer, which is empty. One not asked has none."""
    wordings = [[item.name for item in each.parts] for each in versions]

    def asked(source: Source) -> Cell:
        position = _position(source, stage)
        if any(all((position, name) in source.answers for name in each) for each in wordings):
            return 1
        return 0 if _is_past(source, stage) else None

    description = (
        f"1 if {of.name} was asked, so that an empty cell there was skipped. 0 if it was not "
        "asked. Empty if they have not got past its page."
    )
    words = {0: "not asked", 1: "asked"}
    title = f"Whether {of.name} was asked"
    return Column(of.name + ASKED, "integer", description, asked, title=title, words=words)


def _describe(question: Question) -> str:
    check = f" An attention check, which expects {show(question.expect)}."
    answers = question.in_codebook()
    said = question.text + f" [{answers}]" * bool(answers) + check * question.is_check
    if question.eligible:
        said += f" To be eligible, it must be {criterion(question)}."
    return said + f" Asked only if {rule_in_words(question)}." * bool(question.rules)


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
            answer = source.answers.get((_position(source, stage), name))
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

    columns = []
    for name, versions in by_name.items():
        if stage != "end" or name not in at_first:
            columns.append(column(name, versions))
            if any(item.rules for each in versions for item in each.parts):
                columns.append(_asked_column(columns[-1], versions, stage))
    return columns
