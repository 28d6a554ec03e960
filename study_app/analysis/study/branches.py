"""What it means for an outcome that its question was not always asked."""

from study_app.analysis.dataset import Outcome, why_only_described
from study_app.analysis.study.data import StudyData
from study_app.design.questions.answer_sets import in_words
from study_app.design.questions.branch_rules import ASKED
from study_app.design.questions.branching import behind, by_name
from study_app.design.questions.question import Question
from study_app.design.wording.prose import either


def when_asked(data: StudyData, question: Question) -> str:
    """What follows "only if", in the report's words."""
    said = []
    for name, values in question.rules.items():
        label, is_factor = data.labels(name), name in data.factor_columns
        wanted = either(map(label.amount, values)) if is_factor else in_words(values)
        said.append(f"{label.noun} was {wanted}")
    return " and ".join(said)


def as_asked(data: StudyData, question: Question, outcome: Outcome) -> Outcome:
    """It is analysed in the conditions, and for the people, that it was asked of.

    An answer that was given after a game may depend on the condition. If such an answer decides who
    is asked, each condition has other people and sessions, and a test would compare unlike with unlike.
    """
    if not (items := [each for each in question.parts if each.rules]):
        return outcome
    when = " and ".join(dict.fromkeys(when_asked(data, each) for each in items))
    said = f"“{outcome.label.text}” was asked only if {when}."
    known = {name: q for plan in data.plans for name, q in by_name(plan.study.questions).items()}
    before = {each.name for plan in data.plans for each in plan.study.questions["before"]}
    deciding = {name for each in items for name in behind(each, known) if name in known}
    column = question.name + ASKED
    asked = {row["participant"] for row in data.sessions if row.get(column, 1)}
    unasked = (row["participant"] for row in data.people if row["participant"] not in asked)
    return outcome._replace(
        asked_if=said,
        asked_at=[
            (factor, levels)
            for each in items
            for name, levels in each.rules.items()
            for factor in outcome.over
            if factor == data.factor_columns.get(name, name)
        ],
        left_out={**dict.fromkeys(unasked, "was not asked it"), **outcome.left_out},
        untested=why_only_described(said) if deciding - before else "",
    )
