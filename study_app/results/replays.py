"""What the dashboard shows of recordings."""

import base64
import contextlib
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from drizzle import DrizzleError, streaming
from drizzle.engine import COLUMNS, PALETTE, ROWS
from drizzle.errors import RecordingError
from drizzle.match import RECORDING_FILE, Recording, cursors, flashes, replay
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Attempt, Participant
from study_app.workflow.playing.launch import folder_of


def read_recording(folder: StudyFolder, attempt: Attempt) -> Recording:
    try:
        with (folder_of(folder, attempt) / RECORDING_FILE).open("rb") as file:
            recording = Recording.read(file)
    except FileNotFoundError:
        raise RecordingError(
            "This attempt has no recording: it never began, its server was killed, "
            "or the game is not Drizzle's."
        ) from None
    # The code to run is the participant's pinned copy, in the folder as it is named today.
    game = attempt.session.participant.study.game(attempt.treatment.game.name)
    match = replace(recording.match, game=game.locate(folder), source=game.source)
    return replace(recording, match=match)


def replay_document(folder: StudyFolder, attempt: Attempt) -> dict[str, Any]:
    """Every frame in the `sprites` mode, and a `problem` unless the replay bears the data out."""
    frames, undrawn, flashed, problem = [], [], None, None
    places: list[tuple[float, float] | None] = []
    layout = {"columns": COLUMNS, "rows": ROWS, "palette": list(PALETTE.values())}
    try:
        recording, encoder = read_recording(folder, attempt), streaming.find("sprites").encoder()
        undrawn, flashed = recording.undrawn, msgspec.to_builtins(flashes(recording))
        places = cursors(recording)
        if glyphs := recording.match.lettering.glyphs:
            layout["glyphs"] = base64.b64encode(glyphs).decode()
        for scene in replay(recording):
            frames.append(base64.b64encode(encoder.encode(scene)).decode())
        if recording.score != attempt.score:
            problem = f"The replay scores {recording.score}, but the study has {attempt.score}."
    except DrizzleError as error:
        problem = str(error)
    return {
        "layout": layout,
        "frames": frames,
        "undrawn": undrawn,
        "flashes": flashed,
        "cursors": places,
        "problem": problem,
    }


class Trace(NamedTuple):
    label: str
    points: list[tuple[float, float]]  # the fraction of the game, and measured minus requested


class Chart(NamedTuple):
    traces: list[Trace]
    low_ms: int
    high_ms: int


def latency_chart(folder: StudyFolder, participant: Participant) -> Chart:
    traces = []
    for attempt in (each for session in participant.sessions for each in session.attempts):
        session, requested = attempt.session, attempt.expected_rtt_ms
        with contextlib.suppress(RecordingError):
            recording = read_recording(folder, attempt)
            last = max(recording.last_tick, 1)
            points = [(tick / last, ms - requested) for tick, ms in recording.round_trips]
            label = "practice" if session.is_practice else str(session.position)
            traces.append(Trace(label, points))
    errors = [0.0, *(error for trace in traces for _, error in trace.points)]
    return Chart(traces, int(min(errors) // 5 * 5), int(max(errors) // 5 * 5 + 5))
