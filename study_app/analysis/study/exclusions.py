"""Whom and which sessions the analysis plan's rules leave out."""

from collections import defaultdict
from collections.abc import Sequence

from study_app.design.analysis_plan import ExcludeTable
from study_app.design.hypotheses.exclusion import failures_in_words, flags_in_words
from study_app.storage.models import Participant
from study_app.workflow.playing.flags import session_flags
from study_app.workflow.procedure.debriefing import is_after_debrief

BY_THE_PLAN = "which the analysis plan rules out"


def inattentive(rules: ExcludeTable, people: Sequence[Participant]) -> dict[str, str]:
    most = rules.attention_failures
    return {
        each.code: f"failed {failures_in_words(most)}, {BY_THE_PLAN}"
        for each in people
        if most and len(each.failed_checks()) >= most
    }


def flagged_sessions(rules: ExcludeTable, people: Sequence[Participant]) -> list[tuple[str, int]]:
    """By code and position. A party shares its order, and a match goes whole."""
    positions: dict[int | None, set[int]] = defaultdict(set)
    for person in people if rules.flags else ():
        own = (each for each in person.ordered_sessions if {*session_flags(each)} & {*rules.flags})
        positions[person.party_id].update(each.position for each in own)
    return [(each.code, at) for each in people for at in sorted(positions[each.party_id])]


def without_sessions(rules: ExcludeTable, people: Sequence[Participant]) -> dict[str, str]:
    """Those of whom the flags leave nothing. A threshold rests on all of its comparisons."""
    flagged, found = set(flagged_sessions(rules, people)), {}
    codes, named = {code for code, _ in flagged}, flags_in_words(rules.flags)
    for person in (each for each in people if each.code in codes):
        played = (e for e in person.ordered_sessions if e.completed and not is_after_debrief(e))
        if person.plan.design.staircase:
            found[person.code] = f"had a comparison {named}, {BY_THE_PLAN}"
        elif all((person.code, each.position) in flagged for each in played):
            found[person.code] = f"had only sessions {named}, {BY_THE_PLAN}"
    return found
