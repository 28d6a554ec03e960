"""What an exported column is, and those that every study has. Each is defined once."""

import json
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from operator import itemgetter
from typing import Any, Literal, NamedTuple

import msgspec

from study_app.design.kinds import kind_of
from study_app.design.steps.flags import MEANINGS
from study_app.design.treatment import Treatment
from study_app.storage.models import Attempt, Participant, Session
from study_app.workflow.playing.flags import session_flags

ColumnType = Literal["string", "integer", "number", "boolean", "datetime"]
Cell = str | int | float | bool | datetime | None


class Source(NamedTuple):
    """What a row is about."""

    participant: Participant
    answers: dict[tuple[int, str], Any]  # by position and question
    session: Session | None = None
    attempt: Attempt | None = None
    treatment: Treatment | None = None  # the attempt's, or else the session's
    repetition: int | None = None
    block_end: int = 0  # the position of the last session in the session's block


class Column(NamedTuple):
    name: str
    type: ColumnType
    description: str
    value: Callable[[Any], Cell]  # It takes what a row of its table is about, such as a `Source`.
    from_game: bool = False  # whether a game chose its name and wrote its values
    factor: str = ""  # the factor whose level it holds, by its name in the study file
    title: str = ""  # for SPSS, in place of the description
    words: Mapping[Any, str] = {}  # for its values, if they come from a fixed list

    def saying_also(self, sentences: Mapping[str, str]) -> "Column":
        """With the sentence for its name, unless a game or a factor has taken that name."""
        if self.from_game or self.factor or self.name not in sentences:
            return self
        return self._replace(description=f"{self.description} {sentences[self.name]}")


class Table(NamedTuple):
    columns: list[Column]
    rows: Iterable[list[Cell]]  # They are made as they are read: once, and within the transaction.
    is_for_pasting: bool = False  # As CSV it then has no header, and plain line ends.

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def records(self) -> list[dict[str, Cell]]:
        names = self.names
        return [dict(zip(names, row, strict=True)) for row in self.rows]


def _of(
    part: str, name: str, kind: ColumnType, description: str, attribute: str | None = None
) -> Column:
    def value(source: Source) -> Cell:
        owner = getattr(source, part)
        cell: Cell = None if owner is None else getattr(owner, attribute or name)
        return cell

    return Column(name, kind, description, value)


def measured(name: str, kind: ColumnType, description: str) -> Column:
    return Column(
        name, kind, description, lambda s: s.attempt.measurements.get(name) if s.attempt else None
    )


def _checked(name: str, description: str) -> Column:
    return Column(
        f"check_{name}",
        "number",
        description,
        lambda s: getattr(s.participant.readings, name, None),
    )


PARTICIPANT = _of("participant", "participant", "string", "The participant's code.", "code")
POSITION = _of(
    "session", "position", "integer", "Its place in the order, from 1. Practices are 0 and below."
)
KIND = _of("participant", "kind", "string", "real, pilot or simulated.")

ABOUT_PARTICIPANT = [
    _of(
        "participant",
        "participant_status",
        "string",
        "active, finished, abandoned, withdrawn, screened_out, or stopped because games kept failing.",
        "status",
    ),
    Column(
        "excluded",
        "boolean",
        "Whether the experimenter excluded the participant.",
        lambda s: s.participant.exclusion_reason is not None,
    ),
    _of("participant", "exclusion_reason", "string", "Why."),
    Column(
        "sequence",
        "integer",
        "Which of the balanced order's sequences the participant got, from 1. Empty for other orders.",
        lambda s: None if s.participant.sequence is None else s.participant.sequence + 1,
    ),
    _of("participant", "study_version", "string", "The settings and texts used.", "version_id"),
    Column(
        "consent_version",
        "string",
        "The consent text and items agreed to.",
        lambda s: s.participant.version.consent_version,
    ),
    _of("participant", "consented_at", "datetime", "When the participant agreed, in UTC."),
]

