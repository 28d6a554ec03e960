"""Puts a report's sections in order."""

from study_app.analysis.inference.everything import Analysis
from study_app.analysis.output.jobs import Looks
from study_app.analysis.report.document import Report
from study_app.analysis.report.hypotheses.section import add_hypotheses
from study_app.analysis.report.methods import add_file_methods, add_study_methods
from study_app.analysis.report.methods.participants import add_participants
from study_app.analysis.report.r_script import r_files
from study_app.analysis.report.sections.all_results import add_results
from study_app.analysis.report.sections.checks import add_checks
from study_app.analysis.report.sections.doubts import Doubts
from study_app.analysis.report.sections.main_outcomes import main_outcomes
from study_app.analysis.study.data import StudyData
from study_app.design.statuses import Kind


def file_report(analysis: Analysis, looks: Looks) -> Report:
    report = Report(analysis.dataset.title, analysis.dataset.simulated)
    add_hypotheses(report, analysis, None)
    add_file_methods(report, analysis)
    _add_results(report, analysis, looks)
    return report


def study_report(data: StudyData, analysis: Analysis, looks: Looks) -> Report:
    dataset = analysis.dataset
    report = Report(dataset.title + " (pilot runs)" * (data.kind is Kind.PILOT), dataset.simulated)
    if not data.participants:
        report.say(
            f"There are no {data.kind} participants yet. To see a full report, run "
            "“drizzle-study simulate --participants 30”, and then “analyze --kind simulated”."
        )
    elif not data.people:
        report.say("Nobody's data can be analysed yet.")
        add_participants(report, data, analysis)
    else:
        add_hypotheses(report, analysis, data.kind)
        add_study_methods(report, data, analysis)
        _add_results(report, analysis, looks, data)
    return report


def _add_results(
    report: Report, analysis: Analysis, looks: Looks, data: StudyData | None = None
) -> None:
    main = main_outcomes(analysis, data.measures if data else None)
    doubts = Doubts(found for parts in main for found in parts)
    add_results(report, analysis, main, looks, doubts)
    if data:
        add_checks(report.supplement, data, analysis, doubts)
    if said := list(doubts.sentences()):
        report.heading("Threats to validity", 2)
        report.say(*said)
    report.attachments |= r_files(analysis)
