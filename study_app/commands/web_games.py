"""The part of `check` that runs a study's web games: each one's server, and with `--play` its page."""

from collections.abc import Iterator
from pathlib import Path

import click

from drizzle.browser_games import BrowserSpec, Store
from drizzle.hosting import try_program
from drizzle.local import LocalImpairments
from drizzle.tryout import GameServer, WebGame, check_play, find_browser
from study_app.design.chosen_game import PINNED
from study_app.design.kinds.commands import levels_of_match
from study_app.design.kinds.web_files import files_of
from study_app.design.plan import Plan
from study_app.errors import StudyError


def try_servers(plan: Plan, home: Path) -> None:
    for name, game in _web_games(plan, home):
        if not game.server:
            continue
        tried = try_program(
            game.files,
            game.server.command,
            game.server.values_for(game.spec),
            home,
            game.spec.players,
        )
        if tried.problem:
            raise StudyError(f"game.server: The server of {name} did not run. {tried.problem}")
        click.echo(f"Server: that of {name} listened after {tried.listened_s:.1f} s.")
        if tried.beyond_loopback:
            click.echo(
                f"Warning: it listens beyond loopback, on {', '.join(tried.beyond_loopback)}. Anyone "
                "who can reach this machine could join or disturb a game. Have it listen on "
                "127.0.0.1, or let a firewall admit only the study's two ports.",
                err=True,
            )


def play_games(plan: Plan, home: Path, browser: str | None) -> None:
    games, failures = dict(_web_games(plan, home)), []
    if not games:
        raise StudyError("--play is for web games. Try this study with `drizzle-study rehearse`.")
    program = find_browser(browser)
    for name, game in games.items():
        click.echo(f"Playing {name} in {Path(program).stem}:")
        findings, failure = check_play(game, program)
        click.echo("\n".join(f"  {each}" for each in findings))
        failures += [f"{name} did not play. {failure}"] if failure else []
    if failures:
        raise StudyError("\n".join(failures))


def _web_games(plan: Plan, home: Path) -> Iterator[tuple[str, WebGame]]:
    """Each with the options of its first condition, and with no impairment."""
    for name, chosen in plan.study.games.items():
        if not plan.study.kind(chosen).in_frame:
            continue
        web, (_, treatment) = chosen.web, plan.played(name)[0]
        spec = BrowserSpec(
            seed=1,
            seconds=chosen.session_seconds,
            options=treatment.game.options,
            local=LocalImpairments(routes_sound=plan.delays_sound),
            start=web.start,
            copies=web.copies,
            has_server=bool(web.server),
            server_names=web.server_names,
            players=chosen.seats,
            bots=chosen.seats - web.players,
        )
        files = Store(home / PINNED).find(str(chosen.files)) or files_of(name, web, home)
        levels = levels_of_match([treatment] * spec.players, plan.other_factors)
        server = GameServer(web.server, levels, home=home) if web.server else None
        yield name, WebGame(files, chosen.page, spec, server)
