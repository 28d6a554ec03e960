"""The results: a paragraph on each main outcome in the report, and everything in the supplement."""

import itertools
from collections.abc import Iterator

from study_app.analysis.dataset import Dataset
from study_app.analysis.inference.everything import Analysis
from study_app.analysis.inference.outcomes import Analysed
from study_app.analysis.output.jobs import Looks
from study_app.analysis.report.document import Paragraph, Report, see
from study_app.analysis.report.sections import models, overview, results, staircases
from study_app.analysis.report.sections.cross_checks import disputed
from study_app.analysis.report.sections.doubts import Doubt, Doubts
from study_app.analysis.report.sections.findings import findings
from study_app.analysis.report.wording import Words
from study_app.design.wording.prose import count, listed

_MOST_NAMED = 4
_MOST_GAMES = 3  # whose results share a paragraph
_PARTIES = "The tests count parties, not people."
_ADJUSTED = (
    "Where the text compares groups, their means are adjusted for the covariates. Tables, figures "
    "and curves are as observed."
)


def _heading(dataset: Dataset) -> str:
    return "Exploratory results" if dataset.plan.hypotheses else "Results"


def _status(analysis: Analysis) -> str:
    dataset = analysis.dataset
    if not any(each.layout.factors for each in analysis.outcomes):  # Nothing is tested.
        return ""
    if dataset.plan.hypotheses:
        return "Every test but those of the hypotheses is exploratory."
    if dataset.plan_changes:  # It may have had hypotheses once.
        return "The plan now has no hypotheses, so every test is exploratory."
    return "No hypotheses were fixed beforehand, so every test is exploratory."


def _about_the_factors(analysis: Analysis) -> Iterator[str]:
    if any(each.layout.lists and not each.layout.unobserved for each in analysis.outcomes):
        apart = listed(f.label.noun for each in analysis.outcomes for f in each.layout.beside_lists)
        yield "The conditions were not fully crossed, so their combinations form one factor."
        yield f"It is crossed with {apart}." * bool(apart)


def _with_references(sentences: list[str], *references: str) -> list[str]:
    """They close the paragraph, where they cannot be taken for part of a test's figures."""
    kinds = itertools.groupby((each.partition(" ") for each in references if each), lambda e: e[0])
    numbers = ((kind, [number for *_, number in own]) for kind, own in kinds)
    given = listed(f"{kind}{'s' * (len(own) > 1)} {listed(own)}" for kind, own in numbers)
    return [*sentences, f"See {given}." * bool(given)]


class _Results:
    """Figures are numbered as they are added. So the report's come first, then the supplement's
    sections, and last the paragraphs that refer to both."""

    def __init__(self, report: Report, analysis: Analysis, looks: Looks) -> None:
        self.report, self.analysis, self.looks = report, analysis, looks
        self.figures: dict[str, list[str]] = {}  # by `Words.name`, as are the sections
        self.sections: dict[str, str] = {}
        self.psychometric = self.staircases = self.fitts = ""

    def make_room(self, parts: list[Analysed]) -> Paragraph:
        """An outcome of several games has a figure for each, so the supplement gets them."""
        [found, *others], stairs = parts, self.analysis.dataset.staircases
        self.report.heading(Words(found).label.text if others else Words(found).heading, 2)
        paragraph = self.report.say()
        if stairs and found.outcome.name == "threshold":
            self.psychometric = staircases.add_psychometric_figure(
                self.report, self.analysis, stairs
            )
        elif not others:
            self.figures[Words(found).name] = results.add_means_figures(
                self.report, found, self.looks
            )
        return paragraph

    def add_in_full(self, main: list[Analysed]) -> None:
        report, analysis, dataset = self.report.supplement, self.analysis, self.analysis.dataset
        if stairs := dataset.staircases:
            figure = self.psychometric or staircases.add_psychometric_figure(
                report, analysis, stairs
            )
            self.staircases = staircases.add_staircases(report, analysis, stairs, figure)
        # A hypothesis may be about an item, or about a measure that is otherwise not tested.
        names = {
            Words(e).name for e in (*analysis.tested, *main) if not e.outcome.is_only_described
        }
        for found in (each for each in analysis.outcomes if Words(each).name in names):
            figures = self.figures.get(name := Words(found).name)
            self.sections[name] = results.add_outcome(report, dataset, found, self.looks, figures)
        rest = [each for each in analysis.outcomes if Words(each).name not in names]
        results.add_items(report, [each for each in rest if each.outcome.is_item])
        results.add_untested(report, [each for each in rest if each.outcome.untested])
        self.fitts = models.add_fitts(report, analysis)
        models.add_reliability(report, analysis)

    def tell(self, parts: list[Analysed]) -> list[str]:
        analysis, stairs, said = self.analysis, self.analysis.dataset.staircases, []
        references: list[str] = []
        if stairs and parts[0].outcome.name == "threshold":
            said.append(staircases.definition(stairs))
            said += staircases.median_sentences(analysis, stairs)
            references += self.psychometric, self.staircases
            parts = [each for each in parts if each.layout.factors]  # Else the median says it all.
        for found in parts[:_MOST_GAMES]:
            said += findings(found, analysis.hypotheses, in_full=not parts[1:])
        if more := len(parts[_MOST_GAMES:]):
            said.append(f"The supplement has the results of {count(more, 'more game')}.")
        for name in (Words(each).name for each in parts):
            references += *self.figures.get(name, [])[:1], self.sections.get(name, "")
        return _with_references(said, *references)


def _the_rest(analysis: Analysis, main: list[Analysed], section: str) -> str:
    told = {Words(each).name for each in main}
    rest = [each for each in analysis.tested if each.cells and Words(each).name not in told]
    which = listed(Words(each).noun for each in rest)
    if rest[_MOST_NAMED:] or any(each.outcome.where for each in rest[1:]):  # Each names its game.
        which = count(len(rest), "further outcome")
    return f"The supplement also covers {which}{see(section)}." * bool(rest)


def add_results(
    report: Report, analysis: Analysis, main: list[list[Analysed]], looks: Looks, doubts: Doubts
) -> None:
    dataset, every = analysis.dataset, [found for parts in main for found in parts]
    report.heading(_heading(dataset))
    opening, section = report.say(), ""
    if any(each.cells for each in analysis.outcomes):
        opening.add(_status(analysis), _PARTIES * bool(dataset.party_of))
        opening.add(*_about_the_factors(analysis))
        opening.add(_ADJUSTED * any(each.adjustment.covariates for each in every))
    else:
        opening.add("There are no scores, ratings or thresholds, so there is nothing to test.")
    if analysis.outcomes or analysis.fitts:
        section = report.supplement.heading(f"{_heading(dataset)} in full")
        report.supplement.say(_status(analysis), *_about_the_factors(analysis))
    opening.add(overview.add_means(report, dataset, main))
    writer = _Results(report, analysis, looks)
    paragraphs = list(map(writer.make_room, main))
    writer.add_in_full(every)
    for paragraph, parts in zip(paragraphs, main, strict=True):
        paragraph.add(*writer.tell(parts))
    if writer.fitts and not dataset.plan.hypotheses:
        report.heading("Fitts' law", 2)
        report.say(
            *_with_references(list(models.fitts_sentences(analysis, in_full=False)), writer.fitts)
        )
    opening.add(_the_rest(analysis, every, section))
    for found in filter(disputed, every):
        doubts.note(Doubt.CHECK, [found], writer.sections.get(Words(found).name, ""))
