"""What a participant did, and what was measured and asked."""

from collections.abc import Iterator

from study_app.analysis.inference.everything import Analysis
from study_app.analysis.report.document import Report
from study_app.analysis.report.methods.running import how_run
from study_app.analysis.report.methods.topic import Detail, Topic, detail_unless
from study_app.analysis.report.methods.visits import schedule, visits_begun
from study_app.analysis.report.sections.main_outcomes import main_outcomes
from study_app.analysis.report.text import gap
from study_app.analysis.study.branches import when_asked
from study_app.analysis.study.data import StudyData
from study_app.design.describing.branches import telling_factors
from study_app.design.languages.catalogues import shipped_words
from study_app.design.plan import Plan
from study_app.design.questions.question import Question
from study_app.design.questions.scores import ScoredScale
from study_app.design.wording.numerals import in_full
from study_app.design.wording.prose import count, either, listed

_RATED = {"every": "each session", "once": "one session of each condition, chosen at random"}
_MOST_QUOTED = 3  # questions, in the report
_WHEN = {
    "before": "At the start",
    "session": "After a session",
    "block": "After a block",
    "end": "At the end",
}


def _languages(plans: list[Plan]) -> Iterator[str]:
    languages = [plan.study.language for plan in plans]
    if any(each.tag != "en" for each in languages):
        yield f"The study was shown in {either(each.locale.english_name for each in languages)}."
    if any(shipped_words(each.tag) for each in languages):
        yield "Its default texts and standard questions came model-translated with the software."


def procedure(data: StudyData) -> Iterator[str]:
    """Those analysed met the same games, but what came round the games may have been edited."""
    plans, design = data.plans, data.plans[0].design
    stages = {stage for stage, _, _ in data.questions}
    yield (
        "Participants gave their "
        f"consent{', answered questions about themselves' * ('before' in stages)} and read the instructions."
    )
    yield from schedule(data)
    if practices := sorted(
        {each.game.session_seconds for plan in plans for each in plan.practices} - {0}
    ):
        repeats = sum(
            row["practices"] > len(plans[0].lessons) * visits_begun(data, row)
            for row in data.people
        )
        again = f", which {repeats} of them chose to repeat" * bool(repeats)
        each_game = " of each game" * (len(plans[0].lessons) > 1)
        yield (
            f"They had up to {either(map(in_full, practices))} s of practice{each_game} "
            f"{how_run(data).practice()}{again}."
        )
    limits = either(in_full(each.session_seconds) for each in data.study.games.values())
    if design.staircase:
        yield (
            f"Each game lasted up to {limits} s. After each pair, they said which game had felt "
            "more delayed."
        )
    else:
        sessions = either(count(plan.session_count, "session") for plan in plans)
        who = "In each visit, they" if design.visits else "Each"
        yield (
            f"{who} played {sessions} of {f'{design.trials} games of ' * (design.trials > 1)}up "
            f"to {limits} s."
        )
        times = [either(_RATED.get(plan.design.rate) for plan in plans)] * ("session" in stages)
        if times := times + ["each block"] * ("block" in stages):
            yield f"They answered questions after {' and after '.join(times)}."
    yield from how_run(data).blinding()
    asked = (each for stage, each, _ in data.questions if stage != "end")
    if telling := sorted({name for each in asked for name in telling_factors(plans[0], each)}):
        nouns = listed(data.labels(name).noun for name in telling)
        yield f"Some questions were asked at only some levels of {nouns}, which may have hinted at those."
    yield f"The study ended with {'some last questions and ' * ('end' in stages)}a debriefing."
    if media := data.study.media:
        yield Detail(f"The study's texts and questions held {listed(media.counts())}.")
    yield from _languages(plans)
    yield gap("where and when the study took place, and whether an experimenter was present")


def _of_games(data: StudyData, analysis: Analysis, main: set[str]) -> Iterator[str]:
    used = {each.outcome.name for each in analysis.outcomes}
    for name, meaning in data.measures.items():
        label = data.labels(name)
        if name == "score" and name in used:
            yield from how_run(data).score()
        elif name in used:
            said = f"{label.title}: {meaning[0].lower()}{meaning[1:]}"
            is_told = meaning != "As the game gave it."
            yield detail_unless(
                name in main, said if is_told else gap(f"what {label.noun} measures")
            )
    yield "A session's results are the means of its games." * (data.plans[0].design.trials > 1)


def _score(data: StudyData, scale: ScoredScale) -> str:
    labels = data.labels
    items = listed(f"the {labels(each.name).noun}" for each in scale.items)
    reverse = listed(f"the {labels(each).noun}" for each in scale.reverse)
    return (
        f"The {labels(scale.name).noun} is the mean of "
        f"{items}{f', with {reverse} reversed' * bool(reverse)}."
    )


def _quoted(data: StudyData, question: Question) -> str:
    shown = question.put_into(data.study.language)
    answers = shown.in_methods()
    return f"“{shown.text}” ({answers[0].lower()}{answers[1:]})"


def add_measures(report: Report, data: StudyData, analysis: Analysis) -> None:
    """The report defines the outcomes that it tells of, and the supplement all the rest."""
    topic = Topic(report, "Measures")
    main = {each[0].outcome.name for each in main_outcomes(analysis, data.measures)}
    main |= {each.hypothesis.outcome for each in analysis.hypotheses}
    said, rows, quoted = list(_of_games(data, analysis, main)), [], []
    for stage, question, _ in data.questions:
        if isinstance(question, ScoredScale):
            said.append(detail_unless(question.name in main, _score(data, question)))
            continue
        shown, label = question.put_into(data.study.language), data.labels(question.name)
        when = _WHEN[stage] + f", if {when_asked(data, question)}" * bool(question.rules)
        rows.append([label.text, when, shown.text, shown.in_methods()])
        if question.name in main:
            quoted.append(f"“{label.text}” is the answer to {_quoted(data, question)}.")
    header = ["Measure", "Asked", "Wording", "Answers"]
    table = topic.table("questions", "The questions, as they were worded.", header, rows)
    said += quoted * (len(quoted) <= _MOST_QUOTED)
    said.append(f"{table} has the wording of every question." * bool(table))
    if any(others for _, _, others in data.questions):
        said.append(
            Detail("Answers to a question were put together only where its wording was the same.")
        )
    topic.say(*said)
