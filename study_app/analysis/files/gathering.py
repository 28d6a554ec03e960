"""Reads the files into one long table, and settles what its columns are."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from drizzle.errors import TableError
from drizzle.files import Value, excerpt
from study_app.analysis.files.cells import is_blank_label
from study_app.analysis.files.columns import SLOT, FileColumn, Sheet, key_of
from study_app.analysis.files.exports import MARKS, PARTICIPANT, is_ours
from study_app.analysis.files.joining.overlaps import Overlaps
from study_app.analysis.files.joining.parts import in_file, joined, read_numbers
from study_app.analysis.files.joining.paths import people_named_after
from study_app.analysis.files.levels import require_filled
from study_app.analysis.files.options import FileOptions, quoted
from study_app.analysis.files.people import ID_KEYS, identities, without_summaries
from study_app.analysis.files.plan.reading import FilePlan
from study_app.analysis.files.sheets import TableFile, Top, Wanted
from study_app.analysis.files.wide.guessing import wide_command
from study_app.analysis.files.wide.lengthening import Lengthener, TooFewColumnsError
from study_app.design.reading.problems import ProblemsError
from study_app.errors import StudyError

_LONGEST_MESSAGE = 750  # It may quote many cells.


class Gathered(NamedTuple):
    sheet: Sheet
    options: FileOptions  # with all that the patterns and the plan supply
    spread: Sequence[str]  # the factors and outcomes that a wide table has in its columns' names


class _WideError(StudyError):
    """Its message ends in a command, and so is never shortened."""


@contextmanager
def naming(path: Path | None) -> Iterator[None]:
    """Puts the file's name before a message. Among several files, each cell names its own."""
    try:
        yield
    except ProblemsError:
        raise
    except (StudyError, TableError) as error:
        said = (
            str(error) if isinstance(error, _WideError) else excerpt(str(error), _LONGEST_MESSAGE)
        )
        raise StudyError(f"{path}: {said}" if path else said) from None


class TableGatherer:
    def __init__(self, typed: Sequence[Path], given: FileOptions, plan: FilePlan) -> None:
        self._typed, self._given, self._plan = [each.as_posix() for each in typed], given, plan
        self._options, self._wide = given, Lengthener(given) if given.wide else None
        self._plain: list[str] = []  # the columns that each file must have, once that is settled
        self._is_settled = False

    def read(self, paths: Sequence[Path], notes: list[str]) -> Gathered:
        files = list(map(str, paths)) if paths[1:] else []
        parts, names, owners = [], [], []
        for index, (path, person) in enumerate(zip(paths, people_named_after(paths), strict=True)):
            own_notes: list[str] = []
            with naming(path):
                own = self._parts(TableFile(path, self._given.sheet), own_notes, bool(files))
                if not (own or files):
                    raise StudyError("There are no rows under the header.")
            own_notes += ["It has no rows, and was passed over."] * (not own)
            notes += (f"{path}: " * bool(files) + each for each in dict.fromkeys(own_notes))
            for part in own:
                rows = f" from row {part.first.numbers[0] % SLOT}" * bool(own[1:])
                names.append(f"{path}{rows}")
                owners.append(person if files else "")
                parts.append(in_file(part, index, files))
        if not parts:
            raise StudyError("None of the files has any rows.")
        with naming(None if files else paths[0]):
            return self._as_one(parts, names, owners, notes)

    def _parts(self, file: TableFile, notes: list[str], is_one_of_many: bool) -> list[Sheet]:
        if is_one_of_many and file.is_empty:
            return []
        if not self._is_settled:
            self._settle(file, is_one_of_many)
        plain, wide = self._plain, self._wide
        wanted = Wanted(plain, MARKS if self._options.subject else MARKS | ID_KEYS)
        subject = self._options.subject
        if not wide:
            parts = file.parts(plain, lambda _: wanted, notes)
            return [without_summaries(each, subject, notes) if subject else each for each in parts]
        parts = file.parts(wide.landmarks(file, plain), lambda top: wide.wanted(top, wanted), notes)
        return [wide.long(without_summaries(each, subject, notes), plain, notes) for each in parts]

    def _settle(self, file: TableFile, is_one_of_many: bool) -> None:
        """By the first file's header."""
        options, wide = self._wide.options if self._wide else self._given, self._wide
        columns = options.columns()
        top = file.top(
            wide.landmarks(file, wide.plain(columns)) if wide else [*columns, *self._plan.names]
        )
        if is_ours(top.names) and not options.subject:
            options = options._replace(subject=top.find(PARTICIPANT))
        try:
            if wide:
                wide.columns_in(top, wide.plain(columns), [])
        except TooFewColumnsError as error:
            raise self._refusal(f"{error} {top.listed()}", top, options) from None
        spread = [*wide.factors, *wide.outcomes] if wide else []
        lacking, wished = self._plan.lacking(top, options), self._plan.wishes(options)
        if (
            lacking
            and not wide
            and (command := wide_command(top, wished, self._given, self._typed))
        ):
            raise _WideError(f"There is no column {excerpt(lacking)!r}. {command}")
        options = self._plan.completed(options, top, spread)
        self._wide = wide = Lengthener(options) if wide else None
        self._options = options = wide.options if wide else options
        columns = list(dict.fromkeys([*options.columns(), *self._plan.further_columns]))
        self._plain = wide.plain(columns) if wide else columns
        if missing := next((each for each in self._plain if not top.find(each)), None):
            raise self._refusal(
                top.lacks(missing), top, options, f"There is no column {missing!r}."
            )
        if not options.measured() or not (options.subject or wide or is_one_of_many):
            usage = "A table needs --subject, --outcome, and --within or --between."
            raise self._refusal(f"{usage} {top.listed()}", top, options, usage)
        if not (options.factors or options.scores or options.fitts or self._plan.further_columns):
            usage = "A table needs a factor. Name its column with --within or --between."
            raise self._refusal(usage, top, options)
        self._is_settled = True

    def _refusal(self, cause: str, top: Top, options: FileOptions, short: str = "") -> StudyError:
        """If the table looks wide, the message gives the command for it."""
        command = wide_command(top, options, self._given, self._typed)
        if not command or (self._wide and short):  # The patterns are not at fault.
            return StudyError(cause)
        return _WideError(f"{excerpt(short or cause, _LONGEST_MESSAGE)} {command}")

    def _as_one(
        self, parts: list[Sheet], names: list[str], owners: list[str], notes: list[str]
    ) -> Gathered:
        options, wide = self._options, self._wide
        if parts[1:]:
            read_numbers(
                parts, [*options.measured(), *options.factors, *self._plan.further_columns], options
            )
        has_ids = bool(options.subject)
        if not has_ids:
            taken = set(map(key_of, parts[0].named))
            name = next(
                x for x in (PARTICIPANT, "person", "who", "row of the file") if x not in taken
            )
            options = options._replace(subject=name)
            for part, owner in zip(parts, owners, strict=True):
                part.named[name] = (
                    _each_row(part, name, owner) if wide else part.first.filled_with(name, owner)
                )
        sheet = joined(parts, notes)
        if parts[1:]:
            overlaps = Overlaps(sheet, [len(each.first.codes) for each in parts], names, options)
            overlaps.refuse_copies(has_ids=has_ids)
            if has_ids:
                sheet.named[str(options.subject)] = overlaps.ids()
        if not has_ids:
            _require_one_person_each(parts, names, owners, str(options.subject), is_wide=bool(wide))
        return Gathered(sheet, options, [*wide.factors, *wide.outcomes] if wide else [])


