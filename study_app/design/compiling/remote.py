"""What follows from recruiting on a platform.

`[recruitment]` can be added to a study whose design is locked, so these apply to a whole study
rather than to its file.
"""

from itertools import pairwise

from msgspec import UNSET, structs

from drizzle.local import USUAL_SCREEN_HZ
from study_app.design.joining.screening import FULL_RATE_FPS, MOST_RATE_FPS, CheckTable
from study_app.design.plan import Plan
from study_app.design.reading.problems import Problem
from study_app.design.study import Study

_BLURRED_UNDER_MS = 50  # At 30 frames a second, a frame waits up to 33 ms for the display.
_SHARE_OF_CAP = 0.95  # A screen that is fast enough for a cap may miss a few frames in the check.


def default_check(study: Study) -> CheckTable:
    """What the check asks for where the file does not say."""
    if own := study.kinds[0].check:
        return own
    # We cannot tell what a lab's own web game needs, and few of them can be played on a phone.
    needs_mouse = "mouse" in study.devices or not study.devices
    return CheckTable(
        mouse=needs_mouse,
        min_frame_rate_fps=_least_frame_rate(study),
        sound=_delays_sound(study) or UNSET,
    )


def _delays_sound(study: Study) -> bool:
    """A game's own option of that name is not our factor."""
    name = "audio_lag_ms"
    is_ours = any(name not in each.options for each in study.games.values())
    return is_ours and any(study.settings.design.levels_in_any_seat(name))


def _least_frame_rate(study: Study) -> float:
    levels_of = study.settings.design.levels_in_any_seat
    lags = (sorted(levels_of(name)) for name in ("latency_ms", "input_lag_ms"))
    is_fine = any(b - a < _BLURRED_UNDER_MS for levels in lags for a, b in pairwise(levels))
    cap = max(map(float, levels_of("frame_cap_fps")), default=0)
    if study.uses_frames and cap > USUAL_SCREEN_HZ:
        return min(round(_SHARE_OF_CAP * cap, 0), MOST_RATE_FPS)
    return FULL_RATE_FPS if study.uses_frames or is_fine else CheckTable().min_frame_rate_fps


def with_implied_check(study: Study) -> Study:
    """A study that has no `[check]` of its own has the default one for as long as it recruits."""
    settings = study.settings
    if settings.check and not study.check_is_implied:
        return study
    check = default_check(study) if settings.recruitment and Plan(study).plays_in_browser else None
    # A total latency cannot do without the check, so there it is a part of the design.
    is_implied = check is not None and settings.network.latency != "total"
    return structs.replace(
        study, settings=structs.replace(settings, check=check), check_is_implied=is_implied
    )


def require_reach(plan: Plan) -> None:
    """Refuse a game that the study's recruits could not play."""
    table = plan.study.settings.recruitment
    if table and table.is_always_remote and not plan.plays_in_browser:
        raise Problem(
            "recruitment.platform",
            "Prolific's participants are at their own computers, and this study's game is played "
            "where the study runs. Use a game that plays in the browser, or "
            "remove [recruitment].",
        )
