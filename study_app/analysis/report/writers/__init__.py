"""The files that a report and its supplement become."""

from study_app.analysis.output.report_folder import PAGE, SUPPLEMENT
from study_app.analysis.report.document import Report, ReportTable
from study_app.analysis.report.writers import latex, page, spreadsheet, word


def files_of(report: Report, stamp: str = "") -> dict[str, bytes]:
    """Every file, by its path in the report's folder. `stamp` tells which data it shows."""
    beside = dict(report.attachments)
    exhibits: dict[str, bytes] = {}
    for each in report.documents:
        beside[f"{each.name}.tex"] = latex.document(each)
        beside[f"{each.name}.docx"] = word.document(each)
        if each.is_supplement:
            beside[SUPPLEMENT] = page.document(each, "", {})
        for part in each.exhibits:
            if isinstance(part, ReportTable):
                forms = {"csv": spreadsheet.table(part), "tex": latex.table_file(part)}
            else:
                forms = dict(part.drawn.files)
            exhibits |= {f"{part.path}.{form}": data for form, data in forms.items()}
    return {PAGE: page.document(report, stamp, beside)} | beside | exhibits
