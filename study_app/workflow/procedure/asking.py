"""Which of a page's questions one participant gets."""

from collections.abc import Sequence

from study_app.design.questions.branching import by_name, narrowed
from study_app.design.questions.question import Question
from study_app.design.settings import VISIT
from study_app.design.steps.pages import Page, Rating
from study_app.design.steps.step import Step
from study_app.storage.models import Participant, Session


def questions_of(participant: Participant, page: Page) -> Sequence[Question]:
    """Without those that their conditions or earlier pages rule out. Most pages load nothing."""
    if not any(each.show_if for each in page.questions):
        return page.questions
    sessions = _sessions_of(participant, page)
    positions = {0, *(each.position for each in sessions)}
    given = [(a.question, a.value) for a in participant.answers if a.position in positions]
    known = by_name(participant.study.questions)
    conditions = [{VISIT: each.visit, **each.condition} for each in sessions]
    return narrowed(page.questions, known, given, conditions)


def _sessions_of(participant: Participant, page: Page) -> list[Session]:
    """Those that a page asks about: one, a block, or all."""
    sessions, last = participant.ordered_sessions, participant.session_at(page.position)
    if last is None:
        return sessions
    if isinstance(page, Rating):
        return [last]
    return [each for each in sessions if (each.visit, each.block) == (last.visit, last.block)]


def has_none_left(participant: Participant, step: Step) -> bool:
    """Whether it is a page of questions, of which they get none."""
    return isinstance(step, Page) and bool(step.questions) and not questions_of(participant, step)
