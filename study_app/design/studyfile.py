"""Reads a study from its folder, and writes the files that a new one starts with."""

import math
from collections.abc import Collection
from pathlib import Path
from typing import Any

import msgspec

from drizzle import games, streaming
from drizzle.durable import write_durably
from drizzle.latency.backends import BACKENDS
from drizzle.textfiles import read_text
from study_app.design.factors import FACTORS, Level
from study_app.design.questions import resolve_questions
from study_app.design.settings import Game, Settings
from study_app.design.study import Study
from study_app.design.toml import read_toml
from study_app.design.values import one_of, read_struct, read_table, read_value, show, wrong
from study_app.errors import StudyError
from study_app.folder import StudyFolder

MAX_CONDITIONS = 200
_STARTER = Path(__file__).parent / "starter"
STARTER_FILES = ("study.toml", "consent.md")
PRESETS = sorted(path.stem for path in _STARTER.glob("*.toml") if path.stem != "study")
TEXTS = ("welcome", "consent", "instructions", "debrief")
_EXPLANATIONS = {
    "responsiveness": "**Responsiveness** is how well the game answered your input.",
    "consistency": "**Visual consistency** is how free the picture was of glitches.",
}


def load_study(folder: StudyFolder) -> Study:
    """A file that is missing counts as the starter's."""
    path = _existing(folder.require().study_file)
    raw = read_toml(path)
    try:
        settings = _read_settings(raw)
        questions = resolve_questions(settings.questions)
    except StudyError as error:
        raise StudyError(f"{path}: {error}") from None
    game = games.load(settings.game.name, settings.game.options)
    asked = [
        _EXPLANATIONS[each.name] for each in questions["session"] if each.name in _EXPLANATIONS
    ]
    rating = ["After each session you will rate it.", *asked] if questions["session"] else []
    defaults = {"instructions": f"{game.instructions}\n{' '.join(rating)}".strip()}
    texts = {name: _read_markdown(folder.path / f"{name}.md", defaults.get(name)) for name in TEXTS}
    return Study(settings=settings, texts=texts, questions=questions)


def write_missing_files(folder: StudyFolder, preset: str | None = None) -> list[Path]:
    missing = [path for name in STARTER_FILES if _existing(path := folder.path / name) != path]
    if preset and folder.study_file not in missing:
        raise StudyError(
            f"{folder.study_file} exists, and was left as it is. For the preset, move that file "
            "away, or set DRIZZLE_INSTANCE to a new folder."
        )
    for path in missing:
        source = f"{preset}.toml" if preset and path == folder.study_file else path.name
        write_durably(path, (_STARTER / source).read_bytes())
    return missing


def _existing(path: Path) -> Path:
    if path.exists():
        return path
    for other in path.parent.iterdir():
        if other.name.lower() in (path.name, f"{path.name}.txt", f"{path.stem}.txt"):
            raise StudyError(f"{other} must be named {path.name}, or it would be ignored.")
    return _STARTER / path.name


def _read_markdown(path: Path, default: str | None) -> str:
    if (source := _existing(path)) != path and default is not None:
        return default
    text = read_text(source).strip()
    if not text:
        raise StudyError(f"{path} is empty. Write the text, or delete the file to use the default.")
    return text


def _read_settings(raw: dict[str, Any]) -> Settings:
    top = read_table("", raw, Settings.__struct_fields__)
    game = _read_game(top.pop("game", {}))
    settings = read_struct("", top, Settings)
    settings.game, network = game, settings.network
    game.streaming = _choose("game.streaming", game.streaming, streaming.MODES)
    network.backend = _choose("network.backend", network.backend, BACKENDS)
    settings.design.factors = _read_factors(settings.design.factors, game)
    return settings


def _read_game(raw: Any) -> Game:
    """The chosen game's own options may stand in [game], or in [game.options]."""
    named = {key.lower(): value for key, value in raw.items()} if isinstance(raw, dict) else {}
    name = read_value("game.name", named.get("name", games.DEFAULT_GAME), str)
    name = _choose("game.name", name, games.GAMES)
    kind = type(games.find(name).game.options)
    table = read_table("game", raw, (*Game.__struct_fields__, *kind.__struct_fields__))
    game = read_struct(
        "game", {k: v for k, v in table.items() if k in Game.__struct_fields__}, Game
    )
    options = read_table("game.options", game.options, kind.__struct_fields__)
    for option in table.keys() - Game.__struct_fields__:
        if option in options:
            raise StudyError(f"game.{option} is given twice.")
        options[option] = table[option]
    game.name, game.options = name, msgspec.structs.asdict(read_struct("game", options, kind))
    return game


def _choose(key: str, value: str, choices: Collection[str]) -> str:
    if value.lower() not in choices:
        raise wrong(key, value, one_of(choices))
    return value.lower()


def _read_factors(raw: dict[str, Any], game: Game) -> dict[str, list[Level]]:
    options = msgspec.structs.fields(games.find(game.name).game.options)
    types = {name: factor.type for name, factor in FACTORS.items()}
    types |= {option.name: option.type for option in options}
    factors = {}
    for name, typed in read_table("design.factors", raw, types).items():
        key = f"design.factors.{name}"
        listed = typed if isinstance(typed, list) else [typed]
        levels = [read_value(key, level, types[name]) for level in listed]
        if not levels:
            raise wrong(key, typed, "a list with at least one level")
        for index, level in enumerate(levels):
            if level in levels[:index]:
                raise StudyError(f"{key} has the level {show(level)} twice. Give each level once.")
        factors[name] = levels
    if not factors:
        raise StudyError(f"[design.factors] is empty. Give it one of: {', '.join(types)}.")
    if (count := math.prod(map(len, factors.values()))) > MAX_CONDITIONS:
        raise StudyError(f"design.factors make {count} conditions. The most is {MAX_CONDITIONS}.")
    return factors
