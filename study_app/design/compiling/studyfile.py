"""Compiles a study's folder to a plan, or to all the problems that keep it from running as written."""

import os
from collections.abc import Collection
from itertools import chain
from pathlib import Path
from typing import Any

from msgspec import UNSET, structs

from drizzle import Game, streaming
from drizzle.network import BACKENDS
from study_app.design.analysis_plan import ANALYSIS, AnalysisTable
from study_app.design.chosen_game import ChosenGame, short_name
from study_app.design.compiling.bonus import require_scores
from study_app.design.compiling.checks import game_problems, plan_problems
from study_app.design.compiling.chosen_games import ReadGame, read_games
from study_app.design.compiling.consent_text import with_consent_text
from study_app.design.compiling.design_table import check_length, read_design
from study_app.design.compiling.impairments import read_traces
from study_app.design.compiling.notices import read_notices, with_new_names
from study_app.design.compiling.remote import default_check, require_reach, with_implied_check
from study_app.design.compiling.texts import EXPLANATIONS, read_text, read_texts
from study_app.design.hypotheses.checking import GameYields, with_analysis
from study_app.design.hypotheses.reading import Levels, read_analysis
from study_app.design.joining.consent import check_consent
from study_app.design.joining.screening import CheckTable
from study_app.design.joining.sites import SITE, SITES, read_site
from study_app.design.labels import LABELS, label_problems, read_labels
from study_app.design.languages.catalogues import FOLDER
from study_app.design.languages.translation import Translation, read_tag, read_translation, to_pin
from study_app.design.lessons import MODE
from study_app.design.media.gathering import Gatherer
from study_app.design.operation import Operation
from study_app.design.orders.staircase import WHICH
from study_app.design.plan import Plan
from study_app.design.questions.branch_rules import Factors, resolve_branches
from study_app.design.questions.question import STAGES, Question, Stage
from study_app.design.questions.rules import resolve_questions
from study_app.design.questions.scores import resolve_scores
from study_app.design.questions.sets import ScoreTable
from study_app.design.reading.files import (
    STARTER,
    STUDY_FILE,
    or_starter,
    require_folder,
)
from study_app.design.reading.problems import Problem, are_sound, at, gathering, report, stop
from study_app.design.reading.toml import read_toml
from study_app.design.reading.values import choose, lowered, read_struct, read_table
from study_app.design.settings import VISIT, DesignTable, LobbyTable, Settings, WebKeys
from study_app.design.study import Device, Study
from study_app.design.wording.words import _, language, speaking, translated

_UNPINNED = LABELS, SITE, SITES
_TOP_KEYS = (*Settings.__struct_fields__, *_UNPINNED)
_KEYBOARD: tuple[Device, ...] = ("keyboard",)
_MOUSE: tuple[Device, ...] = ("mouse",)


def load_plan(folder: os.PathLike[str], running: Study | None = None) -> Plan:
    """The plan that the folder's files describe. Otherwise it raises a `ProblemsError`.

    `running` is the study that people have enrolled in, whose game keeps its version of the rules
    unless the file names one. `workflow.versions.current_plan` looks it up.
    """
    home = require_folder(folder)
    with gathering(home / STUDY_FILE):
        raw = read_toml(or_starter(home / STUDY_FILE))
        translation = Translation()
        with at(str(home / FOLDER)):
            translation = read_translation(home, read_tag(raw))
        with speaking(translation.language):
            return _compile(raw, home, running, translation)


