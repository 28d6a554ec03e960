"""`power --effect-size`: the sample for one standardised effect."""

import math

import click

from drizzle.commands import echo_json
from study_app.analysis.planning.power import MOST, PlannedTest, of_anova
from study_app.commands.context import plan_in, study_folder
from study_app.design.compiling.studyfile import default_plan
from study_app.errors import StudyError

_MEANINGS = {
    "dz": "Cohen's dz: a paired difference over its own standard deviation. G*Power's paired t test "
    "takes the same, and SPSS prints it as Cohen's d of a paired test.",
    "d": "Cohen's d: the difference of two groups over their pooled standard deviation. G*Power and "
    "SPSS agree on it.",
    "spss": "{size} as SPSS, afex and our report give it, in which the correlation of repeated "
    "measures is already contained. G*Power's default differs: for that, add --convention gpower.",
    "gpower": "{size} as in G*Power 3.0, which is G*Power's default, with {measurements} measurements "
    "that correlate at {correlation:g}. A figure from SPSS or from our report needs --convention spss.",
}


def for_effect_size(
    effect_size: float,
    measure: str,
    convention: str,
    effect: str | None,
    groups: int | None,
    df: int | None,
    correlation: float,
    measurements: int | None,
    alpha: float,
    wanted: float,
    comparisons: int,
    as_json: bool,
) -> None:
    if math.isnan(effect_size + alpha + wanted + correlation) or (
        measure == "pes" and effect_size >= 1
    ):
        raise StudyError("Give numbers; a partial eta squared lies between 0 and 1.")
    is_anova = measure in ("pes", "f")
    usual = "between" if measure == "d" or (is_anova and (groups or 1) > 1) else "within"
    if not is_anova and (df not in (None, 1) or effect not in (None, usual)):
        raise StudyError("--df and --effect go with --measure pes or f.")
    folder, effect = study_folder(), effect or usual
    plan = plan_in(folder) if folder.path.is_dir() else default_plan()
    players = plan.study.players
    units = "participants" if players == 1 else "parties"
    if effect == "within" and (between := plan.design.between):
        click.echo(
            f"This is for an effect within {units}. A difference between the groups of "
            f"{' and '.join(between)} needs more people: see --measure d and --effect.",
            err=True,
        )
    own = len(plan.groups)
    groups = groups or (own if effect == "within" or own > 1 else 2)
    if effect != "within" and groups < 2:
        raise StudyError("An effect of groups needs --groups 2 or more.")
    if measure == "d":  # Any two of the groups are compared, by themselves.
        test, pairs = PlannedTest(effect_size**2 / 4, 1, groups=2), groups / 2
    else:
        f_squared = effect_size / (1 - effect_size) if measure == "pes" else effect_size**2
        rho = correlation if is_anova and convention == "gpower" else None
        (test, measurements), pairs = of_anova(f_squared, effect, groups, df, rho, measurements), 1
    if (least := test.needed(alpha / comparisons, wanted)) is None:
        raise StudyError(f"So small an effect needs over {MOST:,} {units}.")
    # With other groups it is another design, whose orders we do not know.
    needed, square = round(least * pairs), plan.balance // players if groups == own else groups
    rounded = math.ceil(needed / square) * square
    reached = round(test.power(round(rounded / pairs), alpha / comparisons), 3)
    size = "partial eta squared" if measure == "pes" else "Cohen's f"
    meaning = _MEANINGS[convention if is_anova else measure].format(
        size=size, measurements=measurements, correlation=correlation
    )
    if players > 1:
        meaning += " The tests count parties, so it must be that of the parties' means."
    if visits := plan.design.visits:
        meaning += (
            f" Each participant makes {visits} visits, and the effect size is taken over them all. "
            "Only those who finish are counted, so recruit more for those who will not come back. "
            f"The visit's own effect is --measure pes or f with --df {visits - 1}."
        )
    if as_json:
        # All but `parties` count people, as they do for one player.
        figures = {"needed": needed * players, "square": square * players}
        figures |= {
            "participants": rounded * players,
            **({"parties": rounded} if players > 1 else {}),
        }
        echo_json(
            figures
            | {
                "power": reached,
                "groups": groups,
                "per_group": needed // groups * players,
                "convention": meaning,
            }
        )
    elif groups != own:
        click.echo(
            f"This study has {f'{own} groups' if own > 1 else 'no groups'}. One with "
            f"{f'{groups} groups' if groups > 1 else 'none'} would need {needed} {units}"
            f"{f', {needed // groups} in each,' * (groups > 1)} for a power of {wanted:g}. To have that "
            f"rounded to whole squares, set design.between first.\nThe effect size is {meaning}"
        )
    else:
        each = f" ({needed // groups} in each of {groups} groups)" * (groups > 1)
        together, counted = (
            (f" in {rounded} parties of {players}", " parties") if players > 1 else ("", "")
        )
        click.echo(
            f"{rounded * players} participants{together}: {needed}{counted}{each} reach a power of "
            f"{wanted:g}, rounded up to whole squares of {square}. That gives a power of {reached:g}.\n"
            f"The effect size is {meaning}"
        )
