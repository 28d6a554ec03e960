"""The one definition of every exported column."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from study_app.design.factors import FACTORS
from study_app.design.questions import Question, Stage
from study_app.design.study import Study
from study_app.models import Attempt, Participant, Session
from study_app.workflow.flags import MEANINGS, session_flags

ColumnType = Literal["string", "integer", "number", "boolean", "datetime"]
Cell = str | int | float | bool | datetime | None


class Source(NamedTuple):
    """What a row is about."""

    participant: Participant
    answers: dict[tuple[int, str], Any]  # by position and question
    session: Session | None = None
    attempt: Attempt | None = None


class Column(NamedTuple):
    name: str
    type: ColumnType
    description: str
    value: Callable[[Source], Cell]


def _of(
    part: str, name: str, kind: ColumnType, description: str, attribute: str | None = None
) -> Column:
    def value(source: Source) -> Cell:
        owner = getattr(source, part)
        cell: Cell = None if owner is None else getattr(owner, attribute or name)
        return cell

    return Column(name, kind, description, value)


def _measured(name: str, kind: ColumnType, description: str) -> Column:
    return Column(
        name, kind, description, lambda s: s.attempt.measurements.get(name) if s.attempt else None
    )


PARTICIPANT = _of("participant", "participant", "string", "The participant's code.", "code")
POSITION = _of("session", "position", "integer", "The session's place in the order, from 1.")

ABOUT_PARTICIPANT = [
    _of("participant", "kind", "string", "real, pilot or simulated."),
    _of("participant", "participant_status", "string", "active, finished or abandoned.", "status"),
    Column(
        "sequence",
        "integer",
        "The participant's row of the Williams square, from 1. Empty for a plain shuffle.",
        lambda s: None if s.participant.sequence is None else s.participant.sequence + 1,
    ),
    _of("participant", "study_version", "string", "The settings and texts used.", "version_id"),
    Column(
        "consent_version",
        "string",
        "The consent text agreed to.",
        lambda s: s.participant.version.consent_version,
    ),
    _of("participant", "consented_at", "datetime", "When the participant agreed, in UTC."),
]

SCORE = _of("attempt", "score", "integer", "The game's final score.")
EXPOSURE = [
    _of("attempt", "duration_s", "number", "Game time played: ticks / 30, without the countdown."),
    _of("attempt", "end_reason", "string", "Why it ended, such as destroyed or time_limit."),
]

ABOUT_SESSION = [
    Column(
        "attempts",
        "integer",
        "How often the session was launched.",
        lambda s: len(s.session.attempts) if s.session else None,
    ),
    Column(
        "flags",
        "string",
        "Separated by semicolons. " + " ".join(f"{k}: {v}." for k, v in MEANINGS.items()),
        lambda s: ";".join(session_flags(s.session)) if s.session else None,
    ),
    _of(
        "session",
        "session_status",
        "string",
        "done; played but not yet rated; pending, if not yet played; or missing.",
        "status",
    ),
    _of("session", "rated_at", "datetime", "When the session was rated, in UTC."),
]

ABOUT_ATTEMPT = [
    _measured("rtt_p50_ms", "number", "Median round trip of an echo on the game's connection."),
    _measured("rtt_p95_ms", "number", "Its 95th percentile."),
    _measured("rtt_max_ms", "number", "Its maximum."),
    _of("attempt", "backend", "string", "What added the latency."),
    _measured("tick_late_p95_ms", "number", "How late the server began a tick: 95th percentile."),
    _measured("tick_late_max_ms", "number", "The latest that it began one."),
    _measured("frame_rate_fps", "number", "Frames that the client drew a second."),
    _measured(
        "display_wait_p50_ms", "number", "Median time from a frame's arrival to its drawing."
    ),
    _measured("display_wait_p95_ms", "number", "Its 95th percentile."),
    _measured("undrawn_frames", "integer", "Frames that the client never drew."),
    _measured("bitrate_kbps", "number", "Payload from server to client, after compression."),
    _measured("rollbacks", "integer", "Ticks on which the server rolled back."),
    _measured("rollback_depth_mean_ticks", "number", "Steps replayed in a rollback, on average."),
    _measured("rollback_depth_max_ticks", "integer", "The most steps replayed in one."),
    _measured("corrections_jumped", "integer", "Objects on screen that a rollback moved."),
    _measured("corrections_vanished", "integer", "Objects on screen that a rollback removed."),
    _measured("corrections_appeared", "integer", "Objects that a rollback brought back or added."),
    _measured("inputs", "integer", "Presses of keys and buttons."),
    _measured("clamped_inputs", "integer", "Inputs stamped outside the ticks still open."),
    _measured("focus_losses", "integer", "Times that the game lost the keyboard."),
    _of("attempt", "seed", "integer", "The game's random seed."),
    _of("attempt", "requested_at", "datetime", "When the participant started the game, in UTC."),
]

_LEVEL_TYPES: dict[type, ColumnType] = {
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
}


def factor_columns(studies: Sequence[Study]) -> list[Column]:
    """The paper's two factors, and every other that any of these studies varies."""

    def column(name: str) -> Column:
        return Column(
            name,
            _LEVEL_TYPES[type(FACTORS[name].default)],
            FACTORS[name].description,
            lambda s: s.participant.study.resolve(s.session.condition)[name] if s.session else None,
        )

    varied = [name for study in studies for name in study.settings.design.factors]
    return [column(name) for name in dict.fromkeys(["latency_ms", "time_warp", *varied])]


def question_columns(studies: Sequence[Study], stage: Stage) -> list[Column]:
    def column(question: Question) -> Column:
        def value(source: Source) -> Cell:
            position = source.session.position if source.session and stage == "session" else 0
            return source.answers.get((position, question.name))

        kind: ColumnType = "integer" if question.type == "scale" else "string"
        return Column(question.name, kind, question.text, value)

    questions = {
        question.name: question for study in studies for question in study.questions[stage]
    }
    return [column(question) for question in questions.values()]
