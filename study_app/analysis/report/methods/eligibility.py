"""Who could take part, and how many each question screened out."""

from collections import Counter
from collections.abc import Iterator

from study_app.analysis.report.text import count, listed
from study_app.analysis.study.data import StudyData
from study_app.design.questions.eligibility import criterion
from study_app.design.statuses import ParticipantStatus
from study_app.design.study import Study
from study_app.results.columns.answer_columns import BY_THE_CHECK, SCREENED_OUT_BY


def _criteria(study: Study) -> str:
    return listed(
        f"the answer to “{each.put_into(study.language).text}” had to be {criterion(each)}"
        + " (if it was asked)" * bool(each.rules)
        for each in study.questions["before"]
        if each.eligible
    )


def eligibility(data: StudyData) -> Iterator[str]:
    newest, *earlier = dict.fromkeys(_criteria(plan.study) for plan in data.plans)
    yield f"For someone to be eligible, {newest}." * bool(newest)
    for each in earlier:
        yield f"In an earlier version of the study, {each or 'no question screened anyone'}."
    reasons = [
        why.split(";")
        for row in data.participants
        if row["participant_status"] == ParticipantStatus.SCREENED_OUT
        and (why := row.get(SCREENED_OUT_BY)) not in (None, BY_THE_CHECK)
    ]
    if reasons:
        tally = Counter(name for each in reasons for name in each)
        why = listed(f"{n} by {data.labels(name).noun}" for name, n in tally.most_common())
        overlap = ", where one person can count under several" * (tally.total() > len(reasons))
        yield f"The questions screened out {count(len(reasons), 'person', 'people')} ({why}{overlap})."
    elif newest:
        yield "The questions screened out nobody."