PLATFORM_IDS = [
    _of("participant", "recruitment_id", "string", "Their Prolific or SONA id."),
    Column(
        "prolific_study_id",
        "string",
        "The STUDY_ID in the link that they enrolled by.",
        lambda s: s.participant.link_details.get("STUDY_ID"),
    ),
    Column(
        "prolific_session_id",
        "string",
        "The SESSION_ID in that link, which names their submission on Prolific.",
        lambda s: s.participant.link_details.get("SESSION_ID"),
    ),
]

RECORD_OF_PARTICIPANT = [
    _of("participant", "practices", "integer", "How many goes at the practice they finished."),
    _of("participant", "ended_at", "datetime", "When they finished or left, in UTC."),
    _of("participant", "erased", "boolean", "Whether their data was erased on withdrawal."),
    _of("participant", "software", "string", "The version of Drizzle Study that they enrolled on."),
    Column(
        "check_tries",
        "integer",
        "Their tries at the check of their computer.",
        lambda s: len(s.participant.checks),
    ),
    _checked("frame_rate_fps", "Frames that their browser could draw a second, at the last try."),
    _checked("rtt_ms", "Their own round trip, at the last try."),
    _of("participant", "notes", "string", "The experimenter's notes."),
]

WHICH_ATTEMPT = [
    _of(
        "attempt",
        "attempt",
        "integer",
        "The attempt's number within its session, from 1.",
        "number",
    ),
    _of(
        "attempt",
        "status",
        "string",
        "The attempt's: completed (it counts), interrupted, failed or replaced.",
    ),
]

LAUNCH = [
    *WHICH_ATTEMPT,
    _of("attempt", "started", "boolean", "Whether it reached tick 0."),
    _of("attempt", "detail", "string", "What went wrong, if anything did."),
    Column("flags", "string", "As for a session.", lambda s: ";".join(s.attempt.flags)),
    Column(
        "replaced_answers",
        "string",
        "As JSON, its ratings before the session was redone.",
        lambda s: json.dumps(s.attempt.replaced_answers) if s.attempt.replaced_answers else None,
    ),
]

VERSION = [
    Column("study_version", "string", "A hash of the settings and texts.", lambda v: v.id),
    Column(
        "consent_version",
        "string",
        "A hash of the consent text and items.",
        lambda v: v.consent_version,
    ),
    Column(
        "first_used_at", "datetime", "When someone first enrolled on it.", lambda v: v.created_at
    ),
    Column(
        "settings",
        "string",
        "As JSON, with all defaults. The package's versions folder has the texts too.",
        lambda v: bytes(
            msgspec.json.decode(v.document, type=dict[str, msgspec.Raw])["settings"]
        ).decode(),
    ),
]

LOG = [
    Column("entry", "integer", "Its number in the study's log, oldest first.", lambda c: c.id),
    Column("at", "datetime", "When it happened, in UTC.", lambda c: c.at),
    Column(
        "participant",
        "string",
        "Whom it is about. Empty if it is about the whole study.",
        lambda c: c.participant and c.participant.code,
    ),
    Column("action", "string", "What was done, such as an exclusion.", lambda c: c.action),
    Column(
        "detail",
        "string",
        "The reason or the notes that went with it. Empty for someone who was erased.",
        lambda c: None if c.participant and c.participant.erased else c.detail or None,
    ),
]

CODEBOOK = [
    Column(name, "string", f"Of the column described: its {name}.", itemgetter(index))
    for index, name in enumerate(("table", "column", "type", "description"))
]

# The report and `rehearse` compare the measured round trip with this. It is in no export.
EXPECTED_RTT = _of("attempt", "expected_rtt_ms", "number", "The round trip that was aimed at.")

SCORE = _of("attempt", "score", "number", "The game's final score.")
EXPOSURE = [
    _of(
        "attempt",
        "duration_s",
        "number",
        "Time played, without the countdown. In a Drizzle game, ticks / 30.",
    ),
    _of("attempt", "end_reason", "string", "Why it ended, such as destroyed or time_limit."),
]

