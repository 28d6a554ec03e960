"""Which version of jitter a study is pinned with."""

from study_app.design.settings import Settings
from study_app.design.study import Study
from study_app.design.treatment import JITTER_VERSION


def jitter_version(settings: Settings, running: Study | None) -> int:
    return JITTER_VERSION if any(settings.design.factors.get("jitter_ms", ())) else 1
