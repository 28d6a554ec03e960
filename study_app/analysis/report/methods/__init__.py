"""The methods section. What only the author can know is a marked gap."""

import re

from study_app.analysis.inference.everything import Analysis
from study_app.analysis.report.document import Report
from study_app.analysis.report.methods import apparatus, design, parties, procedure, statistics
from study_app.analysis.report.methods.participants import add_participants
from study_app.analysis.report.methods.told import add_told
from study_app.analysis.report.text import Style, count, gap, listed
from study_app.analysis.study.data import StudyData


def add_study_methods(report: Report, data: StudyData, analysis: Analysis) -> None:
    report.heading("Methods")
    add_participants(report, data, analysis)
    apparatus.add_apparatus(report, data)
    report.heading("Design", 2)
    report.say(*design.factors(analysis.dataset), *design.arrangement(data), *parties.seats(data))
    report.heading("Procedure", 2)
    report.say(*procedure.procedure(data))
    add_told(report, data)
    procedure.add_measures(report, data, analysis)
    statistics.add_analysis(report, analysis)

    def used(noun: str, column: str) -> str:
        found = list(dict.fromkeys(row[column] for row in data.people))
        return f"{noun}{'s' * (len(found) > 1)} {listed(found)}"

    report.say(
        f"The study ran on Drizzle Study {listed(row['software'] for row in data.people)}, with "
        f"{used('study version', 'study_version')}, and with "
        f"{used('consent text', 'consent_version')}.",
        statistics.software(),
    )


def _marked(note: str) -> str:
    """Advice on an option is for the author, and not for the paper."""
    return re.sub(
        r"(?<=\. )[A-Z][^.]* --.*", lambda found: Style.GAP.of(f"[To check: {found[0]}]"), note
    )


def add_file_methods(report: Report, analysis: Analysis) -> None:
    dataset = analysis.dataset
    report.heading("Methods")
    report.heading("Participants and data", 2)
    together = f" in {count(len(dataset.subjects), *dataset.unit)}" * bool(dataset.party_of)
    report.say(
        f"We analysed {count(len(dataset.rows.subject), 'row')} from "
        f"{count(len(dataset.people), 'participant')}{together}.",
        *map(_marked, dataset.notes),
        gap("who they were, how they were recruited and paid, and which board approved the study"),
        gap("how they were matched, how long they waited, and how many parties broke up")
        * bool(together),
    )
    report.table(
        "left-out",
        "Who is not analysed.",
        ["Participant", "Why"],
        dataset.left_out.items(),
        aside=True,
    )
    report.heading("Apparatus and procedure", 2)
    report.say(
        gap(
            "the game, how latency was added and measured, the order of the conditions, and the "
            "questions' wording"
        )
    )
    report.heading("Design", 2)
    report.say(*design.factors(dataset))
    statistics.add_analysis(report, analysis)
    report.say(statistics.software())
