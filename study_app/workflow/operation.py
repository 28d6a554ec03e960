"""Reads the settings for running a study, as they are now.

People who are under way must not depend on the study file. So a copy of it is kept whenever it can
be read, and while it cannot, that copy counts.
"""

import contextlib
import re
from functools import lru_cache
from pathlib import Path

from drizzle import DrizzleError
from drizzle.files import check_size, read_text, write_durably
from study_app.design.compiling.studyfile import read_operation
from study_app.design.joining.recruitment import RecruitmentTable
from study_app.design.joining.sites import NamedSite, read_site
from study_app.design.labels import Label, Labels, read_labels, study_labels
from study_app.design.operation import Operation
from study_app.design.reading.toml import MOST_MB, read_toml
from study_app.design.settings import Settings
from study_app.design.study import Study
from study_app.storage.folder import StudyFolder

_COPY = "last-readable-study.toml"
# Before the first table, since further down it would be an option or a factor of that name.
_NAMES_A_SITE = re.compile(r"(?:(?![ \t]*\[).*\n)*?[ \t]*site\b", re.IGNORECASE)


def current_operation(folder: StudyFolder, pinned: Study | None = None) -> Operation:
    """If there is neither a file nor a copy that can be read, a pinned study's settings count."""
    copy = folder.run_file(_COPY)
    for path in (folder.study_file, copy):
        with contextlib.suppress(OSError, DrizzleError):
            check_size(path, MOST_MB)
            if operation := _read(path, path.stat().st_mtime_ns, path.read_bytes(), copy):
                return operation
    return Operation.of(pinned.settings if pinned else Settings())


def current_labels(folder: StudyFolder, study: Study) -> Labels:
    return study_labels(study, chosen_labels(folder))


def chosen_labels(folder: StudyFolder) -> dict[str, Label]:
    for path in (folder.study_file, folder.run_file(_COPY)):
        with contextlib.suppress(DrizzleError):
            return read_labels(read_toml(path))
    return {}


def current_site(folder: StudyFolder) -> NamedSite | None:
    """A file that names a site must be sound. Its copy will not do in its place, because that may
    have come from another machine, with the whole folder."""
    path = folder.study_file if folder.study_file.exists() else folder.run_file(_COPY)
    try:
        raw = read_toml(path)
    except DrizzleError:
        text = ""
        with contextlib.suppress(DrizzleError):
            check_size(path, MOST_MB)
            text = read_text(path)
        if _NAMES_A_SITE.match(text):
            raise
        return None
    return read_site(raw)


def site_named(folder: StudyFolder, name: str) -> NamedSite:
    """For someone who enrolled at this site, whatever the study file says now."""
    with contextlib.suppress(DrizzleError):
        if site := current_site(folder):
            return site._replace(name=name)
    return NamedSite(name)


def recruitment_of(folder: StudyFolder, pinned: Study) -> RecruitmentTable | None:
    """The codes and links for someone who enrolled under this study.

    They are the file's present ones, unless the study has since left that person's platform.
    """
    then, now = pinned.settings.recruitment, current_operation(folder, pinned).recruitment
    return now if then and now and now.platform == then.platform else then


@lru_cache(maxsize=16)  # The orchestrator asks whenever it wakes while people queue.
def _read(path: Path, changed_at: int, content: bytes, copy: Path) -> Operation | None:
    try:
        operation = read_operation(path)
    except DrizzleError:
        return None
    if path != copy:
        with contextlib.suppress(OSError):  # A full disk must not hide the file's settings.
            write_durably(copy, content)
    return operation
