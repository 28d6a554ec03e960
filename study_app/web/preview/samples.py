"""Chooses the pages of a preview, and what each one's template is given."""

import copy
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import timedelta
from typing import NamedTuple

from study_app.design.describing.deception import deception_of
from study_app.design.describing.outline import longest_minutes
from study_app.design.factors import show_condition
from study_app.design.joining.completion import completion_of
from study_app.design.plan import Plan
from study_app.design.questions.eligibility import refused_answer
from study_app.design.statuses import ParticipantStatus
from study_app.design.steps.check import Check
from study_app.design.steps.notice import Notice
from study_app.design.steps.pages import Instructions, Page
from study_app.design.steps.play import Play, Practice
from study_app.design.steps.step import PARTY_LOST, Slot, Step
from study_app.storage.models import Participant, now
from study_app.web.participant.ending import paid_as
from study_app.workflow.playing.setbacks import Setback, Trouble

# A preview is passed around, and a real completion code in it would let anyone claim payment.
EXAMPLE_CODE = "XXXXXXXX"


class Sample(NamedTuple):
    caption: str
    template: str
    values: Mapping[str, object] = {}
    status: ParticipantStatus | None = None  # None before consent
    step: Step | None = None
    progress: float | None = None
    answers: Mapping[str, object] = {}  # that its participant has given


def chapters(plan: Plan) -> dict[str, list[Sample]]:
    return {
        "From the welcome to the end": list(_way_through(plan)),
        "What depends on the condition": list(_told(plan)),
        "Other endings": list(_other_endings(plan)),
        "When something goes wrong": list(_setbacks(plan)),
    }


def example_bonus(plan: Plan, sample: Sample) -> str:
    """What someone with 100 points is told, on the pages of those who may have played."""
    settings = plan.study.settings
    is_erased = sample.status is ParticipantStatus.WITHDRAWN and settings.on_withdrawal == "erase"
    never_played = sample.status is ParticipantStatus.SCREENED_OUT or (
        sample.status is ParticipantStatus.UNMATCHED and not sample.values.get("lost_party")
    )
    if not settings.payment or is_erased or never_played:
        return ""
    return settings.payment.outcome(settings.payment.bonus([100]))


def _way_through(plan: Plan) -> Iterator[Sample]:
    minutes = longest_minutes(plan)
    yield Sample("Welcome", "welcome", {"minutes": minutes}, progress=0)
    yield Sample("Consent", "consent", progress=0)
    yield Sample("The copy of the consent that they can save", "consent_copy")
    alike: dict[object, list[tuple[int, Step]]] = {}
    for index, step in _steps_with_every_game(plan):
        alike.setdefault(_likeness(step), []).append((index, step))
    between = list(_between_visits(plan))
    for (index, step), *others in alike.values():
        if index >= len(plan.visits[0]):
            yield from between
            between = []
        caption = step.name.capitalize()
        if others:
            caption += f" (the first of {'up to ' * plan.order.adaptive}{1 + len(others)})"
        if step not in plan.steps:
            caption += " (for another group)"
        yield _of_step(plan, caption, step)._replace(progress=_progress(plan, index))
    yield from between
    table = plan.study.settings.recruitment
    redirects = (
        table and table.redirect and not plan.study.settings.payment and not plan.study.seats_bots
    )
    redirects = redirects and not deception_of(plan)
    leaves = ". Recruits go straight back to their platform" if redirects else ""
    yield _ending(plan, f"Finished{leaves}", ParticipantStatus.FINISHED)._replace(progress=1)


def _progress(plan: Plan, index: int) -> float:
    """At one of the plan's steps. Each visit starts the bar again."""
    for steps in plan.visits:
        if index < len(steps):
            break
        index -= len(steps)
    return (1 + index) / (2 + len(steps))


def _between_visits(plan: Plan) -> Iterator[Sample]:
    if not plan.design.visits:
        return
    status, table = ParticipantStatus.BETWEEN_VISITS, plan.study.settings.recruitment
    if table:
        table = copy.copy(table)
        first = completion_of(table, 1, plan.design.visits, lambda: EXAMPLE_CODE)
        table.completion_code, table.completion_url, _ = first
    code, url = table.way_back(status, "") if table else ("", "")
    gap = timedelta(hours=plan.design.visit_gap_hours or 0)
    values = {
        "paid_as": paid_as(Participant(status=status), table),
        "code": code and EXAMPLE_CODE,
        "url": url and "/",
        "due_at": now() + gap if gap else None,
    }
    caption = "The end of each visit but the last. The next repeats the instructions and the games"
    yield Sample(caption, "between_visits", values, status, progress=1)
    back = {"is_welcomed": True}
    yield Sample("They come back for a visit", "between_visits", back, status, progress=0)


def _steps_with_every_game(plan: Plan) -> list[tuple[int, Step]]:
    """The example's steps, by their place. Other groups' games follow its last instructions."""
    steps = list(enumerate(plan.steps))
    last = max(index for index, step in enumerate(plan.visits[0]) if isinstance(step, Instructions))
    met = {_likeness(step) for step in plan.steps}
    others = [
        (last, step)
        for lesson in plan.lessons
        for step in plan.steps_of((Slot(1, 1, False, lesson.game.name, lesson.mode),))
        if isinstance(step, Instructions) and _likeness(step) not in met
    ]
    return [*steps[: last + 1], *others, *steps[last + 1 :]]


