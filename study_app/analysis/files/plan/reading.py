"""The plan's file, and the columns that it names."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from drizzle.files import as_text, folded
from study_app.analysis.files.columns import Sheet, key_of
from study_app.analysis.files.exports import FAILURES, factors_of, is_ours
from study_app.analysis.files.options import FileOptions
from study_app.analysis.files.sheets import Top
from study_app.design.analysis_plan import PRACTICE_SCORE, AnalysisTable
from study_app.design.factors import level_key
from study_app.design.hypotheses.covariates import fit_covariates
from study_app.design.hypotheses.fitting import find_name, names_like
from study_app.design.hypotheses.outcomes import THRESHOLD
from study_app.design.hypotheses.reading import key_of as key_in_plan
from study_app.design.hypotheses.reading import read_plan_file
from study_app.design.labels import Label, read_labels
from study_app.design.reading.problems import at, gathering
from study_app.design.reading.toml import read_toml
from study_app.design.reading.values import lowered
from study_app.design.settings import VISIT
from study_app.errors import StudyError


def _tables(raw: object) -> list[dict[str, Any]]:
    return [lowered(each) for each in raw] if isinstance(raw, list) else []


class FilePlan:
    """Without a path it is empty, and changes nothing.

    The file may be a whole study file. Its labels, the order of its levels and its questions' choices
    then say what a table cannot, and the rest is ignored.
    """

    def __init__(self, path: Path | None) -> None:
        self.path, self.table = path, read_plan_file(path) if path else AnalysisTable()
        self.labels: dict[str, Label] = {}
        self._raw = lowered(read_toml(path)) if path else {}
        if path:
            with gathering(path):
                self.labels = read_labels(self._raw)
        self.covariates: list[str] = []  # by their columns' names
        self.supplied: list[str] = []  # the factors that no option names
        self._maybe: list[str] = []  # our export's factors, of which some have one level

    @property
    def _outcomes(self) -> list[str]:
        return list(dict.fromkeys(each.outcome for each in self.table.hypotheses))

    @property
    def _factors(self) -> list[str]:
        named = (name for each in self.table.hypotheses for name in (*each.factors, *each.at))
        return list(dict.fromkeys(named))

    @property
    def names(self) -> list[str]:
        return [*self._outcomes, *self._factors]

    @property
    def further_columns(self) -> list[str]:
        """Those that are read, though no option names them."""
        return [*self.covariates, *self._maybe]

    def lacking(self, top: Top, options: FileOptions) -> str | None:
        known = [*top.names, *options.items(), *[THRESHOLD] * options.staircase]
        return next((x for x in self.names if not (names_like(x, known) or top.find(x))), None)

    def wishes(self, options: FileOptions) -> FileOptions:
        """What a wide table's patterns would have to give."""
        return options._replace(
            outcomes=[*options.outcomes, *self._outcomes],
            within=list(dict.fromkeys([*options.within, *self._factors])),
        )

    def completed(self, options: FileOptions, top: Top, spread: Sequence[str]) -> FileOptions:
        """With the plan's outcomes and factors. `spread` are those that a wide table's patterns give."""
        if not self.path:
            return options
        named = [*options.columns(), *options.items(), *spread]
        taken = set(map(key_of, named))
        known = [*named, *(each for each in top.names if each and key_of(each) not in taken)]
        outcomes, factors = list(options.outcomes), list[str]()

        def column(key: str, name: str) -> str:
            alike = (each for each in known if key_of(each) == key_of(name))
            return next(alike, None) or find_name(key, name, known, "column")

        if PRACTICE_SCORE in self.table.covariates and not names_like(PRACTICE_SCORE, known):
            raise StudyError(
                f"The plan has the covariate {PRACTICE_SCORE}, but there is no such column. Add "
                "one with each person's score in their first practice. Our own exports have it once "
                "the study file names it as a covariate."
            )
        with gathering(self.path):
            for index, each in enumerate(self.table.hypotheses):
                with at(key := key_in_plan(index)):
                    if not options.staircase:  # Its one outcome, the threshold, is no column.
                        outcomes.append(column(f"{key}.outcome", each.outcome))
                    factors += (column(f"{key}.factor", name) for name in each.factors)
                    factors += (column(f"{key}.at", name) for name in each.at)
            used = {options.subject, options.party, *options.factors, *outcomes, *factors}
            refusals = dict.fromkeys(used, "it has another part in this analysis.")
            self.covariates = fit_covariates(
                self.table.covariates, known, lambda name: refusals.get(name, "")
            )
        self._require_marks(top)
        if options.staircase:  # Only groups can differ in it.
            groups = (each for each in dict.fromkeys(factors) if each not in options.factors)
            return options._replace(between=[*options.between, *groups])
        self._maybe = [each for each in factors_of(top) if key_of(each) not in taken]
        is_found_anyway = {*options.factors, *self._maybe, *[VISIT] * is_ours(top.names)}
        added = [each for each in dict.fromkeys(factors) if each not in is_found_anyway]
        self.supplied = [*added, *self._maybe]
        outcomes = [each for each in dict.fromkeys(outcomes) if each not in options.items()]
        return options._replace(outcomes=outcomes, within=[*options.within, *added])

    def _require_marks(self, top: Top) -> None:
        rules, keys = self.table.exclude, list(map(key_of, top.names))
        # Our own export lacks the column only if its study has no attention check.
        if rules.attention_failures and FAILURES not in keys and not is_ours(top.names):
            raise StudyError(
                f"The plan leaves people out by attention_failures, but there is no column {FAILURES}. "
                "Add one, with the number of checks that each person failed."
            )
        if rules.flags and not any(key == "flags" or key.startswith("flags_") for key in keys):
            raise StudyError(
                "The plan leaves sessions out by their flags, but there is no column flags. Add one, "
                "with each row's flags and semicolons between them."
            )

    def with_varied_factors(self, sheet: Sheet, options: FileOptions) -> FileOptions:
        """A study's own analysis has all of its factors, and so its export gets them all."""
        varied = [x for x in self._maybe if len(set(map(as_text, sheet.named[x].values))) > 1]
        return options._replace(within=[*varied, *options.within])

    def unvaried(self, sheet: Sheet) -> Iterator[tuple[str, str]]:
        """Our export's factors that have one level, which a hypothesis may still name."""
        for column in (sheet.named[name] for name in self._maybe):
            yield column.name, as_text(column.values[0])
        if is_ours(sheet.header) and (visit := sheet.others.get(VISIT)):
            yield VISIT, as_text(visit.values[0])

    def order_of(self, factor: str) -> list[str]:
        """The study file's levels of it, as `level_key` has them."""
        design = lowered(self._raw.get("design"))
        own = lowered(design.get("factors")).get(factor.lower())
        listed = (each.get(factor.lower()) for each in _tables(design.get("conditions")))
        return list(map(level_key, [*(own if isinstance(own, list) else []), *listed]))

    def choices_of(self, column: str) -> list[str]:
        """Those of the study file's question that has this column, if it has any."""
        stages = lowered(self._raw.get("questions")).values()
        for question in (each for stage in stages for each in _tables(stage)):
            is_its = folded(column) == f"q_{question.get('name')}".lower()
            if is_its and isinstance(choices := question.get("choices"), list):
                return list(map(str, choices))
        return []
