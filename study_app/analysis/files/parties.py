"""Who played together, and which rows were one match."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from drizzle.files import as_text, to_number
from study_app.analysis.files.cells import is_blank, is_blank_label
from study_app.analysis.files.columns import FileColumn, Sheet
from study_app.analysis.files.levels import Levels, require_filled
from study_app.analysis.files.options import FileOptions, quoted
from study_app.analysis.files.people import People, combined, identities, without_the_marked
from study_app.analysis.files.plan.exclusion import without_the_ruled_out
from study_app.analysis.statistics import Ints
from study_app.design.analysis_plan import ExcludeTable
from study_app.design.factors import show_level
from study_app.errors import StudyError


def _texts(column: FileColumn, rows: Ints) -> list[str]:
    return [as_text(column.values[code]) for code in column.codes[rows].tolist()]


def _firsts(codes: Ints) -> Ints:
    return np.unique(codes, return_index=True)[1]


def counts_in(sheet: Sheet, name: str) -> Ints | None:
    """Each row's number in a column such as `bots`, if there is one. Nothing counts as 0."""
    if not (column := sheet.others.get(name)):
        return None
    numbers = [0 if is_blank(each) else to_number(each, ".") for each in column.values]
    if None in numbers:
        return None
    return np.array(numbers, np.int64)[column.codes]


def matches_in(sheet: Sheet) -> Ints | None:
    column = sheet.others.get("match")
    return identities(column) if column and not column.where(is_blank_label).any() else None


def _party_column(sheet: Sheet, options: FileOptions) -> str | None:
    """A column `party` need not be named if the file is plainly of matches. It may be political."""
    if options.party or not (column := sheet.others.get("party")):
        return options.party
    filled = ~column.where(is_blank_label)
    if not filled.any():
        return None
    parties, ids = identities(column), identities(sheet.named[str(options.subject)])
    if len(np.unique(combined(parties, ids)[filled])) == len(np.unique(parties[filled])):
        return None
    has_sides = any(name.lower().startswith("other_") for name in options.factors)
    if options.staircase or not (has_sides or sheet.others.keys() & {"match", "seat"}):
        sheet.notes.append(
            f"Several people share each value of the column {column.name}, but they are analysed as "
            f"independent. That is wrong if they played together, so then add --party {quoted(column.name)}."
        )
        return None
    sheet.notes.append(f"The column {column.name} is taken to say who played together.")
    sheet.named[column.name] = sheet.others.pop("party")
    return column.name


def _with_own_ids(sheet: Sheet, subject: str, party: str) -> None:
    """Ids that only number the seats of each party are put after the party's name."""
    people, parties = sheet.named[subject], sheet.named[party]
    ids, own = identities(people), identities(parties)
    first = _firsts(who := combined(own, ids))
    if len(first) > ids.max() + 1 == np.bincount(own[first]).max() > 1:
        require_filled(people)
        names = map("/".join, zip(_texts(parties, first), _texts(people, first), strict=True))
        sheet.named[subject] = people._replace(values=list(names), codes=who)
        sheet.notes.append(
            "The ids start again in each party, so the same id in two parties is taken for two people."
        )


def chosen_rows(
    sheet: Sheet, options: FileOptions, rules: ExcludeTable
) -> tuple[Sheet, str | None, dict[str, str]]:
    """The rows to analyse, the column of their parties if any, and by name why each person is left out."""
    subject, party = str(options.subject), _party_column(sheet, options)
    if party:
        _with_own_ids(sheet, subject, party)
    kept, reasons = without_the_marked(sheet, subject, options.between)
    kept, ruled_out = without_the_ruled_out(kept, options, party, rules)
    reasons |= ruled_out
    if party and len(kept.named[party].codes):
        kept = _whole_parties(sheet, kept, options, party, reasons)
    return _without_bots(kept, subject, reasons), party, reasons


