"""The codes and links with which a recruit is paid for each visit."""

import copy
from collections.abc import Iterator

from study_app.design.joining.completion import Completion, completion_of
from study_app.design.joining.recruitment import RecruitmentTable, as_list
from study_app.design.study import Study
from study_app.storage.folder import StudyFolder
from study_app.workflow.codes import bare_code, derive_code
from study_app.workflow.operation import recruitment_of


def _completion(
    folder: StudyFolder, table: RecruitmentTable, visit: int, visits: int
) -> Completion:
    """A new first code gives new later ones, so that a leaked set can be replaced."""
    first = (as_list(table.completion_code) or as_list(table.completion_url))[:1]
    about = f"completion/{visit}/{''.join(first)}"
    return completion_of(
        table, visit, visits, lambda: bare_code(derive_code(folder.secret_key(), about))[:8]
    )


def recruitment_at(folder: StudyFolder, pinned: Study, visit: int) -> RecruitmentTable | None:
    """As `recruitment_of`, with no completion code or link but this visit's."""
    table, visits = recruitment_of(folder, pinned), pinned.settings.design.visit_count
    if table is None or visits == 1:
        return table
    own = copy.copy(table)
    own.completion_code, own.completion_url, _ = _completion(folder, table, visit, visits)
    return own


def completion_notes(folder: StudyFolder, study: Study) -> Iterator[str]:
    """What the researcher has to enter on the platform, for a study of several visits."""
    table, visits = recruitment_of(folder, study), study.settings.design.visit_count
    if table is None or visits == 1 or not (table.completion_code or table.completion_url):
        return
    found = [_completion(folder, table, number + 1, visits) for number in range(visits)]
    for number, (code, url, _) in enumerate(found, 1):
        given = " and ".join(filter(None, (code, url))) or "no code and no link"
        yield f"Those who finish visit {number} get {given}"
    if any(each.is_made_up for each in found):
        yield (
            "Enter each later code in that visit's study on the platform. They are made from this "
            "folder's secret key, so take them from the machine that runs the study."
        )
    if table.platform == "sona" and len(as_list(table.completion_url)) == 1:
        yield "SONA's link grants the whole credit, so it comes after the last visit."
    if table.redirect:
        yield "Only the last visit redirects. The others end on a page that says how to come back."
