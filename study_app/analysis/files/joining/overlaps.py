"""Finds where the parts of a table overlap: in rows that are copies, and in ids that they share."""

import re
from collections.abc import Sequence

import numpy as np

from drizzle.files import as_text
from study_app.analysis.files.cells import is_blank, is_blank_label
from study_app.analysis.files.columns import FileColumn, Sheet
from study_app.analysis.files.options import FileOptions
from study_app.analysis.files.people import combined, identities
from study_app.analysis.statistics import Bools, Ints
from study_app.errors import StudyError

_SITTINGS = re.compile(r"session|block|run|day|week|visit|wave|round|trial|rep", re.IGNORECASE)
_is_count = re.compile(r"\D*\d{0,3}").fullmatch  # unlike a date, or the time at which a trial began
# Two people may well give the same few ratings, but not the same four times, or twenty ratings.
_LEAST_FINE, _LEAST_COARSE, _LEAST_KINDS, _COARSEST = 4, 20, 5, 10


def _first_of(keys: Ints, part: Ints) -> Ints:
    """For each row, the first part that has its key. The keys are 0, 1, 2 and so on."""
    return part[np.unique(keys, return_index=True)[1]][keys]


def _repeats(keys: Ints) -> Ints:
    """How many earlier rows have the same key."""
    order = np.argsort(keys, kind="stable")
    found = np.empty_like(keys)
    found[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return found


class Overlaps:
    def __init__(
        self, sheet: Sheet, sizes: Sequence[int], names: Sequence[str], options: FileOptions
    ) -> None:
        """Each part has a number of rows and a name."""
        self._sheet, self._names, self._options = sheet, names, options
        self._ids, self._every = (
            sheet.named[str(options.subject)],
            np.repeat(range(len(sizes)), sizes),
        )
        self._results = [sheet.named[name] for name in options.measured()]
        self._rows = np.any([~each.where(is_blank) for each in self._results], axis=0)
        self._part = self._every[self._rows]
        # Rows that differ in these are of different people, or of different conditions.
        self._apart = [
            identities(column)[self._rows]
            for name in (*options.factors, options.party or "party")
            if (column := sheet.column(name))
        ]

    def refuse_copies(self, *, has_ids: bool) -> None:
        """A pattern such as *.csv may take in a backup, or the file in which the others are joined."""
        if not self._rows.any():
            return
        ids = [identities(self._ids)[self._rows]] * has_ids
        keys = combined(*ids, *self._apart, *(each.codes[self._rows] for each in self._results))
        first = _first_of(combined(keys, _repeats(combined(keys, self._part))), self._part)
        sizes = np.bincount(self._part)
        pairs, counts = np.unique(
            (first * len(sizes) + self._part)[first != self._part], return_counts=True
        )
        for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
            whole, copy = divmod(pair, len(sizes))
            if count != sizes[copy] and count != sizes[whole]:
                continue
            if count != sizes[copy]:
                whole, copy = copy, whole
            if self._is_telling(self._rows & (self._every == copy)):
                raise StudyError(
                    f"Every result of {self._names[copy]} is also in {self._names[whole]}, so it would "
                    "count twice. Leave out the copy, or the file in which others are joined."
                )
            if sizes[copy] == sizes[whole] and self._is_same_order(keys, copy, whole):
                self._sheet.notes.append(
                    f"{self._names[copy]} has the same results as {self._names[whole]}. If it is a "
                    "copy, leave it out."
                )

    def _is_same_order(self, keys: Ints, *parts: int) -> bool:
        return np.array_equal(*(keys[self._part == each] for each in parts))

    def _is_telling(self, rows: Bools) -> bool:
        """Whether these results are too many and too varied to come twice by chance."""
        values = {
            x for each in self._results for x in each.take(rows).values if isinstance(x, float)
        }
        fine = sum(bool(each % 1) or abs(each) > _COARSEST for each in values)
        count = rows.sum() * len(self._results)
        return bool(fine >= _LEAST_FINE or (len(values) >= _LEAST_KINDS and count >= _LEAST_COARSE))

    def ids(self) -> FileColumn:
        """An id that has the same condition in two parts may be one person's, or two people's."""
        ids, told = self._ids, self._options.shared_ids
        if told == "different":
            return self._told_apart()
        if told or not self._rows.any():
            return ids
        who = identities(ids)[self._rows]
        first = _first_of(combined(who, *self._apart), self._part)
        is_shared = (first != self._part) & ~ids.where(is_blank_label)[self._rows]
        if not is_shared.any():
            return ids
        for column in self._sheet.others.values():
            sittings = combined(who, identities(column)[self._rows])
            counts = _SITTINGS.search(column.name) and all(
                map(_is_count, map(as_text, column.values))
            )
            if counts and (_first_of(sittings, self._part) == self._part).all():
                self._sheet.notes.append(
                    f"An id that is in several files is taken for one person, since {column.name} "
                    "differs between them. If they are different people, add --shared-ids different."
                )
                return ids
        row = int(is_shared.argmax())
        name = as_text(ids.values[ids.codes[self._rows][row]])
        raise StudyError(
            f"The id {name} has the same condition in {self._names[first[row]]} and in "
            f"{self._names[self._part[row]]}. If one holds rows of the other, leave it out. If they "
            "are different people, as when a default id was left in, add --shared-ids different. If "
            "one person played both, add --shared-ids same."
        )

    def _told_apart(self) -> FileColumn:
        """Parties start again wherever ids do."""
        for column in filter(None, [self._sheet.column(self._options.party or "party")]):
            held = self._sheet.named if self._options.party else self._sheet.others
            held[self._options.party or "party"] = self._by_part(column)
        return self._by_part(self._ids)

    def _by_part(self, column: FileColumn) -> FileColumn:
        codes = combined(self._every, column.codes)
        rows = np.unique(codes, return_index=True)[1].tolist()
        own = ((column.values[column.codes[row]], self._every[row]) for row in rows)
        values = [x if is_blank_label(x) else f"{as_text(x)} ({self._names[at]})" for x, at in own]
        return column._replace(values=values, codes=codes)