def _whole_parties(
    sheet: Sheet, kept: Sheet, options: FileOptions, party: str, reasons: dict[str, str]
) -> Sheet:
    """A party goes with any of its members, as in the report on a study."""
    ids, parties = sheet.named[str(options.subject)], sheet.named[party]
    is_kept, own = np.isin(ids.numbers, kept.named[party].numbers), identities(parties)
    who = combined(own, *(identities(sheet.named[n]) for n in (ids.name, *options.between)))
    lacking = np.isin(own, own[~np.isin(who, who[is_kept])])
    if "participant_status" in sheet.others:  # In our own export, someone erased has no rows.
        bots = _bots_in_empty_seats(sheet, ids.name)
        seats = np.bincount(own[_firsts(who)])[own] + (0 if bots is None else bots)
        lacking |= seats < seats[is_kept].max()
    lacking &= is_kept & ~parties.where(is_blank_label)
    if names := _texts(ids, np.flatnonzero(lacking)[_firsts(who[lacking])]):
        sheet.notes.append(f"Left out, because their party is not whole: {', '.join(names)}.")
        reasons |= dict.fromkeys(names, "was in a party of which a member is left out")
    return kept.take(~lacking[is_kept])


def _bots_in_empty_seats(sheet: Sheet, subject: str) -> Ints | None:
    """By row. Our own export has no number for an unplayed session, so there it goes by the person.
    If that export knows of no lobby, its bots are part of the design, and took nobody's place."""
    bots = counts_in(sheet, "bots")
    if bots is None or "participant_status" not in sheet.others:
        return bots
    who = identities(sheet.named[subject])
    most = np.zeros(who.max(initial=0) + 1, np.int64)
    if "party_broke_up" in sheet.others:
        np.maximum.at(most, who, bots)
    return most[who]


def _without_bots(sheet: Sheet, subject: str, reasons: dict[str, str]) -> Sheet:
    """Only the matches with the fewest bots stay, which is none wherever people met people."""
    bots = _bots_in_empty_seats(sheet, subject)
    if bots is None or not bots.any():
        return sheet
    if (kept := bots == bots.min()).all():
        sheet.notes.append("Every match had a bot in it.")
        return sheet
    more = "more bots than the others" if bots.min() else "a bot"
    sheet.notes.append(f"Rows left out because their match had {more}: {int((~kept).sum())}.")
    who = identities(ids := sheet.named[subject])
    lost = ids.take(~np.isin(who, who[kept]))
    reasons |= dict.fromkeys(map(as_text, lost.values), f"played only in matches with {more}")
    return sheet.take(kept)


def find_parties(
    sheet: Sheet, subject: str, party: str, people: People, between: Sequence[Levels]
) -> list[str]:
    """The name of each person's party."""
    column = sheet.named[party]
    require_filled(column)
    own, first = identities(column), _firsts(people.codes)
    if (strays := own != own[first][people.codes]).any():
        row = int(strays.argmax())
        usual, other = _texts(column, np.array([first[people.codes[row]], row]))
        raise StudyError(
            f"{column.place_of_row(row)}: participant {people.names[people.codes[row]]} "
            f"is in the parties {usual} and {other}. Parties that share a person are not independent. "
            "Mend it if it is a slip, or give everyone who is linked by a game one party."
        )
    names = _texts(column, _firsts(own)[own[first]])
    if len(first) > len(np.unique(combined(own, identities(sheet.named[subject])))):
        # One id is twice in a party, so the parties start again in each group, as the ids do.
        groups = (", ".join(show_level(f.levels[f.codes[row]]) for f in between) for row in first)
        names = [f"{name} ({group})" for name, group in zip(names, groups, strict=True)]
    alone = [name for name, size in Counter(names).items() if size == 1]
    if len(alone) == len(names):
        sheet.notes.append(f"No two people share a {party}, so each is analysed alone.")
    elif alone:
        sheet.notes.append(f"Parties of one, which count as any other: {', '.join(alone[:20])}.")
    return names
