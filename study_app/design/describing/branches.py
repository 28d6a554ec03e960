"""What `check` and `preview` say of the questions that screen, and of those that only some get."""

from collections.abc import Iterator

from study_app.design.plan import Plan
from study_app.design.questions.branching import behind, by_name, rule_in_words
from study_app.design.questions.eligibility import criterion, giveaways
from study_app.design.questions.question import Question


def telling_factors(plan: Plan, question: Question) -> list[str]:
    """Those of which a participant may learn their level, from whether they are asked this."""
    known = by_name(plan.study.questions)
    chain = [question, *(known[name] for name in behind(question, known) if name in known)]
    rules = (rule for each in chain for rule in each.rules.items())
    return sorted({name for name, levels in rules if set(plan.levels.get(name, ())) - set(levels)})


def notes_on(question: Question) -> Iterator[str]:
    """A preview shows them with the question."""
    if question.rules:
        yield f"[Asked only if {rule_in_words(question)}.]"
    if question.eligible:
        yield f"[Not shown: to go on, the answer must be {criterion(question)}.]"


def branch_lines(plan: Plan) -> Iterator[str]:
    study = plan.study
    asked = by_name(study.questions).values()
    if screening := [each for each in asked if each.eligible]:
        yield "Eligible: " + "; ".join(f"{each.name} is {criterion(each)}" for each in screening)
        yield "  Anyone else is screened out, and only the answers that ruled them out are kept."
        yield from (f"  {each}" for each in giveaways(study.questions["before"]))
        table = study.settings.recruitment
        if table and not (table.screened_out_code or table.screened_out_url):
            yield "  They get no code. Give them a recruitment.screened_out_code or screened_out_url."
    for question in (each for each in asked if each.rules):
        yield f"Branch: {question.name} is asked only if {rule_in_words(question)}"
    telling = {each.name: found for each in asked if (found := telling_factors(plan, each))}
    if factors := sorted({name for each in telling.values() for name in each}):
        yield (
            f"Blinding: whether they are asked {', '.join(telling)} can tell participants their "
            f"level of {' and '.join(factors)}. To keep them blind, ask in every condition."
        )
