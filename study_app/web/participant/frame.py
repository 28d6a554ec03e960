"""Sets what the frame round every page shows: the title, the progress, the footer and the contact."""

from collections.abc import Callable

from flask import g

from drizzle import DrizzleError
from study_app.design.compiling.studyfile import default_plan
from study_app.design.joining.recruitment import RecruitmentTable
from study_app.design.plan import Plan
from study_app.design.statuses import SessionStatus
from study_app.design.steps.play import Play
from study_app.storage.models import Participant
from study_app.web import visitor
from study_app.web.site import site
from study_app.workflow.experimenter.versions import current_plan
from study_app.workflow.operation import current_operation, recruitment_of
from study_app.workflow.people import bonuses, enrolment, moving


def newcomers_page(step: str) -> Plan:
    """This raises while the study file is broken, because nobody can enrol then."""
    plan = current_plan(site().database)
    g.step, g.study, g.progress = step, plan.study, 0
    return plan


def anyones_page(step: str) -> None:
    """For a page that must work while the study file is broken. It then shows the newest version."""
    try:
        newcomers_page(step)
    except DrizzleError:
        with site().database.read() as tx:
            versions = enrolment.pinned_versions(tx)
            g.step, g.study = step, versions[0].study if versions else default_plan().study


def participants_page(participant: Participant, step: str) -> None:
    g.participant, g.study = participant, participant.study
    g.step, g.progress = step, participant.fraction_done
    g.skipped = _last_game_skipped(participant)


def _last_game_skipped(participant: Participant) -> bool:
    statuses = {each.position: each.status for each in participant.sessions}
    if SessionStatus.MISSING not in statuses.values():
        return False
    met = (statuses.get(step.position) for step in participant.steps if isinstance(step, Play))
    over = [each for each in met if each not in (None, SessionStatus.PENDING)]
    return over[-1:] == [SessionStatus.MISSING]


def _contact() -> str:
    pinned = g.study.settings.contact if "study" in g else ""
    try:
        return current_operation(site().folder).contact or pinned
    except OSError:  # The page that says that the study's folder cannot be used asks too.
        return pinned


def _recruitment() -> RecruitmentTable | None:
    if "study" in g:
        return recruitment_of(site().folder, g.study)
    return None


def _return_code() -> str:
    return moving.return_code(site().secret_key, g.participant.id, g.participant.consented_at)


# These are functions, so that only the pages that show them pay for them.
TEMPLATE_HELPERS: dict[str, Callable[[], object]] = {
    "browser_mark": visitor.mark,
    "contact": _contact,
    "recruitment": _recruitment,
    "return_code": _return_code,
    "told_bonus": lambda: bonuses.told_bonus(g.participant),
}
