"""Which version of its game's rules a study plays."""

from collections.abc import Mapping

from drizzle import Game, games
from study_app.design.reading.values import read_value, wrong
from study_app.design.study import Study

RULES_KEY = "rules_version"


def choose_rules(newest: type[Game], table: Mapping[str, object], kept: int | None) -> type[Game]:
    """The version that the [game] table names, or else the one that is kept, or else the newest."""
    versions = newest.by_rules_version()
    # A game that has an option of that name keeps it.
    if RULES_KEY not in table or RULES_KEY in newest.options.__struct_fields__:
        return newest if kept is None else versions.get(kept, newest)
    asked = read_value(f"game.{RULES_KEY}", table[RULES_KEY], int)
    if asked not in versions:
        raise wrong(f"game.{RULES_KEY}", asked, " or ".join(map(str, versions)))
    return versions[asked]


def newer_rules_notice(study: Study) -> str | None:
    """What to tell the experimenter of a study that `load_plan` has just read."""
    built_in = [each for each in study.games.values() if not (each.source or each.files)]
    notices = [
        f"This study keeps version {each.rules_version} of the rules of {newest.title}, so that "
        f"all its participants play the same game. Version {newest.rules_version} is newer. To move "
        f"to it, put {RULES_KEY} = {newest.rules_version} under "
        f"[{f'game.{each.name}' if study.game_levels else 'game'}] in study.toml. The balance "
        "then starts again, and the two versions are not analysed together."
        for each in ([] if study.settings.external else built_in)
        if (newest := games.find(each.name)).rules_version != each.rules_version
    ]
    return " ".join(notices) or None
