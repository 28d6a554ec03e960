"""The columns that only a study with a shown ping, or one that misleads, has."""

from collections.abc import Sequence

from study_app.design.describing.deception import deception_of
from study_app.design.plan import shared_plan
from study_app.design.steps.flags import OF_TOLD
from study_app.design.study import Study
from study_app.results.columns.column import Column
from study_app.workflow.procedure.debriefing import was_debriefed


def _flag(name: str) -> str:
    return f"The flag {name} means that {OF_TOLD[name]}."


def ping_columns(studies: Sequence[Study]) -> list[Column]:
    return any(shared_plan(each).shows_ping for each in studies) * [
        Column(
            "pings_shown",
            "number",
            "How many readings of the shown ping were on screen, at one a second, by the client's "
            f"own count. {_flag('ping_not_shown')}",
            lambda s: s.attempt.pings_shown if s.attempt else None,
        ),
        Column(
            "shown_ping_mean_ms",
            "number",
            "The mean of the readings of the shown ping that were on screen.",
            lambda s: s.attempt.shown_ping_mean_ms if s.attempt else None,
        ),
    ]


def debrief_columns(studies: Sequence[Study]) -> list[Column]:
    return any(deception_of(shared_plan(each)) for each in studies) * [
        Column(
            "debriefed",
            "boolean",
            "Whether they were sent the last page, which says how they were misled. Empty if they "
            f"met nothing that misleads. {_flag('after_debrief')}",
            lambda s: was_debriefed(s.participant),
        )
    ]