def _compile(
    raw: dict[str, Any], home: Path, running: Study | None, translation: Translation
) -> Plan:
    # Each table by itself, as far as the problems so far allow.
    settings = _read_all_but_game(raw)
    chosen, by_game = _read_games_and_design(raw, settings, home, running)
    media = Gatherer(home, running.addresses_without_files if running else ())
    questions = _fit_to_design(resolve_questions(media.in_questions(settings.questions)), settings)
    scores = _read_scores(settings, questions, running)
    check_consent(settings.consent)
    texts = read_texts(home, settings, chosen, by_game, questions["session"])
    labels = {}
    with at(LABELS):
        labels = read_labels(raw)
    with at(SITE):
        read_site(raw)
    written = read_analysis(lowered(raw).get(ANALYSIS, {}), _levels(settings))
    if not chosen or not are_sound("design", "game", "network", "external"):
        stop()
    if not are_sound("recruitment.platform"):
        settings.recruitment = None

    # The study that they make together.
    forms = [form for each in chosen for form in each.forms(settings.design)]
    study = Study(
        settings=settings,
        texts=texts,
        questions=questions,
        scores=scores,
        metrics=_metrics(chosen, settings.design, running),
        game_source=chosen[0].source,
        game_files=chosen[0].files,
        game_web_keys=UNSET if by_game else chosen[0].web_keys,
        rules_version=chosen[0].game.rules_version,
        devices=(
            *_KEYBOARD * any(each.uses_keyboard for each in forms),
            *_MOUSE * any(each.uses_pointer for each in forms),
        ),
        delayed_cursors=[each.table.name for each in chosen if each.cursor == "delayed"],
        game_levels=[_as_level(each, settings.design, home) for each in chosen if by_game],
    ).as_played_now()
    if any(each.show_if is not UNSET for asked in questions.values() for each in asked):
        study.questions = _with_branches(study)
    with at(str(home / FOLDER)):
        study.translation = to_pin(translation, home, questions, [each.source for each in chosen])
    for problem in game_problems(Plan(study), chosen):  # before a trace is looked for in vain
        report(problem)
    with at(settings.design.key_of("trace")):
        study.traces = read_traces(study, home) if "trace" in settings.design.factors else {}
    study.media = media.with_texts(study.markdown)
    plan = Plan(with_consent_text(_with_check(study, raw), home, running))

    # What lies between the tables.
    with at("recruitment"):
        require_reach(plan)
    with at("payment"):
        require_scores(plan.study, home)
    for problem in chain(label_problems(labels, plan.study), plan_problems(plan, chosen, running)):
        report(problem)
    # A question that has a problem is missing, so no hypothesis could find it.
    if written == AnalysisTable() or not are_sound("questions"):
        return plan
    return with_analysis(plan, written, _game_yields(chosen, plan.study, home))


def default_plan() -> Plan:
    """The plan of a study that has no files of its own."""
    return load_plan(STARTER)


def read_operation(path: Path) -> Operation:
    """Only the settings for running the study. This reads no text and loads no game."""
    return Operation.of(_read_all_but_game(read_toml(path)))


def _read_all_but_game(raw: dict[str, Any]) -> Settings:
    """The keys of [game] depend on the game, and [analysis] on the whole study."""
    top = read_table("", raw, _TOP_KEYS)
    plain = {k: v for k, v in top.items() if k not in (*_UNPINNED, ANALYSIS, "game", "lobby")}
    settings = read_struct("", plain, Settings)
    if "lobby" in top:
        with at("lobby"):
            settings.lobby = read_struct("lobby", top["lobby"], LobbyTable)
    return settings


def _read_games_and_design(
    raw: dict[str, Any], settings: Settings, home: Path, running: Study | None
) -> tuple[list[ReadGame], bool]:
    """Completes the settings. Gives the games, if they can be read, and whether they are levels."""
    top, design = lowered(raw), settings.design
    settings.language = language().tag
    with at("network.backend"):
        settings.network.backend = choose("network.backend", settings.network.backend, BACKENDS)
    chosen: list[ReadGame] = []
    by_game = False
    with at("game.name"):
        chosen, by_game = read_games(top.get("game", {}), settings, home, running)
    if not chosen or not are_sound("game.name"):
        return [], False
    title = chosen[0].game.title
    if "title" not in top:
        settings.title = _(settings.title if by_game or title in (Game.title, "") else title)
    settings.game = game = chosen[0].table
    with at("game.streaming"):
        game.streaming = choose("game.streaming", game.streaming, streaming.MODES)
    with at("design"):
        has_factors = "factors" in lowered(top.get("design"))
        design.factors = chosen[0].kind.factors(settings, has_factors)
        words = {each.table.name: each.vocabulary(settings) for each in chosen}
        read_design(design, has_factors, with_new_names(words, design), by_game)
        if are_sound("design"):
            check_length(design, running.settings.design if running else None)
            read_notices(design, max((each.web_keys or WebKeys()).players for each in chosen))
    return chosen, by_game


