"""The plan's rules for exclusion, in words."""

from collections.abc import Iterator

from study_app.design.analysis_plan import ExcludeTable
from study_app.design.plan import Plan
from study_app.design.wording.prose import either


def idle_rules(rules: ExcludeTable, plan: Plan) -> Iterator[str]:
    """What is said of a rule about attention that could never leave anyone out."""
    times = {"session": plan.session_count, "block": max(len(e.blocks) for e in plan.groups)}
    most = sum(
        times[stage] * plan.design.visit_count if stage in times else 1
        for stage, asked in plan.study.questions.items()
        for each in asked
        if each.is_check
    )
    if not most and ("attention" in rules.flags or rules.attention_failures):
        yield (
            "The study has no attention check, so nobody can fail one. To add one, give a question "
            "the key expect."
        )
    elif (rules.attention_failures or 0) > most:
        yield f"Nobody can fail {rules.attention_failures}, since a person meets at most {most}."


def failures_in_words(count: int) -> str:
    return "an attention check" if count == 1 else f"{count} or more attention checks"


def flags_in_words(flags: list[str]) -> str:
    """Such as "flagged “focus lost” or “stalled”"."""
    return "flagged " + either(f"“{each.replace('_', ' ')}”" for each in flags)


def rules_in_words(rules: ExcludeTable, plan: Plan) -> Iterator[str]:
    has_parties = plan.study.players > 1
    with_party = ", with their whole party" * has_parties
    if rules.flags and plan.design.staircase:
        yield (
            f"Whoever has a session {flags_in_words(rules.flags)} is left out{with_party}, since a "
            "threshold rests on all of its comparisons."
        )
    elif rules.flags:
        for_all = ", for all who played in it" * has_parties
        yield f"A session that is {flags_in_words(rules.flags)} is left out{for_all}."
    if count := rules.attention_failures:
        yield f"Whoever fails {failures_in_words(count)} is left out{with_party}."
