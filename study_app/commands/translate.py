"""`translate`."""

import click

from drizzle.commands import Command
from study_app.commands.context import study_folder
from study_app.design.describing.translating import write_catalogue
from study_app.design.languages.translation import read_tag, require_tag
from study_app.design.reading.files import or_starter, require_folder
from study_app.design.reading.toml import read_toml


@click.command(cls=Command)
@click.argument("language", required=False)
def translate(language: str | None) -> None:
    """Write a file in which to replace or translate any words.

    LANGUAGE is a code such as fr or pt-BR. Without it, the file is for the study's language. A file
    that exists keeps what it has, and gains the strings that it lacks.
    """
    folder = study_folder()
    home = require_folder(folder)
    in_use = read_tag(read_toml(or_starter(folder.study_file)))
    tag = require_tag("LANGUAGE", language) if language else in_use
    path, added = write_catalogue(home, tag)
    click.echo(
        f"Wrote {added} string{'s' * (added > 1)} to {path}"
        if added
        else f"{path} has every string already."
    )
    if tag != in_use:
        click.echo(f'To use it, put language = "{tag}" at the top of {folder.study_file}.')
