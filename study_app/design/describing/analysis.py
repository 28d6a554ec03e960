"""A study's analysis plan in words: what `check` says of it, and how one differs from another."""

import difflib
from collections.abc import Iterator
from typing import NamedTuple

from study_app.design.analysis_plan import AnalysisTable, Hypothesis
from study_app.design.describing.hypotheses import LabelOf, factor_noun, sentence
from study_app.design.hypotheses.cells import cells_of
from study_app.design.hypotheses.exclusion import (
    failures_in_words,
    flags_in_words,
    idle_rules,
    rules_in_words,
)
from study_app.design.hypotheses.fitting import claim_of
from study_app.design.hypotheses.outcomes import (
    conditions_of,
    of_game,
    outcomes_of,
)
from study_app.design.labels import study_labels
from study_app.design.plan import Plan
from study_app.design.wording.prose import listed

_TESTS = {
    **dict.fromkeys(("lower", "higher"), "A one-sided test"),
    **dict.fromkeys(("not lower", "not higher"), "A one-sided test against the margin"),
    "same": "Two one-sided tests of equivalence",
    "different": "A two-sided test",
}


def _said(hypothesis: Hypothesis, plan: Plan, labels: LabelOf) -> str:
    outcome = outcomes_of(plan).get(hypothesis.outcome)
    return sentence(hypothesis, labels, is_yes_or_no=bool(outcome and outcome.is_yes_or_no))


def _how_tested(hypothesis: Hypothesis, plan: Plan, labels: LabelOf) -> Iterator[str]:
    name, outcomes = hypothesis.outcome, outcomes_of(plan)
    conditions = conditions_of(plan, outcomes.get(name, of_game(plan, name)).over)
    cells = cells_of(hypothesis, conditions)
    rest = dict.fromkeys(k for each in cells for k in each if k not in hypothesis.factors)
    varied = (each for each in rest if len({cell.get(each) for cell in cells}) > 1)
    test = _TESTS[hypothesis.expect] if hypothesis.compare else "A test of the whole effect"
    if not (nouns := [factor_noun(each, labels) for each in varied]):
        yield f"{test}."
    elif len(cells) == len({tuple(map(each.get, hypothesis.factors)) for each in cells}):
        yield f"{test}. Its conditions also differ in {listed(nouns)}."
    else:
        yield f"{test}, averaged over {listed(nouns)}."
    if name not in outcomes:
        close = "".join(f" Did you mean {x}?" for x in difflib.get_close_matches(name, outcomes, 1))
        yield (
            f"The outcome {name} is not known yet, since the game names its metrics when it is "
            f"played. Look for it in a pilot's export.{close}"
        )


def analysis_lines(plan: Plan) -> Iterator[str]:
    if not (table := plan.study.settings.analysis):
        return
    labels, count = study_labels(plan.study, {}), len(table.hypotheses)
    if count:
        yield f"Hypotheses: {count}"
        for each in table.hypotheses:
            yield f"  {each.name}: {_said(each, plan, labels)}"
            yield from (f"    {line}" for line in _how_tested(each, plan, labels))
        holm = f", after Holm's correction over the {count} hypotheses" * (count > 1)
        yield f"  A hypothesis is supported if its p is below .05{holm}."
        whole = ", or 0.5 for an effect of several degrees of freedom"
        yield (
            "  Bayes factors use the default JZS prior: a Cauchy on the effect size, of scale "
            f"0.707{whole * any(not each.compare for each in table.hypotheses)}."
        )
    if table.covariates:
        yield f"Covariates: {', '.join(table.covariates)}. " + (
            "They adjust comparisons between groups, and no others."
            if plan.between
            else "They adjust nothing here, because the design has no groups."
        )
    if rules := list(rules_in_words(table.exclude, plan)):
        yield f"Exclusion: {' '.join(rules)}"
    yield from (f"  {each}" for each in idle_rules(table.exclude, plan))
    if "short" in table.exclude.flags:
        yield "  Short games are commoner in hard conditions, so leaving them out flatters those."


class Difference(NamedTuple):
    what: str  # a clause, such as "H2 was added"
    hypothesis: str = ""  # the new name of the one that was added or changed


def differences(old: Plan, new: Plan, labels: LabelOf | None) -> Iterator[Difference]:
    """Names, order, `effect` and `sd` make none. Without `labels`, no sentence gives a level away."""
    was, now = (each.study.settings.analysis or AnalysisTable() for each in (old, new))

    def quoted(hypothesis: Hypothesis, plan: Plan, start: str = "(", end: str = ")") -> str:
        return f" {start}“{_said(hypothesis, plan, labels)[:-1]}”{end}" if labels else ""

    old_claims, new_claims = ([claim_of(e) for e in each.hypotheses] for each in (was, now))
    gone = {each.name: each for each in was.hypotheses if claim_of(each) not in new_claims}
    for each in (each for each in now.hypotheses if claim_of(each) not in old_claims):
        if before := gone.pop(each.name, None):
            how = quoted(before, old, "from ", "") + quoted(each, new, "to ", "")
            yield Difference(f"{each.name} was changed{how}", each.name)
        else:
            yield Difference(f"{each.name}{quoted(each, new)} was added", each.name)
    for name, each in gone.items():
        former = "the former " * any(name == other.name for other in now.hypotheses)
        yield Difference(f"{former}{name}{quoted(each, old)} was removed")
    for name in dict.fromkeys([*was.covariates, *now.covariates]):
        if (name in was.covariates) != (name in now.covariates):
            noun = labels(name).noun if labels else name
            done = "added" if name in now.covariates else "removed"
            yield Difference(f"the covariate “{noun}” was {done}")
    for one, other, done in ((now, was, "added"), (was, now, "removed")):
        if flags := [each for each in one.exclude.flags if each not in other.exclude.flags]:
            yield Difference(f"the rule to leave out sessions {flags_in_words(flags)} was {done}")
    counts = was.exclude.attention_failures, now.exclude.attention_failures
    if counts[0] != counts[1]:
        first, *second = (failures_in_words(each) for each in counts if each)
        done = f"changed to {second[0]}" if second else "added" if counts[1] else "removed"
        yield Difference(f"the rule to leave out whoever failed {first} was {done}")
