"""Says a hypothesis as a plain sentence, for `check` and for the report."""

import re
from itertools import groupby
from typing import Protocol

from study_app.design.analysis_plan import Hypothesis
from study_app.design.factors import FACTORS
from study_app.design.labels import Label
from study_app.design.settings import GAME, VISIT
from study_app.design.treatment import Level
from study_app.design.wording.numerals import in_full
from study_app.design.wording.prose import capital, listed

_PLACES = re.compile(r"\b(group|condition|mode|version|scenario|cohort|task|game|site|arm)$")
# What neither "a" nor "an" surely fits: abbreviations, "upload" and "unit", "hour" and "hit".
_NO_ARTICLE = re.compile(r"[^a-z]|[uh]|eu|on[ec]|own |other|the |.\b")


class LabelOf(Protocol):
    def __call__(self, name: str, /) -> Label: ...


def is_plural(noun: str) -> bool:
    """By its head: "hits per minute" is, and "time between spikes" is not."""
    head = re.split(r" (?:of|per|to|on|in|at|by|for|with|between|from) | \(", noun)[0]
    is_said = re.search(r"[a-z]s (\w+(ed|en)|hit|lost|won|made)$", head)  # "shots fired"
    return bool(is_said or re.search(r"[^\WsuiA-Z]s$", head))


def in_or_with(noun: str) -> str:
    """One plays in a group or a mode, and with a weapon."""
    return "in" if _PLACES.search(noun) else "with"


def _with_article(noun: str) -> str:
    if noun.startswith(("own ", "one's ", "the ")):
        return "one's " * noun.startswith("own ") + noun
    return f"the {noun}"


def _with_level(name: str, label: Label, level: Level) -> str:
    """Such as "with time warp off", "in visit 2" or "at an input lag of 50 ms"."""
    noun, amount = label.noun, label.amount(level)
    if label.word(level) == "none":
        return f"with no {noun}"
    if label.word(level):
        return f"{'in' if name in (GAME, VISIT) else 'with'} {amount}"
    if isinstance(level, bool):
        return f"with {noun} {amount}"
    if isinstance(level, str):
        return f"{in_or_with(noun)} {_with_article(noun)} “{amount}”"
    amount = amount.replace("-", "−")
    if name == VISIT or (_PLACES.search(noun) and not label.unit):
        return f"in {noun} {amount}"
    if not label.unit or is_plural(noun) or _NO_ARTICLE.match(noun):
        is_someones = noun.startswith(("own ", "other"))
        return f"with {_with_article(noun) if is_someones else noun} at {amount}"
    return f"at {'an' if noun[0] in 'aeio' else 'a'} {noun} of {amount}"


def sides(hypothesis: Hypothesis, labels: LabelOf) -> tuple[str, str]:
    """The two levels in the order in which they are said, which is the second of `compare` first.

    For example, "at an added latency of 100 ms" and "at 0 ms".
    """
    label, (first, second) = labels(hypothesis.factor), hypothesis.compare
    said, other = (_with_level(hypothesis.factor, label, each) for each in (second, first))
    if all(not isinstance(e, bool | str) and not label.word(e) for e in (first, second)):
        is_amount = not said.startswith("in ")
        other = f"at {label.amount(first)}".replace("-", "−") if is_amount else other
    return said, other


def held_at(hypothesis: Hypothesis, labels: LabelOf) -> str:
    """Its `at`, such as "in visit 2 with time warp off". It is empty if there is none."""
    phrases = (_with_level(k, labels(k), v).partition(" ") for k, v in hypothesis.at.items())
    ordered = sorted(phrases, key=lambda each: ("in", "at", "with").index(each[0]))
    runs = groupby(ordered, key=lambda each: each[0])
    return " ".join(f"{word} {listed(rest for *_, rest in run)}" for word, run in runs)


def factor_noun(name: str, labels: LabelOf) -> str:
    """Such as "the added latency". A technique that is on or off takes no article."""
    is_switch = name in FACTORS and isinstance(FACTORS[name].default, bool)
    return labels(name).noun if is_switch else _with_article(labels(name).noun)


def outcome_label(label: Label, is_yes_or_no: bool) -> Label:
    """A yes/no outcome is told of as the share of yes, in percent."""
    return Label(label.text.removesuffix(" rate") + " rate", "%") if is_yes_or_no else label


def margin_in_words(margin: float, label: Label, is_yes_or_no: bool = False) -> str:
    """Such as "0.5", "20 ms" or "10 percentage points"."""
    number = in_full(round(margin * 100, 9) if is_yes_or_no else margin)
    if is_yes_or_no or label.unit == "%":
        return f"{number} percentage point{'s' * (number != '1')}"
    return label.with_unit(number)


def sentence(hypothesis: Hypothesis, labels: LabelOf, *, is_yes_or_no: bool = False) -> str:
    """Of a fitted hypothesis, and without its name."""
    label = outcome_label(labels(hypothesis.outcome), is_yes_or_no)
    outcome, many = f"the {label.noun}", is_plural(label.noun)
    factors = [factor_noun(each, labels) for each in hypothesis.factors]
    if len(factors) > 2:
        said = f"{listed(factors)} interact in their effect on {outcome}"
    elif len(factors) == 2:
        said = f"the effect of {factors[0]} on {outcome} depends on {factors[1]}"
    elif not hypothesis.compare:
        said = f"{outcome} {'depend' if many else 'depends'} on {factors[0]}"
    else:
        (second, first), verb = sides(hypothesis, labels), "are" if many else "is"
        differs = "differ from those" if many else "differs from that"
        said = {
            "different": f"{outcome} {second} {differs} {first}",
            "same": f"{outcome} {verb} the same {second} as {first}",
        }.get(hypothesis.expect) or (
            f"{outcome} {verb} {hypothesis.expect.replace('not', 'no')} {second} than {first}"
        )
    margin = hypothesis.margin and margin_in_words(hypothesis.margin, label, is_yes_or_no)
    parts = (said, held_at(hypothesis, labels), margin and f"within a margin of {margin}")
    return capital(", ".join(each for each in parts if each)) + "."
