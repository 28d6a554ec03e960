"""The Bonuses page: the list to paste, and who is not on it."""

from flask import render_template
from flask.typing import ResponseReturnValue

from study_app.results.bonuses import payroll
from study_app.results.tables import Tables
from study_app.web.dashboard.access import blueprint, chosen_kind, refuse_if_blind
from study_app.web.site import site


@blueprint.get("/bonuses")
def bonuses() -> ResponseReturnValue:
    kind = chosen_kind()
    with site().database.read() as tx:
        refuse_if_blind(tx, kind)
        table, remarks = payroll(Tables(tx, site().folder, kind).people())
    return render_template("dashboard/bonuses.html", kind=kind, rows=table.rows, remarks=remarks)
