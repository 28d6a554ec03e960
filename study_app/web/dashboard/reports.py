"""The Results page, and the report with its supplement."""

import io
import secrets
import zipfile

from flask import Response, abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue
from markupsafe import escape

from study_app.analysis.output.freshness import StoredReport, stored_report
from study_app.analysis.output.jobs import Looks, error_file, job_lock, start_report
from study_app.analysis.output.report_folder import PAGE, SUPPLEMENT, parts_of
from study_app.design.statuses import Kind
from study_app.storage import ledger
from study_app.storage.folder import is_held
from study_app.web.dashboard.access import blueprint, chosen_kind, is_blind, refuse_if_blind
from study_app.web.site import site

# A report or a preview is one file, with inline styles and figures. Nothing in it may run: only the
# script that we put in front of it has the nonce, and that script takes it away on a lock.
ONE_FILE_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'nonce-{nonce}'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "media-src data:; sandbox allow-scripts allow-same-origin allow-modals"
)
_NO_REPORT = "There is no report now. Make one on the Results page."


@blueprint.route("/results", methods=["GET", "POST"])
def results() -> ResponseReturnValue:
    folder, kind = site().folder, chosen_kind()
    running = is_held(job_lock(folder, kind))  # Asked first, so that a job that ends now is seen.
    with site().database.read() as tx:
        blind, stored = is_blind(tx, kind), stored_report(tx, folder, kind)
    if request.method == "POST" and not blind:
        bars = "se" if request.form.get("bars") == "se" else Looks().bars
        start_report(folder, kind, Looks(bars, "points" in request.form))
        return redirect(url_for(".results", kind=kind), 303)
    error = error_file(folder, kind)
    return render_template(
        "dashboard/results.html",
        kind=kind,
        kinds=list(Kind),
        blind=blind,
        running=running,
        stored=stored,
        error=error.exists() and error.read_text("utf-8"),
    )


def _stored(kind: Kind) -> StoredReport:
    with site().database.read() as tx:
        refuse_if_blind(tx, kind)
        return stored_report(tx, site().folder, kind) or abort(404, _NO_REPORT)


def _read(kind: Kind, name: str) -> bytes:
    try:
        return (site().folder.report(kind) / name).read_bytes()
    except FileNotFoundError:  # It is being replaced, or someone has just been erased.
        abort(404, _NO_REPORT)


def _page(name: str) -> Response:
    kind, nonce = chosen_kind(), secrets.token_urlsafe()
    top = render_template("dashboard/report_top.html", kind=kind, stored=_stored(kind), nonce=nonce)
    if name not in (PAGE, *parts_of(site().folder.report(kind))):
        abort(404, "This report has no supplement.")
    page = _read(kind, name).replace(b"<body>", b"<body>" + top.encode(), 1)
    # The two pages link to each other's files. A user's text cannot pass for that: its "<" is escaped.
    for file, view in ((PAGE, ".report"), (SUPPLEMENT, ".supplement")):
        link = f'<a href="{escape(url_for(view, kind=kind))}'
        page = page.replace(f'<a href="{file}'.encode(), link.encode())
    return Response(page, headers={"Content-Security-Policy": ONE_FILE_POLICY.format(nonce=nonce)})


@blueprint.get("/report")
def report() -> ResponseReturnValue:
    return _page(PAGE)


@blueprint.get("/report/supplement")
def supplement() -> ResponseReturnValue:
    return _page(SUPPLEMENT)


@blueprint.get("/report/top")
def report_top() -> ResponseReturnValue:
    """What an open report asks for, to learn whether it may stay and whether it is up to date."""
    stored = _stored(kind := chosen_kind())
    if request.args.get("made") != stored.made_at.isoformat():
        abort(410, "There is a newer report.")
    return render_template("dashboard/report_top.html", kind=kind, stored=stored)


@blueprint.get("/report.zip")
def report_files() -> ResponseReturnValue:
    stored = _stored(kind := chosen_kind())
    noted = ledger.copying(site().folder, "download of the report", kind)
    with noted, zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in (PAGE, *parts_of(site().folder.report(kind))):
            archive.writestr(name, _read(kind, name))
    buffer.seek(0)
    name = f"report-{kind}{'-outdated' * stored.outdated}.zip"
    return send_file(buffer, as_attachment=True, download_name=name)
