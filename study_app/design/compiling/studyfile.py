"""Reads a study from its folder, and refuses one that could not run as it is written."""

import os
from pathlib import Path
from typing import Any

from msgspec import structs

from drizzle import DrizzleError, Game, streaming
from drizzle.files import excerpt
from drizzle.network import BACKENDS
from study_app.design.chosen_game import ChosenGame, short_name
from study_app.design.compiling.chosen_games import ReadGame, read_games
from study_app.design.compiling.consent_text import with_consent_text
from study_app.design.compiling.design_table import check_length, read_design
from study_app.design.compiling.game_checks import check_games
from study_app.design.compiling.impairments import check_impairments, read_traces
from study_app.design.compiling.remote import default_check, require_reach, with_implied_check
from study_app.design.joining.consent import check_consent
from study_app.design.joining.screening import CheckTable
from study_app.design.labels import LABELS, check_labels, read_labels
from study_app.design.languages.translation import Translation, read_tag, read_translation, to_pin
from study_app.design.operation import Operation
from study_app.design.orders.staircase import WHICH
from study_app.design.plan import Plan
from study_app.design.questions.question import Question, Stage
from study_app.design.questions.rules import resolve_questions
from study_app.design.questions.scores import resolve_scores
from study_app.design.questions.sets import STANDARD_NAMES
from study_app.design.reading.files import (
    STARTER,
    STUDY_FILE,
    is_present,
    or_starter,
    require_folder,
)
from study_app.design.reading.markdown import read_markdown
from study_app.design.reading.toml import read_toml
from study_app.design.reading.values import choose, read_struct, read_table
from study_app.design.settings import GAME, DesignTable, Settings
from study_app.design.study import Device, Study
from study_app.design.treatment import JITTER_VERSION
from study_app.design.wording.numerals import in_full
from study_app.design.wording.words import N_, _, language, speaking, translated
from study_app.errors import StudyError

MAX_SEQUENCES = 10_000
_LONGEST_LINE, _LONGEST_MESSAGE = 800, 4000
TEXTS = ("welcome", "consent", "instructions", "debrief")
_TOP_KEYS = (*Settings.__struct_fields__, LABELS)
_KEYBOARD: tuple[Device, ...] = ("keyboard",)
_MOUSE: tuple[Device, ...] = ("mouse",)
_EXPLANATIONS = {
    "responsiveness": N_("**Responsiveness** is how well the game answered your input."),
    "consistency": N_("**Visual consistency** is how free the picture was of glitches."),
}


def load_plan(folder: os.PathLike[str], running: Study | None = None) -> Plan:
    """The plan that the folder's files describe.

    `running` is the study that people have enrolled in, whose game keeps its version of the rules
    unless the file names one. `workflow.versions.current_plan` looks it up.
    """
    try:
        return _load_plan(require_folder(folder), running)
    except DrizzleError as error:
        # Many messages quote a name or a value, which may be of any length.
        lines = (excerpt(line, _LONGEST_LINE) for line in str(error).split("\n"))
        raise StudyError(excerpt("\n".join(lines), _LONGEST_MESSAGE)) from None


def _load_plan(home: Path, running: Study | None) -> Plan:
    path = or_starter(home / STUDY_FILE)
    raw = read_toml(path)
    try:
        tag = read_tag(raw)
    except DrizzleError as error:
        raise StudyError(f"{path}: {error}") from None
    translation = read_translation(home, tag)
    with speaking(translation.language):
        return _read_plan(raw, home, path, running, translation)


