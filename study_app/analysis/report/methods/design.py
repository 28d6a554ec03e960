"""The factors, and how their conditions were arranged."""

import math
from collections import Counter
from collections.abc import Iterator

from study_app.analysis.dataset import Dataset, VariedFactor
from study_app.analysis.study.data import StudyData
from study_app.design.labels import Label, Labels
from study_app.design.plan import Plan
from study_app.design.schedule import written_conditions
from study_app.design.treatment import Level
from study_app.design.wording.numerals import in_full
from study_app.design.wording.prose import capital, count, either, listed


def _levels(label: Label, levels: list[Level]) -> str:
    """The unit is said once, at the end."""
    return listed([*map(label.bare, levels[:-1]), label.amount(levels[-1])])


def _times(number: int) -> str:
    return "twice" if number == 2 else f"{number} times"


def factors(dataset: Dataset) -> Iterator[str]:
    if not (varied := dataset.factors):
        yield "Everyone had the same condition." * (not dataset.staircases)
        return
    kinds = {each.between or each.name in dataset.split for each in varied}
    kind = "mixed" if len(kinds) > 1 else "between-subject" if True in kinds else "within-subject"
    kind = kind.replace("subject", "party") if dataset.party_of and not dataset.split else kind
    sizes = [len(each.levels) for each in varied]
    if math.prod(sizes) > len(dataset.conditions):
        yield (
            f"The design was {kind}, with a list of {len(dataset.conditions)} conditions that "
            "were not fully crossed."
        )
    else:
        crossing = f"{' × '.join(map(str, sizes))} " * (len(sizes) > 1)
        yield f"The design was {kind}, with {crossing or f'{sizes[0]} '}conditions."
    among = dataset.unit.many if dataset.party_of else "subjects"

    def described(each: VariedFactor) -> str:
        how = f"{'between' if each.between else 'within'} {among}: " * (len(kinds) > 1)
        return f"{each.label.noun} ({how}{_levels(each.label, each.levels)})"

    yield f"The {'factors were' if varied[1:] else 'factor was'} {listed(map(described, varied))}."
    if split := listed(each.label.noun for each in varied if each.name in dataset.split):
        yield f"Each person had one level of {split}, but partners could have different ones."


def arrangement(data: StudyData) -> Iterator[str]:
    """Each sentence says whom it holds for, because blocks and repeats may have been edited."""
    said = Counter(sentence for plan in data.plans for sentence in _arranged(plan, data.labels))
    for sentence, times in said.items():
        yield capital(sentence if times == len(data.plans) else f"for some, {sentence}")


def _arranged(plan: Plan, labels: Labels) -> Iterator[str]:
    design = plan.design
    held = [labels(k).setting(v[0]) for k, v in plan.levels.items() if not v[1:]]
    if held:
        yield f"all conditions had {listed(held)}."
    if design.between:
        who, many = (
            ("newcomer", "participants") if plan.study.players == 1 else ("new party", "parties")
        )
        yield f"each {who} joined the group that had the fewest {many}."
    if stairs := design.staircase:
        label = labels(stairs.factor)
        start, step, reference = (
            label.amount(x) for x in (stairs.start, stairs.step, stairs.reference)
        )
        yield (
            f"{label.noun} followed a {stairs.rule} staircase, which began at {start} and moved in steps of "
            f"{step}. It ended after {stairs.reversals} reversals or {stairs.most} comparisons. Each "
            f"comparison was of two games, one at the present level and one at {reference}. Which came first "
            "was random."
        )
        return
    written = (
        listed(labels(k).setting(v) for k, v in c.items()) for c in written_conditions(design)
    )
    repeated = {condition: times for condition, times in Counter(written).items() if times > 1}
    for condition, times in repeated.items():
        yield f"the condition with {condition} came {_times(times * design.repetitions)}."
    if design.repetitions > 1:
        yield f"each {'other ' * bool(repeated)}condition came {_times(design.repetitions)}."
    if len(plan.example) > 1:
        sequences = plan.groups[0].sequences
        balanced = f", with {count(sequences, 'sequence')}" * (sequences > 1)
        yield f"the sessions came in {either([plan.order.phrase])}{balanced}."
    if design.block_by:
        least = f" of at least {in_full(design.rest_seconds)} s" * bool(design.rest_seconds)
        yield (
            f"the sessions were blocked by {labels(design.block_by).noun}, with a rest{least} "
            "between blocks. The blocks were ordered in the same way as the sessions inside them."
        )
