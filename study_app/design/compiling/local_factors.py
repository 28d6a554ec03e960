"""Checks that the impairments of the player's own machine can apply, and says what they come to."""

from collections.abc import Iterator, Mapping

from drizzle import FRAME_RATE
from drizzle.engine import About
from study_app.design.factors import show_condition
from study_app.design.kinds import kind_of
from study_app.design.plan import Plan
from study_app.errors import StudyError

_LONGEST_PAUSE_MS = 5000
USUAL_SCREEN_HZ = 60


def check_local_factors(plan: Plan, games: Mapping[str, About]) -> None:
    stairs = plan.design.staircase
    if stairs and stairs.factor == "frame_cap_fps" and plan.treatments[-1].client.frame_cap_fps:
        raise StudyError(
            "A staircase cannot vary frame_cap_fps. It lowers its level to make the difference "
            "smaller, and a lower cap makes it larger."
        )
    for condition, treatment in zip(plan.conditions, plan.treatments, strict=True):
        local, where = treatment.client.local(), f"With {show_condition(condition)}"
        in_frame = kind_of(treatment).in_frame
        if local.cursor == "delayed" and not (in_frame or games[treatment.game.name].uses_pointer):
            raise StudyError(
                f"{where}: {treatment.game.name} has no pointer, so no cursor to delay."
            )
        if 0 < local.frame_cap_fps < 1:
            raise StudyError(f"{where}: frame_cap_fps must be at least 1, or 0 for no cap.")
        apart_ms = 1000 / (local.frame_cap_fps or 1) if in_frame else local.frame_time_ms
        if local.frame_jitter_ms > apart_ms:
            raise StudyError(
                f"{where}: frames are {apart_ms:.0f} ms apart, so frame_jitter_ms cannot "
                "be more than that. Lower it, or set a lower frame_cap_fps."
            )
        if local.longest_pause_ms > _LONGEST_PAUSE_MS:
            raise StudyError(
                f"{where}: the picture could stand still for {local.longest_pause_ms / 1000:.1f} s, "
                f"and the most is {_LONGEST_PAUSE_MS // 1000} s. Lower frame_loss_percent, or raise "
                "frame_cap_fps."
            )
    caps = _drizzle_caps(plan)
    if caps and min(caps) >= FRAME_RATE:
        raise StudyError(
            f"frame_cap_fps would change nothing, because the game has {FRAME_RATE} frames a second."
        )


def _drizzle_caps(plan: Plan) -> set[float]:
    ticking = (each for each in plan.treatments if kind_of(each).frame_rate_fps)
    return {each.client.frame_cap_fps for each in ticking} - {0}


def local_notes(plan: Plan) -> Iterator[str]:
    """What `check` says, where a player would not meet what the levels suggest."""
    for cap in sorted(_drizzle_caps(plan)):
        ticks = FRAME_RATE / cap
        if ticks < 1:
            yield f"Frame cap: {cap:g} is the same as none, since the game has {FRAME_RATE} frames a second."
        elif abs(ticks - round(ticks)) > 0.01:
            short, long = (1000 * (int(ticks) + more) / FRAME_RATE for more in (0, 1))
            yield (
                f"Frame cap: {cap:g} does not divide {FRAME_RATE}, so frames are now {short:.0f} ms "
                f"and now {long:.0f} ms apart."
            )
    if any(each.client.input_lag_ms and each.compensation.time_warp for each in plan.treatments):
        yield "Input lag: time warp makes up for the network alone, and leaves this lag as it is."
    clients = [each.client for each in plan.treatments if kind_of(each).in_frame]
    for cap in sorted({each.frame_cap_fps for each in clients} - {0}):
        if cap > USUAL_SCREEN_HZ:
            yield f"Frame cap: {cap:g} needs a screen that is at least so fast. On others it is flagged."
        elif abs((refreshes := USUAL_SCREEN_HZ / cap) - round(refreshes)) > 0.01:
            yield (
                f"Frame cap: a game gets a divisor of the screen's rate, so {cap:g} gives "
                f"{USUAL_SCREEN_HZ / (int(refreshes) + 1):.3g} on a {USUAL_SCREEN_HZ} Hz screen."
            )
    if any(each.frame_jitter_ms and not each.frame_cap_fps for each in clients):
        yield "Frame jitter: with no frame cap it also lowers the frame rate. Add frame_cap_fps = [30]."