def _read_plan(
    raw: dict[str, Any], home: Path, path: Path, running: Study | None, translation: Translation
) -> Plan:
    try:
        settings, chosen, by_game = _read_settings(raw, home, running)
        check_length(settings.design, running.settings.design if running else None)
        questions = _fit_to_design(resolve_questions(settings.questions), settings)
        in_use = running.scored_scales if running else []
        scores = resolve_scores(settings.questions, questions, in_use)
        check_consent(settings.consent)
    except DrizzleError as error:
        raise StudyError(f"{path}: {error}") from None
    playing = [each.game for each in chosen]
    # With several games, each has a page of its own instructions before its first session.
    several = len(chosen) > 1 and GAME not in settings.design.between
    many = _("You will play more than one game.") if several else ""
    how = many if by_game else translated(playing[0].instructions)
    defaults = {"instructions": f"{how}\n{_what_is_asked(settings, questions)}".strip()}
    texts = {name: _read_markdown(home / f"{name}.md", defaults.get(name)) for name in TEXTS}
    study = Study(
        settings=settings,
        texts=texts,
        questions=questions,
        scores=scores,
        jitter_version=JITTER_VERSION if any(settings.design.factors.get("jitter_ms", ())) else 1,
        metrics=_metrics(chosen, running),
        game_source=chosen[0].source,
        game_files=chosen[0].files,
        rules_version=playing[0].rules_version,
        devices=(
            *_KEYBOARD * any(each.uses_keyboard for each in playing),
            *_MOUSE * any(each.uses_pointer for each in playing),
        ),
        delayed_cursors=[each.table.name for each in chosen if each.cursor == "delayed"],
        game_levels=[_as_level(each, home) for each in chosen if by_game],
        translation=to_pin(translation, home, questions, [each.source for each in chosen]),
    )
    try:
        check_labels(read_labels(raw), study)
        check_games(Plan(study), chosen)
        study.traces = read_traces(study, home) if "trace" in settings.design.factors else {}
        study = with_consent_text(_with_check(study, raw), home, running)
        plan = Plan(study)
        require_reach(plan)
        check_impairments(plan, [each.table.name for each in chosen if not each.game.uses_pointer])
    except DrizzleError as error:
        raise StudyError(f"{path}: {error}") from None
    _check_names(study, path)
    _check_warp(plan, path)
    _check_screening(plan, path)
    _check_groups(plan, path)
    return plan


def _metrics(chosen: list[ReadGame], running: Study | None) -> dict[str, str]:
    """The copy of a task that a running study keeps has the metrics that it had."""
    files = [each.files for each in chosen]
    if running and all(files) and files == [each.files for each in running.games.values()]:
        return running.metrics
    return {name: text for each in chosen for name, text in each.game.metrics.items()}


def _with_check(study: Study, raw: dict[str, Any]) -> Study:
    """The check's defaults depend on the rest of the study."""
    if check := study.settings.check:
        table = read_table("", raw, _TOP_KEYS)["check"]
        written = read_table("check", table, CheckTable.__struct_fields__)
        chosen = {key: getattr(check, key) for key in written}
        study.settings.check = structs.replace(default_check(study), **chosen)
    return with_implied_check(study)


def default_plan() -> Plan:
    """The plan of a study that has no files of its own."""
    return load_plan(STARTER)


def _check_names(study: Study, path: Path) -> None:
    """Exports rename a factor that has a standard question's name, or one that begins with `q_`."""
    for name in study.answer_names.intersection(study.settings.design.factors):
        if name not in STANDARD_NAMES and not name.startswith("q_"):
            raise StudyError(f"{path}: a factor and an answer would share the column {name}.")


def _as_level(read: ReadGame, folder: Path) -> ChosenGame:
    table, game = read.table, read.game
    instructions = folder / f"instructions-{short_name(table.name).lower()}.md"
    return ChosenGame(
        name=table.name,
        title=_(game.title) if game.title != Game.title else "",
        source=read.source,
        files=read.files,
        rules_version=game.rules_version,
        options=table.options,
        practice_seconds=table.practice_seconds,
        session_seconds=table.session_seconds,
        instructions=_read_markdown(instructions, translated(game.instructions)),
    )


def _fit_to_design(
    questions: dict[Stage, list[Question]], settings: Settings
) -> dict[Stage, list[Question]]:
    """The paper's two ratings give way to a design that has no place for them. Others are refused."""
    design = settings.design
    chosen = [each for each in questions["session"] if each.name not in _EXPLANATIONS]
    if settings.questions.block and not design.block_by:
        raise StudyError("[[questions.block]] are asked after each block. Set design.block_by.")
    if design.rate == "never" and chosen:
        raise StudyError(
            f'design.rate is "never", so the question {chosen[0].name} would not be asked.'
        )
    if design.staircase or design.rate == "never":
        return questions | {"session": [WHICH, *chosen] if design.staircase else []}
    return questions


def _what_is_asked(settings: Settings, questions: dict[Stage, list[Question]]) -> str:
    design, asked = settings.design, questions["session"]
    if design.staircase:
        return _(
            "The games come in pairs. After each pair, say which game felt more delayed. "
            "If you cannot tell, guess."
        )
    if not asked:
        return ""
    when = (
        _("After each session you will rate it.")
        if design.rate == "every"
        else _("After some of the sessions you will rate the one that you have just played.")
    )
    explained = (_(_EXPLANATIONS[each.name]) for each in asked if each.name in _EXPLANATIONS)
    return " ".join([when, *explained])


