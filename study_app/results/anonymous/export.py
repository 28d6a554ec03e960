"""The tables without what identifies a participant. `disclosure` decides about each column."""

import hmac
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter

import msgspec
import sqlalchemy as sa
from filelock import FileLock

from study_app.design.questions.sets import AGE_YEARS
from study_app.design.statuses import Kind
from study_app.design.treatment import BUILT_IN
from study_app.errors import StudyError
from study_app.results.anonymous.disclosure import Disclosure, with_age_in_bands, with_large_numbers
from study_app.results.anonymous.left_out import NOT_ELIGIBLE, WITHDREW, left_out_of_publication
from study_app.results.columns.column import Cell, Column, Table
from study_app.results.columns.party_columns import MATCH, PARTY
from study_app.results.spool import Spool
from study_app.results.tables import Tables
from study_app.storage.database import Transaction
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Attempt, Match, Participant, Session, Version

_REMOVED_COLUMNS = [
    Column(name, "string", f"Of the column removed: its {name}.", itemgetter(index))
    for index, name in enumerate(("table", "column", "reason"))
]
_CELLS = Column(
    "cells", "integer", "How many of its cells were emptied, if the column stays.", itemgetter(3)
)
_LEFT_OUT_COLUMNS = [
    Column("reason", "string", "Why people are in no table.", itemgetter(0)),
    Column("participants", "integer", "How many. Each counts under one reason.", itemgetter(1)),
]


def new_codes(key: str, codes: list[str], letter: str = "A") -> dict[str, str]:
    """A new code for each old one, such as A3F9C1-007, in an order that only the key gives.

    The same people always get the same codes, so tables that are exported one by one join. With one
    more person, the part before the dash changes too. Tables from before and after then do not
    join at all, where plain numbers would join the wrong people.
    """
    roster = hmac.digest(key.encode(), f"anonymous/{','.join(sorted(codes))}".encode(), "sha256")
    tag = hmac.digest(roster, b"tag", "sha256").hex()[:5].upper()
    shuffled = sorted(codes, key=lambda code: hmac.digest(roster, code.encode(), "sha256"))
    width = max(3, len(str(len(codes))))
    return {code: f"{letter}{tag}-{number:0{width}}" for number, code in enumerate(shuffled, 1)}


