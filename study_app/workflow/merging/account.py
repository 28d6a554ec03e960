"""What a merge did, and what the experimenter should know of it, in words."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from study_app.design.describing.edits import compare
from study_app.design.plan import Plan
from study_app.design.statuses import Kind
from study_app.design.wording.prose import count, some

_MOST_CHANGES = 8


@dataclass
class Account:
    """People are named by their codes here."""

    site: str = ""
    added: list[tuple[Kind, str]] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    remarked: list[str] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)
    erased: list[str] = field(default_factory=list)
    sessions: int = 0
    files: int = 0
    declines: int = 0
    locks: int = 0
    log_entries: int = 0
    warnings: list[str] = field(default_factory=list)

    @property
    def is_news(self) -> bool:
        """The other site's log alone is none, or two sites would log each other's merges for ever."""
        return bool(list(self._lines()))

    def lines(self) -> list[str]:
        entries = count(self.log_entries, "entry", "entries")
        return [*self._lines(), *[f"Added {entries} to the log."] * bool(self.log_entries)]

    def _lines(self) -> Iterator[str]:
        for kind, number in Counter(kind for kind, _ in self.added).items():
            codes = some(code for of, code in self.added if of is kind)
            yield f"Added {count(number, f'{kind} participant')}: {codes}."
        for words, people in (
            ("Brought up to date", self.updated),
            ("Took the notes or exclusions of", self.remarked),
            ("Recorded the withdrawal of", self.withdrawn),
            ("Erased, as they were at that site", self.erased),
        ):
            if people:
                yield f"{words}: {some(people)}."
        counts = {
            "session": self.sessions,
            "file": self.files,
            "declined consent": self.declines,
            "past lock": self.locks,
        }
        if any(counts.values()):
            yield f"Stored {', '.join(count(n, noun) for noun, n in counts.items() if n)}."


def other_version(ours: Plan, theirs: Plan, codes: Collection[str], *, hide_levels: bool) -> str:
    """Empty if the two are the same."""
    if not (edit := compare(theirs, ours, hide_levels=hide_levels)):
        return ""
    lines = [f"{some(codes)} took another version of the study. From theirs to this machine's:"]
    lines += edit.changes[:_MOST_CHANGES]
    if more := len(edit.changes[_MOST_CHANGES:]):
        lines.append(f"That leaves {count(more, 'other change')} unlisted.")
    lines.append(
        "They are in this version's pool, so the report analyses them together with it."
        if theirs.pool == ours.pool
        else "They are in a pool of their own. The report analyses only the largest pool."
    )
    own_code = {each.source for each in ours.study.games.values()}
    if any(each.source not in {None, *own_code} for each in theirs.study.games.values()):
        lines.append("To replay one of their games, the dashboard runs their version of its code.")
    return "\n  ".join(lines)
