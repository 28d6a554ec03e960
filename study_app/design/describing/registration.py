"""The document that `lock` writes: a study in Markdown, for people to read and to verify."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import msgspec

from study_app.design.analysis_plan import ANALYSIS, AnalysisTable
from study_app.design.describing.frozen import hash_of, run_with
from study_app.design.describing.outline import outline
from study_app.design.operation import Operation
from study_app.design.plan import Plan
from study_app.design.study import Study


def registration(study: Study, hashed: str, locked_at: datetime) -> str:
    return "\n\n".join(_parts(study, hashed, locked_at)) + "\n"


def _parts(study: Study, hashed: str, locked_at: datetime) -> Iterator[str]:
    yield f"# {' '.join(study.settings.title.split())}: the locked design"
    yield f"Locked with Drizzle Study on {locked_at:%Y-%m-%d at %H:%M} UTC."
    yield f"SHA-256: `{hash_of(hashed)}`"
    yield "## Design"
    # A registration is public, and a completion code or link would let anyone claim payment.
    public = run_with(study, Operation.of(study.settings)._replace(recruitment=None))
    yield _verbatim("\n".join(outline(Plan(public))))
    if analysis := study.settings.analysis:
        yield "## Analysis plan"
        yield (
            "The design above says it in words. These are its keys. A comparison is the second "
            "level minus the first, and a margin is in the outcome's unit."
        )
        yield from map(_keys, analysis.hypotheses)
        if analysis != AnalysisTable(hypotheses=analysis.hypotheses):
            yield _keys(analysis, "hypotheses")
    yield "## Settings"
    yield (
        "These include the defaults. A line that ends in `# not locked` is a setting for running "
        "the study, which can still be changed."
    )
    yield _keys(public.settings, "questions", ANALYSIS)
    yield "## Questions"
    for stage, questions in study.questions.items():
        for question in questions:
            yield f"### {question.name} ({stage})"
            yield _keys(question.with_defaults(), "name")
    for score in study.scores:
        yield f"### {score.name} (a score)"
        yield _keys(score, "name")
    yield "## Texts"
    for name, text in study.texts.items():
        yield f"### {name.capitalize()}"
        yield _verbatim(text)
    for name, texts in (study.settings.design.notices or {}).items():
        for level, text in texts.items():
            yield f"### The notice for {name} = {' '.join(level.split())}"
            yield _verbatim(text) if text else "There is none."
    if study.media:
        yield "## Pictures, sounds and videos"
        yield "Each is kept in the study's folder, in `pinned`, under its SHA-256."
        yield _verbatim("\n".join(f"{each.sha256}  {each.name}" for each in study.media.distinct))
    for game in study.game_levels:
        yield f"## The game {game.name}"
        yield _keys(game, "instructions", "source", "web_keys")
        yield _verbatim(game.instructions)
    for game in study.games.values():
        if game.web_keys:
            yield f"## How {game.name} is run"
            yield _keys(game.web)
        if game.files:
            yield f"## The files of {game.name}"
            yield f"They are kept in the study's folder, and listed in `pinned/{game.files}.json`."
        if game.source:
            yield f"## The code of {game.name}"
            yield _verbatim(game.source.rstrip())
    if words := study.translation.words:
        yield f"## Words in the language {study.translation.tag}"
        yield _verbatim(msgspec.json.format(msgspec.json.encode(words)).decode())
    yield "## What is hashed"
    yield (
        "The hash is that of the line below, in UTF-8 and without its line break. The line holds "
        "all that is locked. The settings that are not locked are at their defaults in it."
    )
    yield _verbatim(hashed)


def _keys(table: msgspec.Struct, *without: str) -> str:
    return _verbatim("\n".join(_settings("", msgspec.to_builtins(table) | dict.fromkeys(without))))


def _settings(prefix: str, table: dict[str, Any]) -> Iterator[str]:
    for name, value in table.items():
        if f"{prefix}{name}" == "design.notices":  # They are among the texts.
            continue
        if isinstance(value, dict):
            yield from _settings(f"{prefix}{name}.", value)
        elif value not in (None, "", [], ()):
            is_live = name in Operation._fields and prefix.count(".") < 2
            yield f"{prefix}{name} = {msgspec.json.encode(value).decode()}{'  # not locked' * is_live}"


def _verbatim(text: str) -> str:
    """The fence is longer than any run of backticks in the text, which so cannot end it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"