class AnonymousTables(Tables):
    """Every format reads its tables through `named`, so a new table or format is covered."""

    is_dated = False

    def __init__(self, tx: Transaction, folder: StudyFolder, kind: Kind) -> None:
        reasons = left_out_of_publication(tx, folder, kind)
        super().__init__(tx, folder, kind, without=reasons)
        self.left_out = Counter(reasons.values())
        with FileLock(folder.run_file("setup.lock")):
            key = folder.secret_key()
        people = tx.scalars(self._everyone()).all()
        self._codes = {"participant": new_codes(key, [each.code for each in people])}
        if self._party.names:
            self._codes |= self._shared_codes(key, people)
        played = sa.select(Attempt.treatment).join(Session).join(Participant)
        ours = played.where(self._is_ours).execution_options(yield_per=1000)
        games = (each.game for each in tx.scalars(ours))
        built_in = {game.name in BUILT_IN for game in games}
        self._disclosure = Disclosure(self.studies, own_game=not all(built_in))
        self._removed: dict[tuple[str, str], str] = {}  # the reason, by table and column
        self._emptied: dict[str, Counter[tuple[str, str]]] = {}  # by table, column and reason

    def _shared_codes(self, key: str, people: Sequence[Participant]) -> dict[str, dict[str, str]]:
        """Parties and matches are numbered in the order of arrival too, so each gets a shuffle.

        Only those that are in the tables count, so no gap says that a party was left out.
        """
        key += ",".join(each.code for each in people)  # They change when the people's codes do.
        parties = {each.party.code for each in people if each.party}
        played = sa.select(Match).join(Attempt).join(Session).join(Participant).where(self._is_ours)
        matches = {each.code for each in self._tx.scalars(played)}
        return {
            PARTY.name: new_codes(key, list(parties), "T"),
            MATCH.name: new_codes(key, list(matches), "M"),
        }

    def _released(self, name: str, table: Table) -> Table:
        table = with_age_in_bands(super()._released(name, table))
        table = self._recoded(self._without_unsafe_cells(name, table))
        large = with_large_numbers(table.rows)
        if name == "log":  # Its numbers would say who came before whom.
            table = _with(table, "entry", itertools.count(1))
        if name == "versions":
            documents = (msgspec.json.decode(self.document(each)) for each in self.versions)
            settings = [msgspec.json.encode(each["settings"]).decode() for each in documents]
            table = _with(table, "settings", settings)
        kept = []
        for index, column in enumerate(table.columns):
            if reason := self._disclosure.objection(column, has_large=index in large):
                self._removed[name, column.name] = reason
            else:
                kept.append(index)
        return Table(
            [self._disclosure.described(table.columns[i]) for i in kept],
            ([row[i] for i in kept] for row in table.rows),
        )

    def _without_unsafe_cells(self, name: str, table: Table) -> Table:
        found = enumerate(map(self._disclosure.cell_rule, table.columns))
        rules, names = [(at, rule) for at, rule in found if rule], table.names
        emptied = self._emptied[name] = Counter()

        def cleared(row: list[Cell]) -> list[Cell]:
            for at, rule in rules:
                if row[at] and not rule.is_safe(str(row[at]), dict(zip(names, row, strict=True))):
                    row = [*row[:at], None, *row[at + 1 :]]
                    emptied[names[at], rule.reason] += 1
            return row

        return table._replace(rows=map(cleared, table.rows))

    def bonuses(self) -> Table:
        raise StudyError("The list of bonuses says whom to pay, so it has no anonymous form.")

    def all(self) -> dict[str, Table]:
        tables = super().all()
        rows: list[list[Cell]] = [[*where, why, None] for where, why in self._removed.items()]
        for name, emptied in self._emptied.items():
            rows += ([name, column, why, count] for (column, why), count in emptied.items())
        people: list[list[Cell]] = [[why, count] for why, count in self.left_out.items()]
        return tables | {
            "removed": Table([*_REMOVED_COLUMNS, _CELLS], rows),
            "left_out": Table(_LEFT_OUT_COLUMNS, people),
        }

    def document(self, version: Version) -> str:
        """Without what names the study on its platform, earns payment there, or holds a path."""
        study = msgspec.json.decode(version.document)
        study["settings"] |= {"contact": "", "recruitment": None}
        for table, key in (each for kind in version.study.kinds for each in kind.commands):
            if key in study["settings"][table]:
                study["settings"][table][key] = []
        levels = (each.get("web_keys") for each in study.get("game_levels", ()))
        for keys in filter(None, (study.get("game_web_keys"), *levels)):
            keys["server"] = []
        return msgspec.json.encode(study).decode()

    def without_sessions(self) -> list[str]:
        return sorted(self._codes["participant"][code] for code in super().without_sessions())

    def account(self) -> Iterator[str]:
        """What was done to the tables that have been read, in words."""
        if self.left_out:
            counts = ", ".join(f"{count} who {why}" for why, count in self.left_out.items())
            yield f"Left out: {counts}."
        if self.left_out.keys() - {WITHDREW, NOT_ELIGIBLE}:
            yield "If an optional item is not about publication, give it needed_to_publish = false."
        yield "Participants have new codes, in random order. Removed:"
        yield "  platform ids, and the details of participants' links"
        by_reason: dict[str, dict[str, None]] = {}
        for (_, column), reason in self._removed.items():
            by_reason.setdefault(reason, {})[column] = None
        for table, emptied in self._emptied.items():
            for (column, reason), count in emptied.items():
                by_reason.setdefault(reason, {})[f"{count:,} of {table}.{column}"] = None
        yield from (f"  {reason}: {', '.join(names)}" for reason, names in by_reason.items())
        if any(table == "versions" for table, _ in self._removed):
            yield "  from the settings: contact, [recruitment] and a game's commands"
        if any(AGE_YEARS.name in each.answer_names for each in self.studies):
            yield f"  exact ages: {AGE_YEARS.name} is in bands"
        yield (
            "Answers to choices and numbers are kept. A rare combination, such as of age and "
            "gender, can still identify someone, so look at them before you publish."
        )
        if self._site:
            yield (
                "Each site gave out the orders in turn. So `sequence` can tell someone who knows "
                "when and where a person took part which rows may be theirs."
            )
        if self._party.standing:  # Whoever played only with a bot has no partner.
            yield (
                "Parties and matches have new codes too, and partners stay linked. A player who "
                "recognises their own scores can thus read their partners' answers, or see that a "
                "partner was left out. If players know each other, share these tables only with "
                "other researchers."
            )

    def _recoded(self, table: Table) -> Table:
        """The rows follow the new codes, and can be read again. Each participant's keep their order."""
        if "participant" not in table.names:
            return table._replace(rows=Spool(table.rows))
        at = table.names.index("participant")
        coded = [
            (index, self._codes[each.name])
            for index, each in enumerate(table.columns)
            if each.name in self._codes and not (each.from_game or each.factor)
        ]

        def recoded(row: list[Cell]) -> list[Cell]:
            row = list(row)
            for index, codes in coded:
                if row[index]:
                    row[index] = ";".join(codes[each] for each in str(row[index]).split(";"))
            return row

        return table._replace(
            rows=Spool(map(recoded, table.rows), key=lambda row: str(row[at] or ""))
        )


def _with(table: Table, name: str, cells: Iterable[Cell]) -> Table:
    """The table with other cells in one column."""
    at, pairs = table.names.index(name), zip(table.rows, cells, strict=False)
    return table._replace(rows=([*row[:at], cell, *row[at + 1 :]] for row, cell in pairs))
