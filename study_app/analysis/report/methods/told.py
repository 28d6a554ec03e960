"""What participants were told and shown of their conditions, and whether that misled them."""

from collections.abc import Iterator

from study_app.analysis.report.methods.topic import Detail, Topic
from study_app.analysis.report.text import gap
from study_app.analysis.study.data import StudyData
from study_app.design.describing.deception import deception_of, empty_notices
from study_app.design.describing.hypotheses import factor_noun
from study_app.design.factors import level_key
from study_app.design.statuses import Kind
from study_app.design.wording.prose import count, listed


def add_told(topic: Topic, data: StudyData) -> None:
    """Those analysed share their treatments, and so the texts of their notices."""
    plan = data.plans[0]
    if not (plan.design.notices or plan.shows_ping):
        return
    rows = [
        [data.labels(name).text, data.labels(name).amount(level), text or "(no notice)"]
        for name, texts in (plan.design.notices or {}).items()
        for level in plan.levels[name]
        if (text := texts.get(level_key(level))) is not None
    ]
    table = topic.table(
        "notices",
        "The notices, as they were written in Markdown.",
        ["Factor", "Level", "Notice"],
        rows,
    )
    said = f"Before a session, participants read the notice for its condition ({table})."
    topic.say(*_ping(data), said * bool(table), *_deception(data))


def _ping(data: StudyData) -> Iterator[str]:
    plan = data.plans[0]
    if not plan.shows_ping:
        return
    is_on_game = all(each.in_browser or each.draws_ping for each in plan.study.kinds)
    where = "at the edge of the game" if is_on_game else "on the study's page, apart from the game"
    yield (
        f"A ping was shown {where}. It was generated and not measured, and had the condition's level "
        "as its mean."
    )
    yield Detail("The shown ping changed once a second, and drifted and rose in short bursts.")
    if missed := sum("ping_not_shown" in (row["flags"] or "") for row in data.played):
        yield f"In {count(missed, 'session')}, it was on screen for less than half of a game."


def _deception(data: StudyData) -> Iterator[str]:
    plan = data.plans[0]
    if not (found := deception_of(plan)):
        return
    empty = sorted({name for each in plan.treatments for name in empty_notices(each)})
    nouns = listed(factor_noun(name, data.labels) for name in empty)
    how = ["the shown ping was not always the true one"] * found.by_ping
    how += [f"{nouns} changed nothing but the notice"] * found.by_notice
    yield f"The study used deception: {', and '.join(how)}."
    yield "Those who had been misled were debriefed on the last page, once their part had ended."
    missed = sum(row.get("debriefed") is False for row in data.participants)
    if missed and data.kind is not Kind.SIMULATED:
        yield f"{count(missed, 'participant')} had been misled and had not seen that page."
        yield gap("how they were debriefed")
    yield gap("why the deception was needed, and which board approved it")
