"""The methods section. What only the author can know is a marked gap."""

import dataclasses
import re
from collections.abc import Iterator

from study_app.analysis.inference.everything import Analysis
from study_app.analysis.report.document import Report
from study_app.analysis.report.methods import apparatus, design, parties, procedure, statistics
from study_app.analysis.report.methods.participants import add_participants
from study_app.analysis.report.methods.told import add_told
from study_app.analysis.report.methods.topic import Detail, Topic, detail_unless
from study_app.analysis.report.text import Style, gap
from study_app.analysis.study.data import StudyData
from study_app.design.wording.prose import count, listed

_MOST_WORDS = 40  # of a note on a file, in the report


def _begin(report: Report) -> str:
    """It returns the sentence that points to the rest."""
    report.heading("Methods")
    return f"{report.supplement.heading('Details of the methods')} has further details."


def _versions(data: StudyData) -> Iterator[str]:
    def used(noun: str, column: str) -> str:
        found = list(dict.fromkeys(row[column] for row in data.people))
        return f"{noun}{'s' * (len(found) > 1)} {listed(found)}"

    yield f"The study ran on Drizzle Study {listed(row['software'] for row in data.people)}."
    yield Detail(
        f"Those analysed had {used('study version', 'study_version')}, and "
        f"{used('consent text', 'consent_version')}."
    )


def add_study_methods(report: Report, data: StudyData, analysis: Analysis) -> None:
    further = _begin(report)
    # The results may call a factor by more than its label, as in "the told condition".
    named = (each for each in analysis.dataset.factors if isinstance(each.levels[0], str))
    as_in_results = {each.name.lower(): each.label for each in named}
    labels = data.labels._replace(chosen={**data.labels.chosen, **as_in_results})
    data = dataclasses.replace(data, labels=labels)
    add_participants(report, data, analysis)
    apparatus.add_apparatus(report, data)
    Topic(report, "Design").say(
        *design.factors(analysis.dataset), *design.arrangement(data), *parties.seats(data)
    )
    topic = Topic(report, "Procedure")
    topic.say(*procedure.procedure(data))
    add_told(topic, data)
    procedure.add_measures(report, data, analysis)
    last = (*statistics.lock(data), *_versions(data), further)
    has_checks = any(plan.study.attention_checks for plan in data.plans)
    statistics.add_analysis(report, analysis, *last, has_checks=has_checks)


def _marked(note: str) -> str:
    """Advice on an option is for the author, and not for the paper. Long lists are details."""
    marked = re.sub(
        r"(?<=\. )[A-Z][^.]* --.*", lambda found: Style.GAP.of(f"[To check: {found[0]}]"), note
    )
    return detail_unless(marked != note or len(note.split()) <= _MOST_WORDS, marked)


def add_file_methods(report: Report, analysis: Analysis) -> None:
    dataset, further = analysis.dataset, _begin(report)
    topic = Topic(report, "Participants and data")
    who = topic.table(
        "left-out", "Who is not analysed.", ["Participant", "Why"], dataset.left_out.items()
    )
    together = f" in {count(len(dataset.subjects), *dataset.unit)}" * bool(dataset.party_of)
    topic.say(
        f"We analysed {count(len(dataset.rows.subject), 'row')} from "
        f"{count(len(dataset.people), 'participant')}{together}.",
        *map(_marked, dataset.notes),
        f"{who} names the {count(len(dataset.left_out), 'participant')} left out." * bool(who),
        gap("who they were, how they were recruited and paid, and which board approved the study"),
        gap("how they were matched, how long they waited, and how many parties broke up")
        * bool(together),
    )
    Topic(report, "Apparatus and procedure").say(
        gap(
            "the game, how latency was added and measured, the order of the conditions, and the "
            "questions' wording"
        )
    )
    Topic(report, "Design").say(*design.factors(dataset))
    statistics.add_analysis(report, analysis, further)