ABOUT_SESSION = [
    Column(
        "repetition",
        "integer",
        "Which time the participant met this condition, from 1.",
        lambda s: s.repetition,
    ),
    Column(
        "attempts",
        "integer",
        "How often the session was launched.",
        lambda s: sum(not a.was_called_off for a in s.session.attempts) if s.session else None,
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


def is_ours(source: Source) -> bool:
    """Whether we made the row's condition. Otherwise we know of it only what the study file says."""
    return not (source.treatment and kind_of(source.treatment).is_only_timed)


ABOUT_ATTEMPT = [
    measured("rtt_p50_ms", "number", "Median round trip of an echo on the game's connection."),
    measured("rtt_p95_ms", "number", "Its 95th percentile."),
    measured("rtt_max_ms", "number", "Its maximum."),
    measured("rtt_mean_ms", "number", "Its mean."),
    measured("rtt_sd_ms", "number", "Its standard deviation."),
    measured(
        "rtt_method",
        "string",
        "echo: on the game's connection. probe: beside an external game's. "
        "ping: on the path of a web game's traffic. not_measured: the game was run elsewhere.",
    ),
    _of(
        "attempt",
        "own_rtt_ms",
        "number",
        "With a check, the participant's own round trip just before the game, up to its limit.",
    ),
    Column(
        "latency_is",
        "string",
        "added, if latency_ms came on top of their own round trip; total, if it includes that.",
        lambda s: s.treatment.network.latency_is if is_ours(s) else None,
    ),
    Column(
        "backend",
        "string",
        "What added the latency.",
        lambda s: s.attempt.backend if s.attempt and is_ours(s) else None,
    ),
    measured("tick_late_p95_ms", "number", "How late the server began a tick: 95th percentile."),
    measured("tick_late_max_ms", "number", "The latest that it began one."),
    measured("frame_rate_fps", "number", "Frames that the client drew a second."),
    measured("display_wait_p50_ms", "number", "Median time from a frame's arrival to its drawing."),
    measured("display_wait_p95_ms", "number", "Its 95th percentile."),
    measured("frame_gap_max_ms", "number", "The longest time between reports of drawn frames."),
    measured("undrawn_frames", "integer", "Frames that the client never drew."),
    measured("bitrate_kbps", "number", "Payload from server to client, after compression."),
    measured("rollbacks", "integer", "Ticks on which the server rolled back."),
    measured("rollback_depth_mean_ticks", "number", "Steps replayed in a rollback, on average."),
    measured("rollback_depth_max_ticks", "integer", "The most steps replayed in one."),
    measured("corrections_jumped", "integer", "Objects on screen that a rollback moved."),
    measured("corrections_vanished", "integer", "Objects on screen that a rollback removed."),
    measured("corrections_appeared", "integer", "Objects that a rollback brought back or added."),
    measured("inputs", "integer", "Presses of keys and buttons."),
    measured("clamped_inputs", "integer", "Inputs stamped outside the ticks still open."),
    measured("focus_losses", "integer", "Times that the game lost the keyboard."),
    measured(
        "picture_width_px",
        "integer",
        "The game's width on screen, at its smallest during play. In a browser, in CSS pixels.",
    ),
    measured("picture_height_px", "integer", "Its height at that time."),
    measured(
        "pixel_ratio", "number", "Screen pixels to a CSS pixel then, zoom included. Browsers only."
    ),
    measured(
        "pointer_type",
        "string",
        "What the player clicked with: mouse, touch or pen, separated by semicolons if several.",
    ),
    measured(
        "gap_ms",
        "number",
        "From the last tick of the game before to the first of this one, if this one was chained.",
    ),
    _of("attempt", "seed", "integer", "The game's random seed."),
    _of("attempt", "requested_at", "datetime", "When the participant started the game, in UTC."),
]
