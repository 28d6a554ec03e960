"""What `check` shows of a study."""

from collections.abc import Iterator

from study_app.design.factors import show_condition
from study_app.design.orders import williams
from study_app.design.study import Study

_WORDS_A_SECOND = 3
_QUESTION_S, _TEXT_QUESTION_S, _BETWEEN_GAMES_S = 5, 30, 6
_LISTED = 20


def longest_minutes(study: Study) -> int:
    """If every game lasts to its limit."""
    game = study.settings.game
    asking = {
        stage: sum(_TEXT_QUESTION_S if each.type == "text" else _QUESTION_S for each in questions)
        for stage, questions in study.questions.items()
    }
    around = game.countdown_seconds + _BETWEEN_GAMES_S
    seconds = sum(len(text.split()) for text in study.texts.values()) / _WORDS_A_SECOND
    seconds += asking["before"] + asking["end"]
    seconds += game.practice_seconds and game.practice_seconds + around
    seconds += study.session_count * (game.session_seconds + around + asking["session"])
    return int(seconds // 60) + 1


def preview(study: Study) -> Iterator[str]:
    conditions, design = study.conditions, study.settings.design
    yield f"Conditions: {len(conditions)}"
    for number, condition in enumerate(conditions, 1):
        yield f"  {number:>3}  {show_condition(condition)}"
    if design.order == "williams":
        count = len(williams(len(conditions)))
        yield f"Orders: {count} Williams sequences, balanced at every {count} participants"
        for number in range(min(count, _LISTED)):
            yield f"  {number + 1:>3}  " + " ".join(f"{n + 1:>2}" for n in study.sequence(number))
        if count > _LISTED:
            yield f"  and {count - _LISTED} more"
    else:
        yield "Orders: a plain shuffle for each participant"
    if recruitment := study.settings.recruitment:
        ends = recruitment.completion_code or recruitment.completion_url
        yield f"Recruitment: the link must end in ?{recruitment.parameter}=ID. " + (
            f"Those who finish get {ends}" if ends else "Those who finish get no code and no link."
        )
    if check := study.settings.check:
        yield (
            f"Check: {'a keyboard, ' * check.keyboard}{check.min_frame_rate_fps:g} frames a second "
            f"and a round trip of at most {check.max_rtt_ms:g} ms. "
            f"Conditions are {study.settings.network.latency} latency."
        )
    elif study.settings.recruitment and study.plays_in_browser:
        yield "Check: none. Add a [check] table to measure remote participants' own round trips."
    for stage, questions in study.questions.items():
        yield f"Questions, {stage}: {', '.join(each.name for each in questions) or 'none'}"
    yield f"Time: {study.session_count} sessions, in up to {longest_minutes(study)} minutes"
