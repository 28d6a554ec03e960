"""What an edit of the study changed, and what follows from it, in words.

What follows is read from the same facts that the balance and the analysis go by, so a new key of
the study file needs no line here.
"""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import msgspec

from study_app.design.analysis_plan import ANALYSIS
from study_app.design.describing.analysis import differences
from study_app.design.describing.media import media_changes
from study_app.design.labels import study_labels
from study_app.design.operation import Operation
from study_app.design.plan import Plan
from study_app.design.questions.question import Question, Stage
from study_app.design.reading.values import show
from study_app.design.study import Study

_FACTORS = "design.factors."
_NOTICES = "design.notices."
_STAIRCASE_LEVELS = (f"design.staircase.{key}" for key in ("start", "step", "reference"))
_LEVEL_KEYS = (_FACTORS, "design.conditions", *_STAIRCASE_LEVELS)
_STAGES = {
    "before": "before the games",
    "session": "after each session",
    "block": "after each block",
    "end": "at the end",
}
_OF_ANALYSIS = (
    "The report goes by the newest analysis plan for everyone. It says which hypotheses, covariates "
    "and rules changed after the first real participant."
)


class Edit(NamedTuple):
    changes: list[str]
    consequences: list[str]
    restarts_balance: bool


def compare(
    old: Plan, new: Plan, earlier: Collection[Plan] = (), *, hide_levels: bool = False
) -> Edit | None:
    """None if nothing changed. `earlier` are the plans that others have enrolled under."""
    was, now = _keys(old), _keys(new)
    keys = [key for key in was | now if was.get(key) != now.get(key)]
    # A notice is a text, and its key names a level.
    noticed = [key.split(".")[2] for key in keys if key.startswith(_NOTICES)]
    keys = [key for key in keys if not key.startswith(_NOTICES)]
    live = [key for key in keys if _is_live(key, was, now)]
    questions = list(_question_changes(old.study, new.study))
    changes = [
        f"The levels of {key.removeprefix(_FACTORS)} changed."
        if hide_levels and key.startswith(_LEVEL_KEYS)
        else f"{key} was {_shown(was.get(key))}, and is now {_shown(now.get(key))}."
        for key in keys
    ]
    changes += [f"The notices of {name} changed." for name in dict.fromkeys(noticed)]
    changes += [*_file_changes(old.study, new.study), *questions]
    of_analysis = _analysis_changes(old, new, hide_levels)
    if not (changes or of_analysis):
        return None
    consequences = [_OF_ANALYSIS] * bool(of_analysis)
    if live:
        consequences.append(f"Those who have enrolled get the new {', '.join(live)} at once.")
    if len(changes) > len(live):
        others = "For the rest, they" if live else "Those who have enrolled"
        consequences.append(f"{others} keep what they had.")
    restarts = old.design_identity != new.design_identity
    if not restarts:
        consequences.append("The balance goes on.")
    elif any(plan.design_identity == new.design_identity for plan in earlier):
        consequences.append("The balance goes back to that of an earlier version with this design.")
    elif new.balance > 1:
        consequences.append(
            "The balance restarts: a new square starts, in which nobody so far holds a place."
        )
    else:
        consequences.append("The order of the conditions is not balanced from now on.")
    if restarts and new.design.participants:
        consequences.append("Only people with the new design count towards design.participants.")
    if old.pool != new.pool:
        consequences.append(
            "People from before and after the edit meet different treatments, so they are in "
            "different pools. The report analyses only the largest pool."
        )
    else:
        consequences.append("The report analyses people from before and after the edit together.")
    if _wordings(old.study) != _wordings(new.study):
        consequences.append(
            "For each question, it analyses only the answers to the commonest wording and scale."
        )
    return Edit(changes + of_analysis, consequences, restarts)


def _analysis_changes(old: Plan, new: Plan, hide_levels: bool) -> list[str]:
    if old.study.settings.analysis == new.study.settings.analysis:
        return []
    found = differences(old, new, None if hide_levels else study_labels(new.study, {}))
    said = [each.what for each in found] or ["only names, an order, or an effect or sd changed"]
    return [f"In the analysis plan, {each}." for each in said]