def _fit_to_design(
    questions: dict[Stage, list[Question]], settings: Settings
) -> dict[Stage, list[Question]]:
    """The paper's two ratings give way to a design that has no place for them. Others are refused."""
    design = settings.design
    chosen = [each for each in questions["session"] if each.name not in EXPLANATIONS]
    if settings.questions.block and not design.block_by:
        message = "[[questions.block]] are asked after each block. Set design.block_by."
        report(Problem("design.block_by", message))
    if design.rate == "never" and chosen:
        message = f'design.rate is "never", so the question {chosen[0].name} would not be asked.'
        report(Problem("design.rate", message))
    if design.staircase or design.rate == "never":
        return questions | {"session": [WHICH, *chosen] if design.staircase else []}
    return questions


def _read_scores(
    settings: Settings, questions: dict[Stage, list[Question]], running: Study | None
) -> list[ScoreTable]:
    """A question that has a problem is missing from `questions`, so no score could find it."""
    if not are_sound(*(f"questions.{each}" for each in ("standard", *STAGES)), "design.staircase"):
        return []
    return resolve_scores(settings.questions, questions, running.scored_scales if running else [])


def _with_branches(study: Study) -> dict[Stage, list[Question]]:
    """A question that has a problem is missing, so no rule could find it."""
    table, design = study.settings.questions, study.settings.design
    if not are_sound(*(f"questions.{each}" for each in ("standard", *STAGES))):
        stages = study.questions.items()
        return {at: [structs.replace(q, show_if=UNSET) for q in asked] for at, asked in stages}
    visits = [{VISIT: n + 1} for n in range(design.visits)] if design.visits else [{}]
    conditions = [visit | each for each in Plan(study).conditions for visit in visits]
    factors = Factors(conditions, design.between, [design.block_by, VISIT])
    return resolve_branches(table, study.questions, study.scores, factors)


def _metrics(chosen: list[ReadGame], design: DesignTable, running: Study | None) -> dict[str, str]:
    """The copy of a task that a running study keeps has the metrics that it had in the same modes."""
    now = [(e.files, e.table.options.get(MODE), design.factors.get(MODE)) for e in chosen]
    if running and all(each.files for each in chosen):
        modes = running.settings.design.factors.get(MODE)
        if now == [(e.files, e.options.get(MODE), modes) for e in running.games.values()]:
            return running.metrics
    forms = (form for each in chosen for form in each.forms(design))
    return {name: text for each in forms for name, text in each.metrics.items()}


def _levels(settings: Settings) -> Levels:
    return settings.design.factors if are_sound("design", "game") else {}


def _game_yields(chosen: list[ReadGame], study: Study, home: Path) -> GameYields:
    metrics: dict[tuple[str, str], Collection[str]] = {}
    for each in chosen:
        forms = each.modes(study.settings.design) or {"": each.game}
        metrics |= {(each.table.name, mode): form.metrics for mode, form in forms.items()}
    games = study.games.items()
    return GameYields(
        metrics, {k: study.kind(v).lacks_score(v, study.settings, home) for k, v in games}
    )


def _with_check(study: Study, raw: dict[str, Any]) -> Study:
    """The check's defaults depend on the rest of the study."""
    if check := study.settings.check:
        written = lowered(lowered(raw)["check"]).keys() & CheckTable.__struct_fields__
        chosen = {key: getattr(check, key) for key in written}
        study.settings.check = structs.replace(default_check(study), **chosen)
    return with_implied_check(study)


def _as_level(read: ReadGame, design: DesignTable, folder: Path) -> ChosenGame:
    table, game = read.table, read.forms(design)[0]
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
        instructions=read_text(instructions, translated(game.instructions)),
        web_keys=read.web_keys,
    )
