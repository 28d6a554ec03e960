"""Adds the preview to the dashboard, to read or to download."""

import io
import secrets

from flask import Response, current_app, render_template, request, send_file
from flask.typing import ResponseReturnValue

from study_app.web.dashboard.access import blueprint
from study_app.web.dashboard.reports import ONE_FILE_POLICY
from study_app.web.preview.document import render_preview
from study_app.web.site import site
from study_app.workflow.experimenter.versions import current_plan


@blueprint.get("/preview")
def preview() -> ResponseReturnValue:
    plan, nonce = current_plan(site().database), secrets.token_urlsafe()
    if "download" in request.args:
        data = io.BytesIO(render_preview(current_app, plan).encode())
        return send_file(data, as_attachment=True, download_name="preview.html")
    top = render_template("dashboard/preview_top.html", nonce=nonce)
    policy = {"Content-Security-Policy": f"{ONE_FILE_POLICY.format(nonce=nonce)} allow-downloads"}
    return Response(render_preview(current_app, plan, top), headers=policy)


@blueprint.get("/preview/top")
def preview_top() -> ResponseReturnValue:
    """What an open preview asks for, to learn whether it may stay. It holds the debriefing."""
    return render_template("dashboard/preview_top.html")
