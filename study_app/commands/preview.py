"""`preview`."""

import secrets
from pathlib import Path

import click

from drizzle.commands import Command
from study_app.commands.context import plan_in, study_folder
from study_app.commands.output import write_output
from study_app.errors import StudyError


@click.command(cls=Command)
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file, in HTML.  [default: preview.html in the study's folder]",
)
def preview(output: Path | None) -> None:
    """Write every page that a participant sees into one file, to read or print."""
    from study_app.web.app import build_app
    from study_app.web.preview.document import render_preview
    from study_app.web.site import Site

    if output and output.suffix.lower() in (".pdf", ".doc", ".docx"):
        raise StudyError(
            f"The preview is HTML, so name it {output.with_suffix('.html')}. For a PDF, open it in "
            "a browser and print it."
        )
    folder = study_folder()
    plan, path = plan_in(folder), output or folder.path / "preview.html"
    app = build_app(Site(folder))
    app.secret_key = secrets.token_hex()  # Forms need one, and the study may have none yet.
    write_output(folder, path, render_preview(app, plan))
    click.echo(f"Wrote {path}")
