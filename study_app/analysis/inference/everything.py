"""Every analysis of a dataset. The report is written from this, and `analyze --json` prints it."""

from collections.abc import Callable
from typing import NamedTuple

import msgspec
import numpy as np

from study_app.analysis.dataset import Dataset, Scale
from study_app.analysis.inference.adjustment import Adjustment
from study_app.analysis.inference.fitts import FittsLine, fit_fitts
from study_app.analysis.inference.hypotheses import run_plan
from study_app.analysis.inference.hypotheses.results import TestedHypothesis
from study_app.analysis.inference.outcomes import Analysed, OutcomeAnalysis, analyse
from study_app.analysis.inference.psychometric import Fitted, fit_psychometric
from study_app.analysis.inference.thresholds import Summarised, medians
from study_app.analysis.statistics.bootstrap import Interval
from study_app.analysis.statistics.reliability import cronbach_alpha


class Reliability(msgspec.Struct):
    items: int
    n: int
    answers: int
    alpha: float | None = None
    ci95: Interval = (None, None)
    alpha_within_conditions: float | None = None


def _reliability(scale: Scale) -> Reliability:
    """Conditions move all items together, which raises alpha. So it is also given without that."""
    answers = scale.answers
    result = Reliability(answers.shape[1], len(np.unique(scale.subject)), len(answers))
    units = scale.subject if scale.party is None else scale.party  # which are resampled
    if found := cronbach_alpha(answers, units):
        result.alpha, result.ci95 = found.value, found.ci95
    if len(answers) > result.n and len(conditions := np.unique(scale.condition)) > 1:
        means = np.array([answers[scale.condition == each].mean(axis=0) for each in conditions])
        rest = answers - means[np.searchsorted(conditions, scale.condition)]
        within = cronbach_alpha(rest, scale.subject)
        result.alpha_within_conditions = within.value if within else None
    return result


class Analysis(NamedTuple):
    dataset: Dataset
    outcomes: list[Analysed]
    reliability: dict[str, Reliability]
    psychometric: list[Fitted]
    medians: list[Summarised]
    fitts: list[FittsLine]
    hypotheses: list[TestedHypothesis]

    @property
    def tested(self) -> list[Analysed]:
        """The outcomes whose tests are reported. An item counts only through its score."""
        return [
            each for each in self.outcomes if not (each.outcome.is_item or each.outcome.untested)
        ]

    @property
    def on_unused_covariates(self) -> list[str]:
        return self._said_once(lambda each: each.on_unused)

    @property
    def on_imputed_covariates(self) -> list[str]:
        return self._said_once(lambda each: each.on_imputed)

    @property
    def notes(self) -> list[str]:
        return [*self.dataset.notes, *self.on_unused_covariates, *self.on_imputed_covariates]

    def _said_once(self, sentences: Callable[[Adjustment], list[str]]) -> list[str]:
        """One that is true of only some outcomes names them."""
        found = [e for e in self.tested if e.adjustment.covariates or e.adjustment.unused]
        said = []
        for note in dict.fromkeys(note for each in found for note in sentences(each.adjustment)):
            own = [each.outcome for each in found if note in sentences(each.adjustment)]
            nouns = ", ".join(" in ".join([each.label.noun, *each.where]) for each in own)
            is_of_all = len(own) == len(found)
            said.append(note if is_of_all else f"For {nouns}, {note[0].lower()}{note[1:]}")
        return said

    def as_json(self) -> dict[str, object]:
        dataset = self.dataset
        printed: dict[str, object] = {
            "simulated": dataset.simulated,
            "factors": {each.name: each.levels for each in dataset.factors},
            "between": dataset.between,
            "left_out": dataset.left_out,
            "notes": self.notes,
            "hypotheses": [each.result for each in self.hypotheses],
            "outcomes": self._by_name(),
            "reliability": self.reliability,
            "fitts": [each.result for each in self.fitts],
        }
        if dataset.flow:
            printed["flow"] = dataset.flow.as_json()
        if dataset.party_of:
            printed["parties"] = dataset.party_of
        if stairs := dataset.staircases:
            printed["staircase"] = {
                "thresholds": {each.subject: each.walk.threshold for each in stairs.tracks},
                "bounds": {each.subject: each.walk.bound for each in stairs.tracks},
                "medians": [each.result for each in self.medians],
                "psychometric": [each.result for each in self.psychometric],
            }
        return printed

    def _by_name(self) -> dict[str, OutcomeAnalysis]:
        named = {}
        for name in dict.fromkeys(each.outcome.name for each in self.outcomes):
            parts = [each for each in self.outcomes if each.outcome.name == name]
            named[name] = parts[0].results
            keys = ("-".join(map(str, each.outcome.only.values())) for each in parts)
            if games := {key: p.results for key, p in zip(keys, parts, strict=True) if key}:
                why = {who: why for each in games.values() for who, why in each.left_out.items()}
                people = {who for each in parts for who in each.layout.subjects} - why.keys()
                named[name] = OutcomeAnalysis(len(people), list(why), why, by_game=games)
        return named


def analyse_everything(dataset: Dataset) -> Analysis:
    outcomes = [analyse(dataset, each) for each in dataset.outcomes]
    return Analysis(
        dataset,
        outcomes,
        {each.name: _reliability(each) for each in dataset.scales},
        list(fit_psychometric(dataset.staircases)) if dataset.staircases else [],
        list(medians(dataset.staircases)) if dataset.staircases else [],
        list(fit_fitts(dataset, dataset.movements)) if dataset.movements else [],
        run_plan(dataset, outcomes),
    )
