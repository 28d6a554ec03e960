"""Which version of jitter a study uses."""

from drizzle.network import JITTER_VERSION
from study_app.design.settings import Settings
from study_app.design.study import Study


def jitter_version(settings: Settings, running: Study | None) -> int:
    """The one that the file names, or else the one that people have met, or else the newest."""
    if not _has_jitter(settings):
        return 1
    kept = running.jitter_version if running and _has_jitter(running.settings) else None
    return settings.network.jitter_version or kept or JITTER_VERSION


def _has_jitter(settings: Settings) -> bool:
    return any(settings.design.factors.get("jitter_ms", ()))


def older_jitter_notice(study: Study) -> str | None:
    if not _has_jitter(study.settings) or study.jitter_version == JITTER_VERSION:
        return None
    return (
        f"This study keeps version {study.jitter_version} of jitter, which lifts the mean round trip, "
        f"so that all its participants meet the same. To move on, put jitter_version = {JITTER_VERSION} "
        "under [network] in study.toml. The balance then starts again, and the two versions are not "
        "analysed together."
    )
