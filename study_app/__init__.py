"""Drizzle Study: runs user studies of latency in games."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flask import Flask

__all__ = ["create_app"]


def create_app(folder: str | os.PathLike[str] | None = None) -> Flask:
    """The study in `folder`, else in `$DRIZZLE_INSTANCE`, else in `./instance`.

    It starts nothing and writes nothing: the first request opens the study.
    """
    # Imported here, so that the orchestrator and the commands start without the web stack.
    from study_app.commands import main
    from study_app.storage.folder import StudyFolder
    from study_app.web.app import build_app
    from study_app.web.site import Site

    app = build_app(Site(StudyFolder.locate(folder)))
    for command in main.commands.values():
        app.cli.add_command(command)
    return app
