"""The plan's rules for exclusion: which a study can have, and how they are put into words."""

from collections.abc import Iterator

from study_app.design.analysis_plan import ANALYSIS, ExcludeTable
from study_app.design.plan import Plan
from study_app.design.reading.problems import Problem, report
from study_app.design.wording.prose import either

EXCLUDE = f"{ANALYSIS}.exclude"


def check_rules(rules: ExcludeTable, plan: Plan) -> None:
    """It reports a rule about attention that could never leave anyone out."""
    times = {"session": plan.session_count, "block": max(len(e.blocks) for e in plan.groups)}
    most = sum(
        times[stage] * plan.design.visit_count if stage in times else 1
        for stage, asked in plan.study.questions.items()
        for each in asked
        if each.is_check
    )
    none = "The study has no attention check. Give a question the key expect, or remove this rule."
    if "attention" in rules.flags and not most:
        report(Problem(f"{EXCLUDE}.flags", none))
    if (rules.attention_failures or 0) > most:
        fewer = f"Nobody can fail {rules.attention_failures}, since a person meets at most {most}."
        report(Problem(f"{EXCLUDE}.attention_failures", fewer if most else none))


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
