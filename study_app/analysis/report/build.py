"""Puts a report's sections in order."""

from study_app.analysis.inference.everything import Analysis
from study_app.analysis.output.jobs import Looks
from study_app.analysis.report.document import Report
from study_app.analysis.report.methods import add_file_methods, add_study_methods
from study_app.analysis.report.methods.participants import add_participants
from study_app.analysis.report.r_script import r_files
from study_app.analysis.report.sections import models, staircases
from study_app.analysis.report.sections.checks import add_checks
from study_app.analysis.report.sections.findings import findings, main_outcomes
from study_app.analysis.report.sections.results import (
    add_items,
    add_means_figure,
    add_outcome,
    add_untested,
)
from study_app.analysis.report.text import listed
from study_app.analysis.study.data import StudyData
from study_app.design.statuses import Kind


def file_report(analysis: Analysis, looks: Looks) -> Report:
    report = Report(analysis.dataset.title, analysis.dataset.simulated)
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
        add_study_methods(report, data, analysis)
        _add_results(report, analysis, looks)
        add_checks(report.supplement, data, analysis)
    return report


def _add_results(report: Report, analysis: Analysis, looks: Looks) -> None:
    dataset, stairs = analysis.dataset, analysis.dataset.staircases
    report.heading("Results")
    for sentences in findings(analysis):
        report.say(*sentences)
    main = None if stairs else next(iter(main_outcomes(analysis)), None)
    if stairs:
        figure = staircases.add_psychometric_figure(report, analysis, stairs)
    else:
        figure = add_means_figure(report, main, looks) if main else ""
    report = report.supplement
    if analysis.outcomes or analysis.fitts:
        report.heading("Results in full")
    if any(each.layout.lists and not each.layout.unobserved for each in analysis.outcomes):
        apart = listed(f.label.noun for each in analysis.outcomes for f in each.layout.beside_lists)
        report.say(
            "The conditions were not fully crossed, so their combinations form one factor.",
            f"It is crossed with {apart}." * bool(apart),
        )
    if stairs:
        staircases.add_staircases(report, analysis, stairs, figure)
    for each in analysis.tested:
        add_outcome(report, dataset, each, looks, figure if each is main else "")
    add_items(report, [each for each in analysis.outcomes if each.outcome.is_item])
    add_untested(report, [each for each in analysis.outcomes if each.outcome.untested])
    models.add_fitts(report, analysis)
    models.add_reliability(report, analysis)
    report.attachments |= r_files(analysis)
