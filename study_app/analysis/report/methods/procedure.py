"""What a participant did, and what was measured and asked."""

from collections.abc import Iterator

from study_app.analysis.inference.everything import Analysis
from study_app.analysis.report.document import Report
from study_app.analysis.report.methods.visits import schedule, visits_begun
from study_app.analysis.report.text import count, either, gap, listed
from study_app.analysis.study.branches import when_asked
from study_app.analysis.study.data import StudyData
from study_app.design.describing.branches import telling_factors
from study_app.design.describing.deception import is_ping_true
from study_app.design.factors import FACTORS, OTHERS
from study_app.design.kinds import kind_of
from study_app.design.labels import game_title
from study_app.design.languages.catalogues import shipped_words
from study_app.design.plan import Plan
from study_app.design.questions.scores import ScoredScale
from study_app.design.treatment import BUILT_IN
from study_app.design.wording.numerals import in_full

_OF_NETWORK = {name for name, each in FACTORS.items() if each.part == "network"}
_UNSEEN = _OF_NETWORK | {
    *("input_lag_ms", "audio_lag_ms", "time_delay_ms", "aim_assist"),
    *("time_warp", "warp_limit_ms", "warp_adaptive", "warp_min_ms", "warp_max_ms"),
}
_RATED = {"every": "each session", "once": "one session of each condition, chosen at random"}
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


def _blinding(data: StudyData) -> str:
    """Only what is felt, and never seen, is claimed to be blind. A game's own option may be either."""
    plan = data.plans[0]
    varied = [name for name, levels in plan.levels.items() if len(levels) > 1]
    if plan.study.is_only_timed:  # We cannot know what the game itself showed.
        untold = [name for name in varied if name in data.treatment.game.options]
        untold = [name for name in untold if name not in plan.design.noticed]
        levels = listed(data.labels(name).noun for name in untold)
        said = f"The study's pages did not tell them the levels of {levels}. "
        return (said + gap("whether the game or the equipment showed them")) * bool(untold)
    options = {name for each in plan.treatments for name in each.game.options}
    hidden = [name for name in varied if OTHERS.get(name, name) in _UNSEEN and name not in options]
    hidden += [name for name in varied if name in plan.study.netcode_options]
    hidden = [name for name in hidden if name not in plan.design.noticed]
    is_exposed = any(each.compensation.latency_exposure for each in plan.treatments)
    is_exposed |= plan.shows_ping and all(is_ping_true(plan.study, e) for e in plan.treatments)
    if is_exposed:
        hidden = [name for name in hidden if OTHERS.get(name, name) not in _OF_NETWORK]
    seen = [name for name in varied if name not in hidden]
    if not (seen or is_exposed):
        return "They were blind to the conditions." * bool(varied)
    blind, shown = (listed(data.labels(name).noun for name in each) for each in (hidden, seen))
    said = f"They were blind to the levels of {blind}. " * bool(hidden)
    said += "They were not blind to the latency, which the game showed. " * is_exposed
    return (said + f"The levels of {shown} were not hidden from them." * bool(seen)).strip()


def _in_practice(data: StudyData) -> str:
    levels = data.plans[0].practices[0].game.options
    if not (data.study.is_only_timed and levels):
        return "without added latency"
    return f"with {listed(data.labels(name).setting(level) for name, level in levels.items())}"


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
            f"{_in_practice(data)}{again}."
        )
    limits = either(in_full(each.session_seconds) for each in data.study.games.values())
    if design.staircase:
        yield (
            f"Each game lasted up to {limits} s. After each pair, they said which game had felt "
            "more delayed."
        )
    else:
        sessions = either(count(plan.session_count, "session") for plan in plans)
        who = "In a visit, each" if design.visits else "Each"
        yield (
            f"{who} played {sessions} of {f'{design.trials} games of ' * (design.trials > 1)}up "
            f"to {limits} s."
        )
        times = [either(_RATED.get(plan.design.rate) for plan in plans)] * ("session" in stages)
        if times := times + ["each block"] * ("block" in stages):
            yield f"They answered questions after {' and after '.join(times)}."
    yield _blinding(data)
    asked = (each for stage, each, _ in data.questions if stage != "end")
    if telling := sorted({name for each in asked for name in telling_factors(plans[0], each)}):
        nouns = listed(data.labels(name).noun for name in telling)
        yield f"Some questions were asked at only some levels of {nouns}, which may have hinted at those."
    yield f"The study ended with {'some last questions and ' * ('end' in stages)}a debriefing."
    if media := data.study.media:
        yield f"Its texts and questions held {listed(media.counts())}."
    yield from _languages(plans)
    yield gap("where and when the study took place, and whether an experimenter was present")


def add_measures(report: Report, data: StudyData, analysis: Analysis) -> None:
    report.heading("Measures", 2)
    paragraph, labels, games = report.say(), data.labels, data.study.games.values()
    used = {each.outcome.name for each in analysis.outcomes}
    for name, meaning in data.measures.items():
        if name == "score" and name in used:
            own = [game_title(each) for each in games if each.name not in BUILT_IN]
            said = "The game gave a score."
            if data.study.is_only_timed:
                own = ["the game"]
                if not kind_of(data.treatment).reads_results(data.treatment):
                    said = "The experimenter typed in each game's score."
            paragraph.add(said, gap(f"how {listed(own)} is scored") * bool(own))
        elif name in used:
            is_told = meaning != "As the game gave it."
            paragraph.add(
                f"{labels(name).title}: {meaning[0].lower()}{meaning[1:]}"
                if is_told
                else gap(f"what {labels(name).noun} measures")
            )
    paragraph.add(
        "A session's results are the means of its games." * (data.plans[0].design.trials > 1)
    )
    rows = []
    for stage, question, _ in data.questions:
        if isinstance(question, ScoredScale):
            items = listed(labels(each.name).noun for each in question.items)
            reverse = listed(labels(each).noun for each in question.reverse)
            paragraph.add(
                f"The {labels(question.name).noun} is the mean of "
                f"{items}{f', with {reverse} reversed' * bool(reverse)}."
            )
        else:
            shown = question.put_into(data.study.language)
            when = _WHEN[stage] + f", if {when_asked(data, question)}" * bool(question.rules)
            rows.append([labels(question.name).text, when, shown.text, shown.in_methods()])
    table = report.table(
        "questions",
        "The questions, as they were worded.",
        ["Measure", "Asked", "Wording", "Answers"],
        rows,
    )
    paragraph.add(f"{table} has the questions." * bool(table))
    if any(others for _, _, others in data.questions):
        paragraph.add(
            "Answers to a question were put together only where its wording was the same."
        )