def _each_row(part: Sheet, name: str, file: str) -> FileColumn:
    rows, codes = np.unique(part.first.numbers % SLOT, return_inverse=True)
    names: list[Value] = [f"{file} row {each}".strip() for each in rows.tolist()]
    return part.first.filled_with(name, "")._replace(values=names, codes=codes)


def _require_one_person_each(
    parts: list[Sheet], names: list[str], owners: list[str], subject: str, *, is_wide: bool
) -> None:
    """Without --subject, a file is one person, or a wide table's row is. Its ids must not deny that."""
    seen: dict[tuple[str, Value], str] = {}
    for part, name, owner, before in zip(parts, names, owners, [None, *owners], strict=False):
        if owner == before and not is_wide:
            raise StudyError(
                f"{name} is a further table in one file, which may be another person's. Name the "
                "column of participants with --subject, or give each person a file."
            )
        for column in (each for key, each in part.others.items() if key in ID_KEYS):
            if is_wide and not column.where(is_blank_label).all():
                require_filled(column)  # A row with no id may hold the columns' means.
            filled = ~column.where(is_blank_label)
            ids, who = identities(column)[filled], part.named[subject].codes[filled]
            count, people = len(np.unique(ids)), len(np.unique(who))
            if count < people if is_wide else 1 < count < len(ids):
                raise StudyError(
                    f"Without --subject, each {'row' if is_wide else 'file'} is one person, but the column "
                    f"{column.name} of {name} has {count:,} different values. If it names the people, add "
                    f"--subject {quoted(column.name)}. If not, rename it."
                )
            if count == 1 and not is_wide:
                seen.setdefault((column.name, column.take(filled).values[0]), name)
    if 1 < len(seen) < len(parts) and len({column for column, _ in seen}) == 1:
        column_name = next(iter(seen))[0]
        raise StudyError(
            f"Without --subject, each file is one person, but the {len(parts):,} files have only "
            f"{len(seen):,} different values in the column {column_name}. If it names the people, add "
            f"--subject {quoted(column_name)}. If not, rename it."
        )
