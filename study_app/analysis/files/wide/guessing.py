"""Sees that a table is wide, and gives the command that reads it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from drizzle.files import Value, as_text, excerpt, folded, to_number
from study_app.analysis.files.cells import SWITCHES, is_blank, yes_or_no
from study_app.analysis.files.columns import key_of
from study_app.analysis.files.exports import MARKS, OF_SESSION, PARTICIPANT, listed_in
from study_app.analysis.files.levels import FROM_LEAST, is_amount
from study_app.analysis.files.options import UNSAFE, FileOptions, quoted
from study_app.analysis.files.people import ID_KEYS
from study_app.analysis.files.sheets import Top
from study_app.analysis.files.wide.patterns import UNIT, Pattern, is_summary, matched
from study_app.design.hypotheses.fitting import names_like
from study_app.design.questions.branch_rules import ASKED
from study_app.errors import StudyError
from study_app.results.wide import BETWEEN_FACTORS, SESSIONS, WITHIN_FACTORS

_NUMBER = rf"(?:(?<![^\s_])-)?\d+(?:[.,]\d+)?(?: ?{UNIT})?"
_TOKEN = re.compile(rf"{_NUMBER}|[^\W\d_]+|.", re.IGNORECASE)
_LEVELS = {*SWITCHES, *FROM_LEAST, "pre", "post", "before", "after", "with"}
_MEASURES = re.compile(
    r"rt|time|acc\w*|err\w*|score|rating|hits?|miss\w*|correct|corr|mean|sd|se|median|n|count|"
    r"m[ia][nx]|dur\w*|speed|fun|keys|start\w*|stop\w*|[xyz]"
)
_LAG = re.compile(r"lag|latency|delay|ping|rtt", re.IGNORECASE)
_MOST_PATTERNS, _MOST_COLUMNS = 12, 2000

Shape = tuple[str | None, ...]  # the tokens that some names share, with None where they differ


def wide_command(top: Top, options: FileOptions, given: FileOptions, files: Sequence[str]) -> str:
    """Sentences that end in the command, or nothing if the table does not look wide. `options` has
    what the patterns or a plan add to those that were `given`."""
    subject = top.find(options.subject or "") if options.subject else None
    subject = subject or next((each for each in top.names if key_of(each) in ID_KEYS), None)
    between = [each for each in given.between if top.find(each)]
    if factors := listed_in(top, WITHIN_FACTORS):
        subject, patterns = PARTICIPANT, _of_our_export(top, factors)
        between = list(dict.fromkeys([*between, *listed_in(top, BETWEEN_FACTORS)]))
    else:
        columns = [subject, options.party, *options.factors]
        patterns = _of_any_table(top, options, {key_of(each) for each in columns if each})
    names = [each.outcome for each in patterns]
    asked = {name for each in options.measured() for name in names_like(each, names)}
    patterns = [each for each in patterns if each.outcome in asked or not asked][:_MOST_PATTERNS]
    ids = [each for each in top.cells(subject) if each != ""] if subject else []
    if len(set(ids)) < len(ids) and not (asked or between or options.party):
        return ""
    if not patterns:
        unknown = [each for each in options.within if not top.find(each)]
        if not (unknown and len(set(ids)) == len(ids) > 0):
            return ""
        return (
            f"{top.listed()} Each id has one row, so the table may be wide. If so, list the columns "
            f"of its conditions in place of A and B in --wide {quoted(f'{{{unknown[0]}=A,B}}')}."
        )
    is_unnamed = not patterns[0].outcome and len(options.outcomes) == 1
    better = given._replace(
        subject=None if UNSAFE.search(subject or "") else subject,
        within=[each for each in given.within if top.find(each) and each not in between],
        between=between,
        outcomes=options.outcomes if is_unnamed else (),
        wide=[each.text for each in patterns],
    )
    found = [x for x in patterns[0].matches(top.names).values() if not any(map(is_summary, x))]
    levels = "; ".join(
        f"{name} = {excerpt(', '.join(dict.fromkeys(each[at] for each in found)), 100)}"
        for at, name in enumerate(patterns[0].factors)
    )
    return (
        f"The table looks wide, with a column for each condition ({levels}). If so, run:\n"
        f"  {better.command(files)}"
    )


def _is_result(cells: list[Value]) -> bool:
    """Most are numbers, or yes and no."""
    given = [each for each in cells if not is_blank(each)]
    read = sum(
        yes_or_no(x) is not None or any(to_number(x, mark) is not None for mark in ".,")
        for x in given
    )
    return 2 * read > len(given)


def _of_our_export(top: Top, factors: list[str]) -> list[Pattern]:
    ending = "".join(f"_{each}_{{{each}}}" for each in factors)
    found = Pattern.typed("{an outcome}" + ending).matches(top.names, least=0)
    is_result: dict[str, list[Value]] = defaultdict(list)
    for name, (stem, *_) in found.items():
        is_result[stem] += top.cells(name)
    return [
        Pattern.typed(UNSAFE.sub("?", stem) + ending)
        for stem, cells in is_result.items()
        if stem not in (*OF_SESSION, SESSIONS, "duration_s")
        and not stem.endswith(ASKED)
        and _is_result(cells)
        and not any(";" in as_text(each) for each in cells)
    ]


def _of_any_table(top: Top, options: FileOptions, taken: set[str]) -> list[Pattern]:
    """Those that have the same factors as the one with most columns."""
    names = [
        each
        for each in top.names[:_MOST_COLUMNS]
        if each and key_of(each) not in {*taken, *MARKS, *ID_KEYS}
    ]
    results = [each for each in names if _is_result(top.cells(each))]
    unknown = [each for each in options.within if not top.find(each)]
    groups = _by_levels(results) or _by_stem(results)
    stems = set(map(key_of, options.measured()))
    groups.sort(key=lambda each: (key_of(each[0][0]) not in stems, -len(each)))
    found: list[tuple[Pattern, set[tuple[str, ...]]]] = []
    for group in groups[: 2 * _MOST_PATTERNS]:
        pattern = _pattern(group, found[0][0].factors if found else unknown)
        pattern = _only(pattern, ["".join(each) for each in group], names)
        levels = {tuple(map(folded, each)) for each in pattern.matches(names).values()}
        is_like = not found or (pattern.factors == found[0][0].factors and levels & found[0][1])
        if levels and is_like and all(pattern.outcome != each.outcome for each, _ in found):
            found.append((pattern, levels))
    return [each for each, _ in found]


def _tokens(name: str) -> list[str]:
    """The words after the number in score_0_no_warp are one token."""
    tokens = _TOKEN.findall(name)
    last = max((at for at, each in enumerate(tokens) if is_amount(each)), default=len(tokens))
    rest = "".join(tokens[last + 2 :])
    is_one = re.fullmatch(r"\w+", rest) and not any(map(_MEASURES.fullmatch, tokens[last + 2 :]))
    return [*tokens[: last + 2], rest] if is_one else tokens


def _by_levels(names: list[str]) -> list[list[list[str]]]:
    """Groups of names that differ only in numbers or in words such as on and off. Each is its tokens."""
    groups: dict[Shape, list[list[str]]] = defaultdict(list)
    for tokens in map(_tokens, names):
        words = (None if is_amount(x) or folded(x) in _LEVELS else folded(x) for x in tokens)
        groups[tuple(words)].append(tokens)
    joined: dict[Shape, list[list[str]]] = defaultdict(list)
    for shape, group in groups.items():
        if group[1:]:
            joined[_with_other_levels(shape, list(groups))] += group
    return list(joined.values())


def _with_other_levels(shape: Shape, shapes: list[Shape]) -> Shape:
    """In score_0_mouse and score_0_touch, the word is a level. In lag_0_rt it is an outcome."""
    if not shape[0] or _LAG.search(shape[0]):
        return shape
    for at in range(1, len(shape)):
        rest = (*shape[:at], None, *shape[at + 1 :])
        words = {x[at] for x in shapes if (*x[:at], None, *x[at + 1 :]) == rest and x[at:]}
        if len(words) > 1 and all(
            x and x[0].isalpha() and not _MEASURES.fullmatch(x) for x in words
        ):
            return rest
    return shape


def _by_stem(names: list[str]) -> list[list[list[str]]]:
    """Groups of names that begin with the same words, such as time_mouse and time_touch."""
    groups: dict[str, list[list[str]]] = defaultdict(list)
    for name in names:
        if found := re.fullmatch(r"([^\s_.-]+)([\s_.-])(.+)", name):
            groups[folded(found[1] + found[2])].append(list(found.groups()))
    return [
        group
        for group in groups.values()
        if group[1:] and not any(_MEASURES.fullmatch(folded(each[2])) for each in group)
    ]


def _pattern(group: list[list[str]], wished: Sequence[str]) -> Pattern:
    words, is_number = [""], []
    for tokens in zip(*group, strict=True):
        if len(set(map(folded, tokens))) == 1:
            words[-1] += re.sub("[{}]", "?", UNSAFE.sub("?", tokens[0]))
        elif words[-1] or len(words) == 1:
            words.append("")
            is_number.append(any(map(is_amount, tokens)))
    fields = (f"{{{each}}}" for each in _factor_names(words, is_number, wished))
    return Pattern.typed("".join(a + b for a, b in zip(words, [*fields, ""], strict=True)))


def _factor_names(words: list[str], is_number: list[bool], wished: Sequence[str]) -> Iterator[str]:
    """Those that were asked for, each where it fits best. Or else the word before the level."""
    before = [re.findall(r"[^\W\d_]+", each)[-1:] for each in words[:-1]]
    spare = [x for x in wished if not re.search("[{}=]", x) and not UNSAFE.search(x)]
    own = [next((x for x in spare if [folded(x)] == list(map(folded, b))), "") for b in before]
    spare = [each for each in spare if each not in own]
    for at, name in enumerate(own):
        if not name and spare:
            name = min(spare, key=lambda each: bool(_LAG.search(each)) != is_number[at])
            spare.remove(name)
        if not name and before[at] and (at or _LAG.search(before[at][0])):
            name = before[at][0]
        yield name or (f"factor{at + 1}" if own[1:] else "condition")


def _only(pattern: Pattern, columns: list[str], names: list[str]) -> Pattern:
    """With its levels listed, if it would take in other columns or be refused."""
    try:
        if matched([pattern], names, [])[0].keys() <= set(columns):
            return pattern
    except StudyError:
        pass
    return Pattern.typed(pattern.listing(list(pattern.matches(columns).values())))
