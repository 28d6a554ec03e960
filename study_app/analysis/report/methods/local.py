"""The methods' sentences about the player's own machine."""

from collections.abc import Iterator
from statistics import median

from study_app.analysis.study.data import StudyData
from study_app.design.kinds import kind_of
from study_app.design.wording.numerals import in_full
from study_app.storage.models import VIRTUAL_BACKEND


def local_sentences(data: StudyData) -> Iterator[str]:
    clients = {each.client for plan in data.plans for each in plan.treatments}
    if any(each.input_lag_ms for each in clients):
        yield "Input lag held each of the devices' events in the client, and no technique undid it."
    if any(each.cursor == "delayed" for each in clients):
        yield "A delayed cursor was drawn in each frame, where the game had the pointer."
    if any(each.frame_cap_fps for each in clients):
        yield (
            "Under a frame cap the game got only every so many of the screen's refreshes."
            if kind_of(data.treatment).in_frame
            else "Under a frame cap the client left frames out, and the game kept its speed."
        )
    if any(each.frame_jitter_ms for each in clients):
        yield "Frame jitter drew each frame late by a uniformly random time from 0 to its level."
    if any(each.frame_loss_percent for each in clients):
        yield "Frames were lost independently, in the client."
    live = [row for row in data.played if row["backend"] != VIRTUAL_BACKEND]
    if times := _measured(live, "input_to_frame_p50_ms"):
        yield (
            f"The sessions' median time from an input to the drawing of its first frame ran from "
            f"{min(times):.0f} to {max(times):.0f} ms, without the input device's and the screen's own lag."
        )
    if rates := _measured(live, "refresh_rate_hz"):
        yield f"The median refresh rate was {median(rates):.0f} Hz."
    if live and data.base_lag_ms is not None:
        yield (
            f"The input device and the screen had a lag of their own of {in_full(data.base_lag_ms)} ms, "
            "as measured in the lab, which came on top of every condition."
        )


def _measured(rows: list[dict[str, object]], name: str) -> list[float]:
    return [cell for row in rows if isinstance(cell := row.get(name), int | float)]
