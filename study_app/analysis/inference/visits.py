"""Which of a study's visits an outcome can be tested over, while people are still coming back."""

from study_app.analysis.dataset import Dataset, Outcome
from study_app.analysis.inference.layout import Layout, arrange
from study_app.analysis.statistics.main_test import fit_main


def _can_be_tested(layout: Layout) -> bool:
    """A visit that lacks some conditions would be merged with them into one factor."""
    is_merged = any(each.is_visit and each not in layout.factors for each in layout.originals)
    if is_merged or not layout.factors:
        return False
    return fit_main(layout.means, layout.groups, layout.earlier) is not None


def with_enough_people(dataset: Dataset, outcome: Outcome) -> tuple[Outcome, Layout]:
    """Without as many of the last visits as stand in the way of a test."""
    whole = arrange(dataset, outcome)
    visit = next((each for each in whole.originals if each.is_visit), None)
    if visit and not (outcome.is_only_described or _can_be_tested(whole)):
        for count in reversed(range(1, len(visit.levels))):
            shorter = outcome._replace(
                asked_at=[*outcome.asked_at, (visit.name, visit.levels[:count])],
                too_few_in=[*visit.levels[count:], *outcome.too_few_in],
            )
            if _can_be_tested(layout := arrange(dataset, shorter)):
                return shorter, layout
    return outcome, whole
