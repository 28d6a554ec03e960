"""Which columns a pattern such as "time_{lag}" matches, and the outcome and levels of each."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from drizzle.files import excerpt, folded, narrow
from study_app.analysis.files.columns import key_of
from study_app.analysis.files.levels import is_amount, is_no_amount
from study_app.analysis.files.options import quoted
from study_app.errors import StudyError

_FIELD = re.compile(r"\{([^{}=]*)(?:=([^{}]*))?\}")
_GAP = r"[\s_.:-]"
UNIT = r"(?:ms|msec|s|sec|fps|hz|px|kbps|deg|%)(?![^\W\d_])"
_SUMMARY = re.compile(
    r"(?:mean|avg|average|median|total|sum|overall|all|sd|std|se|sem|var|diff|difference|slope)",
    re.IGNORECASE,
)
_MOST_FACTORS = 10

Levels = tuple[str, ...]  # as a column's name has them


def _like(text: str) -> str:
    """A space, an underscore and a hyphen are alike, and ? is any character."""
    pieces = re.split(r"([\s_?-])", narrow(text))
    return "".join(
        re.escape(each) if place % 2 == 0 else "." if each == "?" else r"[\s_-]"
        for place, each in enumerate(pieces)
    )


class Pattern(NamedTuple):
    text: str
    factors: list[str]
    listed: list[list[str]]  # the only levels that each factor may have, if it names any
    words: list[str]  # before, between and after the factors

    @classmethod
    def typed(cls, text: str) -> "Pattern":
        pieces = _FIELD.split(text := text.strip())
        words, factors = pieces[::3], [each.strip() for each in pieces[1::3]]
        start = f"--wide {excerpt(text, 100)!r}"
        if not factors or "" in factors or re.search("[{}]", "".join(words)):
            raise StudyError(
                f"{start} needs a factor's name in braces, where the columns have its levels. For "
                'time_0 and time_100 that is "time_{lag}", with the quotes.'
            )
        if "" in words[1:-1] or len(factors) > _MOST_FACTORS:
            raise StudyError(
                f"{start} may have up to {_MOST_FACTORS} factors, with something between each two."
            )
        if len(set(map(key_of, factors))) < len(factors):
            raise StudyError(f"{start} has a factor twice.")
        listed = [
            [x.strip() for x in (each or "").split(",") if x.strip()] for each in pieces[2::3]
        ]
        return cls(text, factors, listed, words)

    def _parted(self) -> Iterator[tuple[str, str]]:
        """Each piece of the words, as the unit of the factor before it and the rest."""
        for place, word in enumerate(self.words):
            unit = re.match(rf" ?{UNIT}", word, re.IGNORECASE) if place else None
            yield (unit[0], word[unit.end() :]) if unit else ("", word)

    @property
    def outcome(self) -> str:
        """The words, without the factors' names and units. It may be empty."""
        left = []
        for (_, word), factor in zip(self._parted(), [*self.factors, ""], strict=True):
            name = rf"(?:^|{_GAP}){_like(factor)}{_GAP}*$" if factor else "$"
            rest = re.sub(name, "", word, flags=re.IGNORECASE).replace("?", "")
            left.append(re.sub(rf"^(?:{_GAP}|[()\[\]])+|(?:{_GAP}|[(\[])+$", "", rest))
        return "_".join(filter(None, left))

    def listing(self, levels: Sequence[Levels]) -> str:
        """The pattern that takes only these."""
        fields = (
            f"{{{name}={','.join(dict.fromkeys(each[at].replace(',', '.') for each in levels))}}}"
            for at, name in enumerate(self.factors)
        )
        return "".join(word + field for word, field in zip(self.words, [*fields, ""], strict=True))

    def matches(self, names: Sequence[str], least: int = 1) -> dict[str, Levels]:
        """By column. A level has at `least` so many characters."""
        first, *after = map(_like, self.words)
        after[-1] += r"\Z"
        fields = (
            f"(?>({'|'.join(_like(x).replace(_like('.'), '[.,]') for x in by_length)}){word})"
            if (by_length := sorted(listed, key=len, reverse=True))
            else f"(?>(.{{{least},}}?){word})"
            for listed, word in zip(self.listed, after, strict=True)
        )
        match = re.compile(first + "".join(fields), re.IGNORECASE).fullmatch
        found = ((name, match(narrow(name))) for name in names if name)
        return {name: tuple(map(str.strip, each.groups())) for name, each in found if each}

    def with_units(self, levels: Levels) -> Levels:
        units = [unit for unit, _ in self._parted()][1:]
        return tuple(x + unit * is_amount(x + unit) for x, unit in zip(levels, units, strict=True))

    def refuse_two_readings(self, name: str, levels: Levels) -> None:
        """Each level is as short as it can be. If the words after it come again, it could be longer,
        unless it is a number."""
        for at, word in enumerate(self.words[1:-1]):
            again = re.search(f"{_like(word)}.", levels[at + 1][1:], re.IGNORECASE)
            if again and not (is_amount(levels[at]) or self.listed[at] or self.listed[at + 1]):
                this, following = self.factors[at : at + 2]
                longer = levels[at] + word + levels[at + 1][: again.start() + 1]
                raise StudyError(
                    f"In the column {name}, {this} could be {levels[at]!r} or {longer!r}. List the "
                    f"levels of {this} or {following} in --wide, in the form {{{this}=A,B}}."
                )


