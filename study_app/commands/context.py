"""Which study a command is about, and where its games run."""

import sys

import click

from study_app.design.compiling.studyfile import load_plan
from study_app.design.plan import Plan
from study_app.design.statuses import Kind
from study_app.storage.folder import StudyFolder

kind_option = click.option(
    "--kind", type=click.Choice(Kind, case_sensitive=False), default="real", show_default=True
)
cluster_option = click.option(
    "--cluster", metavar="HOST:PORT", help="Run the games on the Ray cluster with this head."
)


def study_folder() -> StudyFolder:
    """Under `flask`, the app's own folder."""
    flask = sys.modules.get("flask")  # Without it there is no app, and no need to import it.
    in_app = flask and flask.has_app_context()
    return StudyFolder.locate(flask.current_app.instance_path if flask and in_app else None)


def plan_in(folder: StudyFolder) -> Plan:
    """The current plan. This makes no database where there is none."""
    if not folder.require().has_data:
        return load_plan(folder)
    from study_app.storage.database import Database
    from study_app.workflow.experimenter.versions import current_plan

    with Database(folder) as database:
        return current_plan(database)
