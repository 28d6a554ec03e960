"""What `analyze` is told about a file."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from drizzle.files import folded
from study_app.design.labels import MOST_CHARACTERS, Label, Labels
from study_app.errors import StudyError

_LIMITS = re.compile(r"(-?\d{1,9}(?:\.\d+)?)\s*(?::|\.\.|-|–|to)\s*(-?\d{1,9}(?:\.\d+)?)")
UNSAFE = re.compile(r'["$`%!\\“”„]')  # Some shell changes these even between double quotes.


def quoted(text: str) -> str:
    """As it can be pasted into a POSIX shell, cmd and PowerShell alike, wherever that is possible."""
    if re.fullmatch(r"\w[\w./:=-]*|[./][\w./-]+|-\d+", text):
        return text
    return shlex.quote(text) if UNSAFE.search(text) and os.name != "nt" else f'"{text}"'


def _pairs(option: str, typed: Sequence[str], example: str) -> Iterator[tuple[str, str]]:
    for each in typed:
        name, _, value = map(str.strip, each.partition("="))
        if not (name and value):
            raise StudyError(f"{option} {each[:60]!r} should look like {option} {example}")
        yield name, value


class FileOptions(NamedTuple):
    """Each field is the option of that name."""

    subject: str | None = None
    within: Sequence[str] = ()
    between: Sequence[str] = ()
    outcomes: Sequence[str] = ()
    missing: Sequence[str] = ()
    sheet: str | None = None
    decimal: str | None = None
    labels: Sequence[str] = ()
    scales: Sequence[str] = ()
    scores: Sequence[str] = ()
    staircase: bool = False
    fitts: tuple[str, str] | None = None
    party: str | None = None
    wide: Sequence[str] = ()
    shared_ids: str | None = None
    plan: Path | None = None

    def command(self, files: Sequence[str]) -> str:
        """The one that has these options."""
        words = ["drizzle-study", "analyze", *map(quoted, files)]
        for name, value in self._asdict().items():
            is_plural = name in ("outcomes", "labels", "scales", "scores")
            option = f"--{name.removesuffix('s' * is_plural).replace('_', '-')}"
            if name in ("fitts", "staircase"):
                words += [option, *map(quoted, self.fitts or ())] if value else []
                continue
            for each in filter(None, value if isinstance(value, list | tuple) else [value]):
                words += [option, quoted(each.as_posix() if isinstance(each, Path) else each)]
        return " ".join(words)

    @property
    def factors(self) -> list[str]:
        return [*self.between, *self.within]

    def items(self) -> dict[str, dict[str, bool]]:
        """By each score's name, its items' columns and whether each is reversed."""
        found = {}
        for name, listed in _pairs("--score", self.scores, "flow=q1,q2,-q3"):
            items = [each.strip() for each in listed.split(",") if each.strip()]
            found[name] = {each.removeprefix("-"): each.startswith("-") for each in items}
            if len(found[name]) < 2:
                raise StudyError(f"--score {name} needs two columns or more, with commas between.")
        return found

    def measured(self) -> list[str]:
        """The columns that hold results."""
        items = self.items()
        outcomes = (each for each in self.outcomes if each not in items)
        return list(dict.fromkeys([*outcomes, *(item for each in items.values() for item in each)]))

    def columns(self) -> list[str]:
        named = [*filter(None, [self.subject]), *self.factors, *self.measured()]
        every = [*named, *self.items()]
        if len({folded(name) for name in every}) < len(every):
            raise StudyError(
                "--subject, --within, --between and --outcome must name different columns."
            )
        if self.party and folded(self.party) in map(folded, every):
            raise StudyError("--party must name a column that no other option does.")
        if self.party and self.staircase:
            raise StudyError("A staircase follows one person's answers, so it takes no --party.")
        if self.staircase and (len(self.within), len(self.measured())) != (1, 1):
            raise StudyError(
                "--staircase needs one --within, the level, and one --outcome, whether the answer was right."
            )
        return list(dict.fromkeys([*named, *filter(None, [self.party]), *(self.fitts or ())]))

    def limits(self) -> dict[str, tuple[float, float] | None]:
        """None for a column that is no rating."""
        found: dict[str, tuple[float, float] | None] = {}
        for name, value in _pairs("--scale", self.scales, "COL=LOW:HIGH"):
            if folded(value) == "none":
                found[self._known("--scale", name)] = None
                continue
            ends = _LIMITS.fullmatch(value)
            if not ends or float(ends[1]) >= float(ends[2]):
                raise StudyError(f"--scale {name} needs its lowest and highest value, as LOW:HIGH.")
            found[self._known("--scale", name)] = float(ends[1]), float(ends[2])
        return found

    def labeller(self, units: Mapping[str, str], planned: Mapping[str, Label]) -> Labels:
        """`units` are those that the cells of some columns have. --label goes before the plan's."""
        chosen = dict(planned)
        for name, text in _pairs("--label", self.labels, '"lag=Input lag (ms)"'):
            if len(text) > MOST_CHARACTERS:
                raise StudyError(f"--label {name} may have at most {MOST_CHARACTERS} characters.")
            chosen[self._known("--label", name).lower()] = Label.typed(text)
        usual = {name: Labels()(name)._replace(unit=unit) for name, unit in units.items() if unit}
        return Labels(chosen, usual)

    def _known(self, option: str, name: str) -> str:
        known = {folded(each): each for each in (*self.columns(), *self.items())}
        if folded(name) not in known:
            raise StudyError(f"{option} names {name}, which no other option does.")
        return known[folded(name)]
