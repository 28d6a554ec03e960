"""A report, or its supplement, as one web page."""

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
    Style.LINK: Markup('<a href="{2}#{1}">{0}</a>'),
}
_TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader(__package__), autoescape=True)
_TEMPLATES.filters |= {"plain": plain, "base64": base64.b64encode}


def document(report: Report, stamp: str, beside: Mapping[str, bytes]) -> bytes:
    pages = {anchor: f"{name}.html" for anchor, name in report.elsewhere.items()}

    def marked_up(cell: object) -> Markup:
        return Markup().join(
            _TAGS[style].format(text, target, pages.get(target, ""))
            for style, text, target in spans(show(cell))
        )

    digests = {name: digest(data) for name, data in beside.items()}
    page = _TEMPLATES.get_template("report.html")
    return page.render(report=report, stamp=stamp, digests=digests, rich=marked_up).encode()
