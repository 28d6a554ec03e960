"""`check --fetch`. It reads only the keys that it needs, since a study that lacks copies is refused."""

from collections.abc import Iterator
from typing import Any

import click

from drizzle import browser_games
from study_app.design.chosen_game import place_of, proper_name, short_name
from study_app.design.compiling.web_keys import read_web_keys
from study_app.design.kinds.web_files import require_place
from study_app.design.reading.editing import add_to_table
from study_app.design.reading.files import or_starter
from study_app.design.reading.toml import read_toml
from study_app.design.reading.values import lowered
from study_app.design.settings import GAME, WebKeys
from study_app.errors import StudyError
from study_app.storage.folder import StudyFolder


def fetch_copies(folder: StudyFolder) -> None:
    raw = lowered(read_toml(or_starter(folder.require().study_file)))
    results = [each for game in _web_games(raw) for each in _fetch(folder, *game)]
    if not results:
        click.echo("There is nothing to fetch.")
    failed = [f"{each.address}: {each.problem}." for each in results if each.problem]
    if failed:
        raise StudyError("\n  ".join(["These could not be fetched:", *failed]))


def _web_games(raw: dict[str, Any]) -> Iterator[tuple[str, WebKeys, list[str]]]:
    """Each one's name, its keys, and the table in which its copies are listed."""
    shared, design = lowered(raw.get("game")), lowered(raw.get("design"))
    tables = design.get("factors"), *_listed(design.get("conditions"))
    levels = [each for table in tables for each in _listed(lowered(table).get(GAME))]
    typed = [each.strip() for each in (*levels, shared.get("name")) if isinstance(each, str)]
    names = list(dict.fromkeys(map(proper_name, typed)))
    for name in names:
        own = short_name(name).lower()
        keys = shared | lowered(shared.get(own))
        if browser_games.is_page(name) or ("server" in keys and name not in browser_games.TASKS):
            web = read_web_keys({k: keys[k] for k in WebKeys.__struct_fields__ if k in keys})
            is_own = len(names) > 1 or "copies" in lowered(shared.get(own))
            yield name, web, ["game", *[own] * is_own, "copies"]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _fetch(
    folder: StudyFolder, name: str, web: WebKeys, table: list[str]
) -> Iterator[browser_games.Fetched]:
    require_place(name, folder.path)
    place, copies = place_of(name, folder.path), dict(web.copies)
    if not (place.folder / (place.page or "")).exists():  # `check` goes on to say so.
        return
    try:
        for each in browser_games.fetch_copies(*place, web.copies, web.server_names):
            copies |= each.copies
            if each.copies:
                click.echo(f"Fetched {each.address} as {each.copies[each.address]}")
            yield each
    finally:
        if copies != web.copies:
            add_to_table(folder.study_file, table, copies)
            click.echo(f"Listed under [{'.'.join(table)}] in {folder.study_file}")
