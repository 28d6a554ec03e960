"""The problems of a study that people come to several times."""

from collections.abc import Iterator

from study_app.design.compiling.design_table import MAX_SESSIONS
from study_app.design.joining.recruitment import as_list
from study_app.design.plan import Plan
from study_app.design.reading.problems import Problem
from study_app.design.schedule import sessions_each

_KEY = "design.visits"


def visit_problems(plan: Plan) -> Iterator[Problem]:
    design = plan.design
    yield from _of_completion(plan)
    if design.visit_count == 1:
        if design.visit_gap_hours:
            message = f"design.visit_gap_hours is the time between visits. Set {_KEY} to 2 or more."
            yield Problem("design.visit_gap_hours", message, [_KEY])
    elif design.staircase:
        yield Problem(
            _KEY, f"{_KEY} cannot go with a staircase, because each participant has only one."
        )
    elif plan.study.players > 1:
        yield Problem(
            _KEY,
            f"{_KEY} cannot go with several players, because a party would have to come back "
            "together, and the lobby seats whoever is there.",
        )
    elif (count := design.visit_count * sessions_each(design)) > MAX_SESSIONS:
        yield Problem(
            _KEY, f"{_KEY} gives a participant {count:,} sessions. The most is {MAX_SESSIONS:,}."
        )


def _of_completion(plan: Plan) -> Iterator[Problem]:
    table, visits = plan.study.settings.recruitment, plan.design.visit_count
    for name in ("completion_code", "completion_url") if table else ():
        key, given = f"recruitment.{name}", as_list(getattr(table, name))
        if len(given) not in (0, 1, visits):
            message = f"{key} has {len(given)} items, and {_KEY} is {visits}. Give each visit one."
            yield Problem(key, message, [_KEY])
        elif not all(given) or len(set(given)) < len(given):
            yield Problem(
                key,
                f"{key} needs a different one for each visit, or someone could claim pay for a "
                "visit that they did not make.",
            )