def _keys(plan: Plan) -> dict[str, Any]:
    """Each key of the study file by its path. Questions and the analysis plan are compared apart."""

    def flattened(prefix: str, table: dict[str, Any]) -> Iterator[tuple[str, Any]]:
        for name, value in table.items():
            if isinstance(value, dict):
                yield from flattened(f"{prefix}{name}.", value)
            else:
                yield f"{prefix}{name}", value

    settings = plan.study.settings
    # An option that a built-in game has gained since a version was pinned is at its default there.
    options = {
        path: value
        for path, value in plan.practices[0].values().items()
        if path.startswith("game.options.")
        and path.removeprefix("game.options.") not in settings.design.factors
    }
    return (
        dict(flattened("", msgspec.to_builtins(settings) | {"questions": {}, ANALYSIS: {}}))
        | options
    )


def _is_live(key: str, was: dict[str, Any], now: dict[str, Any]) -> bool:
    table, _, name = key.rpartition(".")
    if table == "recruitment":  # Codes and links reach only those who came from that platform.
        return was.get("recruitment.platform") == now.get("recruitment.platform")
    return table in Operation._fields or ("." not in table and name in Operation._fields)


def _shown(value: object) -> str:
    if value is None or value is msgspec.UNSET or value == "":
        return "not set"
    return show(int(value) if isinstance(value, float) and value.is_integer() else value)


def _file_changes(old: Study, new: Study) -> Iterator[str]:
    for name, text in new.texts.items():
        if old.texts.get(name) != text:
            yield f"The {name} text changed."
    yield from media_changes(old, new)
    if old.translation.tag == new.translation.tag and old.translation != new.translation:
        yield f"The words or fonts for the language {new.translation.tag} changed."
    had_jitter = any(old.settings.design.factors.get("jitter_ms", ()))
    if had_jitter and old.jitter_version < new.jitter_version:
        yield f"Jitter went from version {old.jitter_version} to {new.jitter_version}."
    for name, trace in new.traces.items():
        if name in old.traces and old.traces[name].digest != trace.digest:
            yield f"The trace {name} changed."
    for name, now in new.games.items():
        if (was := old.games.get(name)) is None:
            continue
        if was.source != now.source:
            yield f"The game's code, in {name}, changed."
        if was.files != now.files:
            yield f"The files of {name} changed."
        if was.rules_version != now.rules_version:
            yield f"The game's rules went from version {was.rules_version} to {now.rules_version}."
        for key, value in msgspec.structs.asdict(now.web).items():
            before, after = _shown(getattr(was.web, key) or None), _shown(value or None)
            if before != after:
                yield f"For {name}, game.{key} was {before}, and is now {after}."
        if old.game_levels and new.game_levels:
            for key in ("options", "practice_seconds", "session_seconds", "instructions"):
                if getattr(was, key) != getattr(now, key):
                    yield f"The {key} of {name} changed."


def _asked(study: Study) -> dict[str, tuple[Stage, Question]]:
    return {each.name: (stage, each) for stage, asked in study.reported.items() for each in asked}


def _question_changes(old: Study, new: Study) -> Iterator[str]:
    was, now = _asked(old), _asked(new)
    for name in was | now:
        if name not in was or name not in now:
            yield f"The question {name} was {'added' if name in now else 'removed'}."
            continue
        (old_stage, before), (stage, after) = was[name], now[name]
        if old_stage != stage:
            yield f"The question {name} is now asked {_STAGES.get(stage, stage)}."
        for key in Question.__struct_fields__:
            if (then := getattr(before, key)) != (value := getattr(after, key)):
                yield f"In the question {name}, {key} was {_shown(then)}, and is now {_shown(value)}."
    if [name for name in was if name in now] != [name for name in now if name in was]:
        yield "The questions come in another order."


def _wordings(study: Study) -> dict[str, object]:
    return {name: (stage, study.wording_of(each)) for name, (stage, each) in _asked(study).items()}
