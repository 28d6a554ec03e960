"""One's own level against the others': their grid, what each does, and outcomes that tie the seats."""

from collections.abc import Iterator

from study_app.analysis.dataset import Tie
from study_app.analysis.inference.layout import part_of
from study_app.analysis.inference.outcomes import Analysed
from study_app.analysis.report.document import Report, see
from study_app.analysis.report.sections import effects
from study_app.analysis.report.unclear import left_open
from study_app.analysis.report.wording import Words, at_levels, level_cells, opening, titles
from study_app.design.factors import distinct
from study_app.design.wording.numerals import in_full
from study_app.design.wording.prose import capital, count, listed


def add_grids(report: Report, found: Analysed) -> list[str]:
    """A table for each pair, with one's own level down the side and the others' across."""
    shown = found.whole or found
    words, factors, references = Words(found), shown.layout.originals, []
    for own, other in shown.layout.pairs:
        rest = [each for each in factors if each is not own and each is not other]
        means = {frozenset(each.levels.items()): each.mean for each in shown.cells}
        rows = distinct(part_of(each.levels, [*rest, own]) for each in shown.cells)
        rows.sort(key=lambda at: [f.levels.index(at[f.name]) for f in (*rest, own) if f.name in at])
        grid = [
            [words.cell(means.get(frozenset((at | {other.name: x}).items()))) for x in other.levels]
            for at in rows
        ]
        reference = report.table(
            f"{words.name}-{own.name}-grid",
            f"{words.heading}{words.axis.removeprefix(words.label.text)}: the means by "
            f"{own.label.noun} (rows) and {other.label.noun} (columns).",
            [*titles([*rest, own]), *(f"Against {other.label.amount(x)}" for x in other.levels)],
            ([*level_cells(at, [*rest, own]), *row] for at, row in zip(rows, grid, strict=True)),
            "Nobody has a value where there is a dash." * any(None in row for row in grid),
        )
        references.append(reference)
    return references


def _nature(found: Analysed, tie: Tie) -> str:
    noun = capital(Words(found).noun)
    if tie.total is None:
        return f"{noun} is shared: in every match, all players had the same value."
    if found.outcome.answers:
        return f"{noun} is zero-sum: every match went to {tie.total:g} of its {tie.seats} players."
    total = in_full(round(tie.total, 6)).replace("-", "−")
    return f"{noun} is zero-sum: in every match, the players' values added up to {total}."


def tie_sentences(found: Analysed, *, in_full: bool) -> Iterator[str]:
    tie, tied, shown = found.outcome.tie, found.results.tie, found.whole or found
    if not (tie and tied) or not (in_full or (found.effects and shown.layout.free is not None)):
        return
    yield _nature(found, tie)
    if tie.partial and in_full:
        yield f"Left out for lacking a player's value: {count(tie.partial, 'match', 'matches')}."
    if shown.layout.free is not None and not shown.layout.free.size:
        yield "The players always had the same condition, so its mean cannot differ between conditions."
        return
    for own, other in shown.layout.pairs:
        if found.whole or other.name in tied.repeated:
            same = "the same as" if tie.total is None else "the mirror image of"
            yield (
                f"So the effect of {other.label.noun} is {same} that of {own.label.noun}. "
                "The two are one finding, which is tested once."
            )
    if found.whole and in_full:
        where = at_levels(dict(found.outcome.held), shown.layout.originals)
        yield f"What follows is of the conditions {where}, from which the others follow."
    fixed = [
        e.name for e in effects.verdicts(found.layout, found.effects) if e.test.effect in tied.fixed
    ]
    if fixed and in_full:
        yield f"That leaves no room for {listed(fixed, 'or')}."


def without_test(found: Analysed) -> list[str]:
    """The effects that a tie has settled."""
    tied = found.results.tie
    return [*tied.repeated, *tied.fixed] if tied else []


def _of_side(found: Analysed, name: str) -> tuple[effects.Verdict | None, str]:
    """The test of its factor, and what a sentence on it begins with."""
    side = found.sides[name]
    tests = effects.verdicts(side.layout, side.effects)
    test = next((each for each in tests if each.test.effect == name and each.is_tested), None)
    return test, opening(dict(side.outcome.held), found.layout.originals)


def side_findings(found: Analysed) -> Iterator[str]:
    noun = Words(found).noun
    for name, side in found.sides.items():
        test, start = _of_side(found, name)
        if not test:
            continue
        figures = test.in_apa(with_interval=False)
        if test.is_significant:
            course = effects.course(side, test.factors[0], in_full=True)
            yield capital(f"{start}{noun} {course}, {figures}.")
        else:
            yield left_open(side, test.factors, figures, start)
    yield from _uncrossed(found, in_full=False)


def _uncrossed(found: Analysed, *, in_full: bool) -> Iterator[str]:
    for own, other in (pair for pair in found.layout.pairs if pair[0] not in found.layout.factors):
        both = f"{own.label.noun} and {other.label.noun}"
        if not found.sides.keys() & {own.name, other.name}:
            yield f"The effects of {both} cannot be told apart, because the two always changed together."
        elif in_full:
            yield f"The conditions do not cross {both}, so their interaction has no test."


def add_sides(report: Report, found: Analysed) -> None:
    """Where one's own level and the others' were not crossed."""
    words, paragraph = Words(found), report.say()
    for name, side in found.sides.items():
        test, start = _of_side(found, name)
        if not test:
            continue
        about = f"{words.noun} {start.removesuffix(', ')}"
        table = effects.add_main_table(report, f"{words.name}-{name}", about, side)
        figures = test.in_apa() + see(table)
        paragraph.add(
            capital(f"{start}{test.name} was significant, {figures}.")
            if test.is_significant
            else left_open(side, test.factors, figures, start)
        )
        if test.is_significant or len(test.factors[0].levels) == 2:
            course = effects.course(side, test.factors[0], in_full=True)
            paragraph.add(f"{capital(words.noun)} {course}.")
    paragraph.add(*_uncrossed(found, in_full=True))