def _check_groups(plan: Plan, path: Path) -> None:
    design = plan.study.settings.design
    if (count := max(group.sequences for group in plan.groups)) > MAX_SEQUENCES:
        raise StudyError(
            f"{path}: this design would need {count:,} people for balance. "
            f"{'Make the blocks the same size' if design.block_by else 'List fewer sessions'}, "
            'or use design.order = "shuffle".'
        )
    if design.participants and design.participants < len(plan.groups):
        raise StudyError(
            f"{path}: design.participants is {design.participants}, which is too few for "
            f"{len(plan.groups)} groups. It counts all groups together."
        )


def _check_warp(plan: Plan, path: Path) -> None:
    chosen = [treatment.compensation for treatment in plan.treatments]
    if any(each.modifies_warp for each in chosen) and not any(each.time_warp for each in chosen):
        raise StudyError(
            f"{path}: warp_limit_ms and warp_adaptive change time warp, which is never on. "
            "Add time_warp = [true] to design.factors."
        )
    if any(each.sets_warp_range for each in chosen) and not any(e.warp_adaptive for e in chosen):
        raise StudyError(
            f"{path}: warp_min_ms and warp_max_ms change adaptive warp, which is never on. "
            "Add warp_adaptive = [true] to design.factors."
        )
    if any(each.warp_min_ms > each.warp_max_ms for each in chosen):
        raise StudyError(f"{path}: warp_min_ms is above warp_max_ms.")


def _check_screening(plan: Plan, path: Path) -> None:
    check = plan.study.settings.check
    if check and not plan.plays_in_browser:
        raise StudyError(
            f"{path}: [check] tests the browser, and this study's game opens its own window."
        )
    if plan.study.settings.network.latency != "total":
        return
    if not check:
        raise StudyError(
            f'{path}: network.latency = "total" needs a [check] table, which measures each '
            "participant's own round trip."
        )
    lowest = min(treatment.network.latency_ms for treatment in plan.treatments)
    if lowest < check.max_rtt_ms:
        raise StudyError(
            f"{path}: a total latency of {in_full(lowest)} ms is out of reach for a participant whose own "
            f"is {in_full(check.max_rtt_ms)} ms. Raise that level of latency_ms, or lower check.max_rtt_ms."
        )


def read_operation(path: Path) -> Operation:
    """Only the settings for running the study. This reads no text and loads no game."""
    return Operation.of(_read_all_but_game(read_toml(path))[0])


def _read_all_but_game(raw: dict[str, Any]) -> tuple[Settings, Any]:
    """The [game] table is handed back unread, because its keys depend on the game."""
    top = read_table("", raw, _TOP_KEYS)
    top.pop(LABELS, None)
    raw_game = top.pop("game", {})
    return read_struct("", top, Settings), raw_game


def _read_markdown(path: Path, default: str | None) -> str:
    if default is not None and not is_present(path):
        return default
    text = read_markdown(or_starter(path))
    if not text:
        raise StudyError(f"{path} is empty. Write the text, or delete the file to use the default.")
    # `init` copies the default consent, which is the default for as long as nobody edits it.
    is_default = default is None and text == (STARTER / path.name).read_text("utf-8").strip()
    return translated(text) if is_default else text


def _read_settings(
    raw: dict[str, Any], folder: Path, running: Study | None
) -> tuple[Settings, list[ReadGame], bool]:
    """The settings, the games that they name, and whether those are the levels of a factor."""
    settings, raw_game = _read_all_but_game(raw)
    chosen, by_game = read_games(raw_game, settings, folder, running)
    title = chosen[0].game.title
    if "title" not in map(str.lower, raw):
        settings.title = _(settings.title if by_game or title in (Game.title, "") else title)
    settings.language = language().tag
    settings.game = game = chosen[0].table
    game.streaming = choose("game.streaming", game.streaming, streaming.MODES)
    settings.network.backend = choose("network.backend", settings.network.backend, BACKENDS)

    raw_design = read_table("", raw, _TOP_KEYS).get("design", {})
    has_factors = "factors" in read_table("design", raw_design, DesignTable.__struct_fields__)
    settings.design.factors = chosen[0].kind.factors(settings, has_factors)
    words = {each.table.name: each.vocabulary(settings) for each in chosen}
    read_design(settings.design, has_factors, words, by_game)
    return settings, chosen, by_game