def _told(plan: Plan) -> Iterator[Sample]:
    """Each page of notices that anyone gets, and a game with a shown ping."""
    pages: dict[str, Step] = {}
    for condition in plan.conditions:
        if noticed := plan.study.notices(condition):
            steps = plan.steps_of((Slot.of(1, 1, False, condition, 1).told(plan.study, condition),))
            notice = next(each for each in steps if isinstance(each, Notice))
            first = next(each for each in plan.steps if type(each) is Play)
            levels = show_condition({name: condition[name] for name in noticed})
            pages[f"The notice for {levels}"] = replace(notice, heading=first.heading)
    yield from (_of_step(plan, caption, step) for caption, step in pages.items())
    if plan.shows_ping and not all(each.draws_ping for each in plan.study.kinds):
        game = next(each for each in plan.steps if type(each) is Play)
        level = max(each.told.shown_ping_ms for each in plan.treatments)
        yield _of_step(
            plan, "Where the ping is shown, once a game has begun", game, example_ping=level
        )


def _likeness(step: Step) -> object:
    """It is equal for pages that differ only in a number, such as that of their session."""
    if isinstance(step, Instructions):
        return step.heading, *step.texts
    return step.name, *(each.name for each in (step.questions if isinstance(step, Page) else ()))


def _of_step(plan: Plan, caption: str, step: Step, **values: object) -> Sample:
    """A kind of step that has a view of its own has a template of its name."""
    own = plan.page if isinstance(step, Play) else step.name
    template = "page" if isinstance(step, Page) else own
    return Sample(caption, template, values, ParticipantStatus.ACTIVE, step)


def _ending(plan: Plan, caption: str, status: ParticipantStatus) -> Sample:
    table = plan.study.settings.recruitment
    code, url = table.way_back(status, "") if table else ("", "")
    values: dict[str, object] = {"code": code and EXAMPLE_CODE, "url": url and "/"}
    if plan.study.seats_bots and status is not ParticipantStatus.SCREENED_OUT:
        values["bots"] = plan.study.seats - plan.study.players
    if status is not ParticipantStatus.SCREENED_OUT:
        values["misled"] = deception_of(plan)
    return Sample(caption, "done", values, status)


def _without_players(plan: Plan) -> Iterator[Sample]:
    table, status = plan.study.settings.recruitment, ParticipantStatus.UNMATCHED
    endings: dict[str, dict[str, str]] = {
        "They wait for other players in vain": {},
        "They lose their party": {PARTY_LOST: ""},
    }
    if plan.study.fills_seats:
        del endings["They wait for other players in vain"]
        shown = _ending(plan, "They finish, having played with a bot", ParticipantStatus.FINISHED)
        yield shown._replace(values={**shown.values, "bots": 1})
    for caption, passed in endings.items():
        paid = paid_as(Participant(status=status, passed=passed), table)
        shown = _ending(plan, caption, paid or status)
        more = {"paid_as": paid, "own_code": "P001", "lost_party": bool(passed)}
        yield shown._replace(values={**shown.values, **more}, status=status)


def _other_endings(plan: Plan) -> Iterator[Sample]:
    yield Sample("They do not consent", "declined")
    yield Sample("They ask to withdraw", "withdraw", status=ParticipantStatus.ACTIVE)
    yield _ending(plan, "They have withdrawn", ParticipantStatus.WITHDRAWN)
    if plan.study.settings.check:
        yield _ending(plan, "They fail the check", ParticipantStatus.SCREENED_OUT)
    if question := next((each for each in plan.study.questions["before"] if each.eligible), None):
        shown = _ending(plan, "They are not eligible", ParticipantStatus.SCREENED_OUT)
        yield shown._replace(answers={question.name: refused_answer(question)})
    if plan.study.players > 1:
        yield from _without_players(plan)
    stopped = _ending(plan, "Their games keep failing", ParticipantStatus.STOPPED)
    if deception_of(plan):
        yield stopped._replace(values={**stopped.values, "misled": None, "may_end": True})
    else:
        yield stopped
    yield _ending(plan, "The experimenter ends their part", ParticipantStatus.ABANDONED)
    yield Sample("The study is closed or full", "closed")


def _setbacks(plan: Plan) -> Iterator[Sample]:
    if check := next((step for step in plan.steps if isinstance(step, Check)), None):
        yield _of_step(plan, "A try at the check fails", check, problems=["round_trip"])
    game = next(
        step for step in plan.steps if isinstance(step, Play) and not isinstance(step, Practice)
    )
    interrupted = Trouble(Setback.INTERRUPTED, is_last_try=True, may_stop=False)
    yield _of_step(plan, "A game is interrupted", game, trouble=interrupted)
    failed = Trouble(Setback.FAILURE, is_last_try=False, may_stop=True)
    yield _of_step(plan, "A game fails several times", game, trouble=failed)
    if table := plan.study.settings.recruitment:
        yield Sample("They come without their link", "unlinked")
        proof = {"needs_code": table.platform != "prolific"}
        yield Sample("They open their link again elsewhere", "elsewhere", proof)
    yield Sample("They resume with a code", "resume")
    yield Sample("They come back to a browser that they left", "moved", {"left_at": now()})
    yield Sample("Someone else has taken over the browser", "replaced")
    yield Sample("They use an old tab", "out_of_date", status=ParticipantStatus.ACTIVE)
    yield Sample("Their browser blocks cookies", "cookies")
