"""`power`."""

import math
from typing import Any

import click
from click.core import ParameterSource

from drizzle.commands import Command
from study_app.design.statuses import Kind
from study_app.errors import StudyError

_SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)


@click.command(cls=Command)
@click.option(
    "--kind",
    type=click.Choice(Kind, case_sensitive=False),
    default="pilot",
    show_default=True,
    help="Whose data gives the spread of a hypothesis that has no sd.",
)
@click.option(
    "--effect-size",
    type=click.FloatRange(0, 100, min_open=True),
    help="A standardised effect, in place of the plan's hypotheses.",
)
@click.option(
    "--measure",
    type=click.Choice(["dz", "d", "pes", "f"]),
    default="dz",
    show_default=True,
    help="Cohen's dz of a paired difference or d of two groups, or an ANOVA effect's partial eta "
    "squared or Cohen's f.",
)
@click.option(
    "--convention",
    type=click.Choice(["spss", "gpower"], case_sensitive=False),
    default="spss",
    show_default=True,
    help="Whose pes or f it is. They differ for repeated measures.",
)
@click.option(
    "--effect",
    type=click.Choice(["within", "between", "interaction"]),
    help="[default: between with d, or with pes or f and --groups; else within]",
)
@click.option("--groups", type=click.IntRange(1, 200), help="[default: the study's, or 2]")
@click.option("--df", type=click.IntRange(1, 1000), help="Of the ANOVA effect.")
@click.option(
    "--correlation",
    type=click.FloatRange(0, 1, max_open=True),
    default=0.5,
    show_default=True,
    help="Of repeated measures, for G*Power's convention.",
)
@click.option(
    "--measurements", type=click.IntRange(1, 1000), help="Of each participant, for the same."
)
@click.option("--alpha", type=_SHARE, default=0.05, show_default=True)
@click.option("--power", "wanted", type=_SHARE, default=0.8, show_default=True)
@click.option("--comparisons", type=click.IntRange(1), default=1, help="Tests that share alpha.")
@click.option("--json", "as_json", is_flag=True)
def power(
    kind: Kind,
    effect_size: float | None,
    alpha: float,
    wanted: float,
    as_json: bool,
    **about_size: Any,
) -> None:
    """How many participants the plan's hypotheses need, or one effect does, in whole squares.

    Give each hypothesis of study.toml an `effect` in its outcome's unit. Its spread is its `sd`, or
    else that of the pilot runs. The options from --measure to --measurements, and --comparisons, go
    with --effect-size.

    With several players, the tests count parties, and a spread is that of the parties' means.
    """
    source = click.get_current_context().get_parameter_source
    given = [name for name in ("kind", *about_size) if source(name) is not ParameterSource.DEFAULT]
    if effect_size is not None:
        if "kind" in given:
            raise click.UsageError("--effect-size needs no data, so it does not go with --kind.")
        from study_app.commands.power.effect_size import for_effect_size

        for_effect_size(effect_size, alpha=alpha, wanted=wanted, as_json=as_json, **about_size)
        return
    if stray := next((name for name in given if name in about_size), None):
        raise click.UsageError(
            f"--{stray} goes with --effect-size. Without that, power reads each hypothesis's "
            "`effect` and `sd` from the study file."
        )
    if math.isnan(alpha + wanted):
        raise StudyError("--alpha and --power must be numbers between 0 and 1.")
    from study_app.commands.power.hypotheses import for_hypotheses

    for_hypotheses(kind, alpha, wanted, as_json)
