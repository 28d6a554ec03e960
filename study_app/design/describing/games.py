"""What the experimenter is told of a study's games."""

from collections.abc import Iterator
from pathlib import Path

from study_app.design.chosen_game import RULES_KEY
from study_app.design.compiling.task_options import option_notes
from study_app.design.factors import FACTORS
from study_app.design.plan import Plan
from study_app.design.study import Study


def game_notes(plan: Plan, home: Path) -> Iterator[str]:
    options = {each.game.name: each.game.options for each in plan.practices}
    for game, own in zip(plan.study.games.values(), options.values(), strict=True):
        yield from plan.study.kind(game).notes(game, home)
        if plan.study.is_only_timed:  # None of our factors acts on it, as its outline says.
            continue
        for name in sorted(own.keys() & FACTORS.keys() - game.task.option_facts.keys()):
            yield f"Names: {name} is an option of {game.name}, so there it is not our factor of that name."
    yield from option_notes(plan)


def newer_rules_notice(study: Study) -> str | None:
    notices = [
        f"This study keeps version {each.rules_version} of the rules of {newest.title}, so that "
        f"all its participants play the same game. Version {newest.rules_version} is newer. To move "
        f"to it, put {RULES_KEY} = {newest.rules_version} under "
        f"[{f'game.{each.name}' if study.game_levels else 'game'}] in study.toml. The balance "
        "then starts again, and the two versions are not analysed together."
        for each in study.games.values()
        if (newest := study.kind(each).newer_rules(each))
    ]
    return " ".join(notices) or None
