"""Which study a command is about."""

from flask import current_app, has_app_context

from study_app.folder import StudyFolder


def study_folder() -> StudyFolder:
    """Under `flask`, the app's own folder."""
    return StudyFolder.locate(current_app.instance_path if has_app_context() else None)
