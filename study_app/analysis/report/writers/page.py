"""A report as one web page."""

import base64
from collections.abc import Mapping

import jinja2
from markupsafe import Markup

from study_app.analysis.output.report_folder import digest
from study_app.analysis.report.document import Report
from study_app.analysis.report.text import Style, plain, show, spans

_TAGS = {
    Style.PLAIN: Markup("{0}"),
    Style.ITALIC: Markup("<i>{0}</i>"),
    Style.LOW: Markup("<sub>{0}</sub>"),
    Style.GAP: Markup("<mark>{0}</mark>"),
    Style.LINK: Markup('<a href="#{1}">{0}</a>'),
}


def _marked_up(cell: object) -> Markup:
    return Markup().join(_TAGS[each.style].format(*each[1:]) for each in spans(show(cell)))


def document(report: Report, stamp: str, beside: Mapping[str, bytes]) -> bytes:
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__), autoescape=True)
    templates.filters |= {"rich": _marked_up, "plain": plain, "base64": base64.b64encode}
    digests = {name: digest(data) for name, data in beside.items()}
    page = templates.get_template("report.html")
    return page.render(report=report, stamp=stamp, digests=digests).encode()
