"""The placeholders in a researcher's commands."""

import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import PureWindowsPath

from drizzle.hosting import PLACEHOLDERS, placeholders_in
from study_app.design.factors import OTHERS, show_level
from study_app.design.reading.problems import Problem
from study_app.design.reading.values import show
from study_app.design.settings import DesignTable
from study_app.design.treatment import FACTOR_NAME, Treatment

PASSED_ON = ("latency_ms", "jitter_ms")  # placeholders for what we add, which so stay our factors
_SHELL_SIGN = re.compile(r"(>>?|\|\|?|&&)$|>>? ?/")
_PASS_TO_A_SHELL = {"cmd", "powershell", "pwsh", "wsl", "ssh", "plink", "adb"}


def placeholders_of(key: str, command: Sequence[str]) -> set[str]:
    try:
        return {name for argument in command for name in placeholders_in(argument)}
    except ValueError:
        raise Problem(key, f"{key} has a brace on its own. Write {{{{ or }}}} for one.") from None


def shell_signs(key: str, command: Sequence[str]) -> Iterator[Problem]:
    """`["echo", "100", ">", "COM3"]` would succeed, and set nothing."""
    signs = [each for each in command if _SHELL_SIGN.match(each)]
    if signs and _PASS_TO_A_SHELL.isdisjoint(PureWindowsPath(e).stem.lower() for e in command):
        yield Problem(
            key,
            f"{key} has {show(signs[0])}, but no shell reads it. Put the line in a script, or "
            'begin the list with "sh", "-c" (on Windows, "cmd", "/c") and give it as one text.',
        )


def require_placeholder_names(design: DesignTable) -> None:
    """Where any factor is allowed, each must still be able to be a placeholder."""
    for factor in design.first_levels():
        if not FACTOR_NAME.fullmatch(factor) or factor in PLACEHOLDERS:
            allowed = f"letters, digits and _, but not {', '.join(PLACEHOLDERS)}"
            raise Problem(
                design.key_of(factor),
                f"A factor's name cannot be {show(factor)}. It must be {allowed}.",
            )


def unknown_placeholders(key: str, used: set[str], others: Collection[str]) -> Iterator[Problem]:
    known = {*PLACEHOLDERS, *PASSED_ON, *others}
    for name in sorted(used - known):
        allowed = ", ".join(sorted(known))
        yield Problem(key, f"{key} has the placeholder {{{name}}}. It may have: {allowed}.")


def levels_of(treatment: Treatment) -> dict[str, str]:
    """What fills the placeholders that depend on the condition."""
    levels = {name: getattr(treatment.network, name) for name in PASSED_ON} | treatment.game.options
    return {name: show_level(level) for name, level in levels.items()}


def levels_of_match(
    treatments: Sequence[Treatment], other_factors: Sequence[str]
) -> dict[str, str]:
    """A level that the study lets differ by seat is always a list, such as `0,200`, even in a game
    in which it does not. So a server has only one form to read."""
    seats = [levels_of(each) for each in treatments]
    unlike = {OTHERS[other] for other in other_factors}
    return {
        name: ",".join(each[name] for each in seats) if name in unlike else level
        for name, level in seats[0].items()
    }
