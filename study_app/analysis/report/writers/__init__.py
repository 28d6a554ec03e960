"""The files that a report becomes."""

from study_app.analysis.output.report_folder import PAGE
from study_app.analysis.report.document import Report, ReportFigure, ReportTable
from study_app.analysis.report.writers import latex, page, spreadsheet, word


def files_of(report: Report, stamp: str = "") -> dict[str, bytes]:
    """Every file, by its path in the report's folder. `stamp` tells which data it shows."""
    beside = {"report.tex": latex.document(report), "report.docx": word.document(report)}
    beside |= report.attachments
    files = {PAGE: page.document(report, stamp, beside)} | beside
    for part in report.parts:
        if isinstance(part, ReportTable):
            files[f"{part.path}.csv"] = spreadsheet.table(part)
            files[f"{part.path}.tex"] = latex.table_file(part)
        elif isinstance(part, ReportFigure):
            files |= {f"{part.path}.{form}": data for form, data in part.drawn.files.items()}
    return files
