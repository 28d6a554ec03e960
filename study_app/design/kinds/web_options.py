"""Which names are the options of a lab's own web game."""

import re
from collections.abc import Collection
from typing import Any

from drizzle import browser_games
from drizzle.browser_games import GameFiles
from study_app.design.chosen_game import has_bot
from study_app.design.factors import FACTORS, OTHERS
from study_app.design.kinds.kind import Sought
from study_app.design.reading.problems import Problem
from study_app.design.reading.toml import MOST_KEYS
from study_app.design.reading.values import read_table, wrong
from study_app.design.settings import GAME, GAME_KEYS, DesignTable
from study_app.design.treatment import Level

_OPTION_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")


def named_factors(design: DesignTable) -> dict[str, Any]:
    return {k: v for k, v in design.first_levels().items() if _OPTION_NAME.fullmatch(k)}


def own_options(sought: Sought, files: GameFiles, commanded: Collection[str]) -> dict[str, Any]:
    """Those in [game.options], and the factors that its code reads. Each has its default.

    `commanded` are the names that its server's command takes for its own.
    """
    raw, design, earlier = sought.table.get("options", {}), sought.settings.design, sought.earlier
    names = {name.strip().lower() for name in raw} if isinstance(raw, dict) else set()
    declared = read_table("game.options", raw, names)
    has_company = sought.web.players > 1 or has_bot(sought.web, {*declared, *named_factors(design)})
    of_other_seats = OTHERS.keys() if has_company else set()
    taken = {*declared, GAME, *FACTORS.keys() - commanded, *of_other_seats}
    varied = {name: each for name, each in named_factors(design).items() if name not in taken}
    count = len(declared) + len(varied)
    if count > MOST_KEYS:
        raise Problem(
            "game.options",
            f"[game.options] and the design give the game {count:,} options. "
            f"The most is {MOST_KEYS:,}.",
        )

    def is_read(name: str) -> bool:
        return name in commanded or browser_games.mentions(files, name)

    declared |= {name: each for name, each in varied.items() if is_read(name)}
    for typed in raw:
        if not _OPTION_NAME.fullmatch(typed):
            raise Problem(
                f"game.options.{typed}",
                "An option's name must be in lower case, as in target_size.",
            )
    for name, default in declared.items():
        if name in GAME_KEYS:
            raise Problem(
                f"game.options.{name}",
                f"{name} belongs under [game]. An option needs another name.",
            )
        if name in of_other_seats:
            raise Problem(
                f"game.options.{name}",
                f"{name} belongs under [design.factors]. An option needs another name.",
            )
        # Unread, it would take the place of our factor and do nothing.
        is_kept = earlier is not None and name in earlier.options
        if name in FACTORS and not (is_kept or is_read(name)):
            raise Problem(
                f"game.options.{name}",
                f"{name} belongs under [design.factors], since no script of the game seems to read "
                f"drizzle.options.{name}. If one does, give the option another name.",
            )
        if not isinstance(default, Level):
            raise wrong(
                f"game.options.{name}" if name in names else design.key_of(name),
                default,
                "a number, text, true or false",
            )
    return declared