def matched(
    patterns: Sequence[Pattern], names: Sequence[str], notes: list[str], *, is_ours: bool = False
) -> list[dict[str, Levels]]:
    """The columns of each pattern. One that several match goes to that which says most of its name.
    Our own export has no stray columns, and may have a level that is empty."""
    found = [each.matches(names, least=0 if is_ours else 1) for each in patterns]
    for name in names:
        rivals = sorted(
            (sum(map(len, own[name])), at) for at, own in enumerate(found) if name in own
        )
        if rivals[1:] and rivals[0][0] == rivals[1][0]:
            both = " and ".join(quoted(patterns[at].text) for _, at in rivals[:2])
            raise StudyError(f"The column {name} matches both {both}. Leave one of them out.")
        for _, at in rivals[1:]:
            del found[at][name]
    for pattern, own in zip(patterns, found, strict=True):
        if not is_ours:
            _drop_strays(pattern, own, notes)
        for name, levels in own.items():
            pattern.refuse_two_readings(name, levels)
    return found


def _drop_strays(pattern: Pattern, found: dict[str, Levels], notes: list[str]) -> None:
    """A column such as time_mean is no condition. Of time_adaptive beside time_100, nobody can tell."""
    free = [at for at, listed in enumerate(pattern.listed) if not listed]
    summaries = [
        name for name, levels in found.items() if any(is_summary(levels[at]) for at in free)
    ]
    for name in summaries:
        del found[name]
    if summaries:
        notes.append(f"Passed over, as summaries and not conditions: {_some(summaries)}.")
    for at in free:
        words = [n for n, x in found.items() if not (is_amount(x[at]) or is_no_amount(x[at]))]
        numbers = {x[at] for x in found.values() if is_amount(x[at])}
        if words and numbers:
            rest = [levels for name, levels in found.items() if name not in words]
            raise StudyError(
                f"--wide {quoted(pattern.text)} also matches {_some(words)}, though other levels of "
                f"{pattern.factors[at]} are numbers. If those are no conditions, use --wide "
                f"{quoted(pattern.listing(rest))}. If some are, add them to that list."
            )
        if words:
            levels = dict.fromkeys(x[at] for x in found.values())
            notes.append(f"The levels of {pattern.factors[at]} are taken to be {_some(levels)}.")


def is_summary(level: str) -> bool:
    """As mean is, and sd_100."""
    words = re.findall(r"[^\W\d_]+", folded(level))
    return bool(words) and all(map(_SUMMARY.fullmatch, words))


def _some(names: Collection[str]) -> str:
    return excerpt(", ".join(names), 200)
