"""Checks the study file's description of a game that is not ours."""

import re
from collections.abc import Collection

from drizzle.hosting import PLACEHOLDERS, placeholders_in
from study_app.design.factors import FACTORS, Vocabulary
from study_app.design.reading.values import wrong
from study_app.design.settings import TIMES, DesignTable, ExternalTable
from study_app.design.treatment import Level
from study_app.errors import StudyError

DELAY_FACTORS = ("latency_ms", "jitter_ms")


def network_factors(external: ExternalTable) -> list[str]:
    """Those that act on the game's path. A later one that a command names is the game's own."""
    commands = " ".join((*external.server, *external.client)).replace("{{", "")
    return [
        name
        for name, factor in FACTORS.items()
        if factor.part == "network" and (name in DELAY_FACTORS or f"{{{name}}}" not in commands)
    ]


def external_vocabulary(design: DesignTable, external: ExternalTable) -> Vocabulary:
    """An external game may have any factor, since all that we do with one is pass it on."""
    ours = (*network_factors(external), "time_warp")
    types: dict[str, object] = {name: FACTORS[name].type for name in ours}
    listed = [name for each in design.conditions for name in each if name.lower() != TIMES]
    stepped = [design.staircase.factor] if design.staircase else []
    for typed in (*design.factors, *listed, *stepped):
        name = typed.strip().lower()
        if not re.fullmatch(r"[a-z]\w{0,39}", name, re.ASCII) or name in PLACEHOLDERS:
            raise wrong(
                "A factor's name",
                typed,
                f"letters, digits and _, but not {', '.join(PLACEHOLDERS)}",
            )
        types.setdefault(name, Level)
    return Vocabulary(types, {name: FACTORS[name].default for name in ours})


def check_external(external: ExternalTable, factors: Collection[str]) -> None:
    known, used = {*PLACEHOLDERS, *DELAY_FACTORS, *factors}, {}
    for role, command in (("server", external.server), ("client", external.client)):
        if not command:
            raise wrong(f"external.{role}", command, "a list: the program, then its arguments")
        try:
            used[role] = {name for argument in command for name in placeholders_in(argument)}
        except ValueError:
            raise StudyError(
                f"external.{role} has a brace on its own. Write {{{{ or }}}} for one."
            ) from None
        for name in sorted(used[role] - known):
            raise StudyError(
                f"external.{role} has the placeholder {{{name}}}. It may have: {', '.join(sorted(known))}."
            )
    if "port" not in used["client"]:
        raise StudyError("external.client needs {port}, or it would not go through the delay.")
    if "port" not in used["server"] and not external.port:
        raise StudyError(
            "external.server needs {port}, unless external.port says where it listens."
        )
    for name in sorted(
        set(factors) - {*network_factors(external), *used["server"], *used["client"]}
    ):
        is_local = name in FACTORS and FACTORS[name].part == "client"
        raise StudyError(
            f"design.factors.{name} would change nothing: neither command has {{{name}}}."
            + " An external game has its own client, in which we can change nothing." * is_local
        )
