"""Copies rows from another site's database, with new ids. The caller holds the write lock.

The columns and the references between tables come from the tables' metadata, so a new column is
carried with no line here. A new table needs one in `RULES`.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from enum import Enum, auto

import sqlalchemy as sa

from drizzle.match import Reason
from study_app.design.statuses import LIVE, AttemptStatus
from study_app.storage.models import Base, Decline, Match, Participant, Party
from study_app.workflow.merging.records import PersonRecord, Row


class TableRule(Enum):
    PERSON = auto()
    OWNED = auto()  # Each row is one person's. Theirs are replaced whole if they went on.
    SHARED = auto()  # It is known by the people who have a part in it.
    ADDED = auto()  # Rows that this study lacks are added.
    LOCAL = auto()  # It tells of one machine, and stays there.


RULES = {
    "participants": TableRule.PERSON,
    **dict.fromkeys(["sessions", "attempts", "answers"], TableRule.OWNED),
    **dict.fromkeys(["parties", "matches"], TableRule.SHARED),
    **dict.fromkeys(["versions", "declines", "changes"], TableRule.ADDED),
    # Of the settings, `merge` itself takes the history of locks.
    **dict.fromkeys(["settings", "presences", "former_browsers"], TableRule.LOCAL),
}

_TABLES = Base.metadata.tables
_PEOPLE, _PARTIES, _MATCHES = (_TABLES[each] for each in ("participants", "parties", "matches"))
_OWNED = [each for each in Base.metadata.sorted_tables if RULES.get(each.name) is TableRule.OWNED]
_IN_PLAY = "It was being played when its site's backup was made."


def read_rows(connection: sa.Connection) -> dict[str, list[Row]]:
    return {
        name: list(
            map(dict, connection.execute(table.select().order_by(*table.primary_key)).mappings())
        )
        for name, table in _TABLES.items()
        if RULES[name] not in (TableRule.LOCAL, TableRule.PERSON)
    }


def _owner(table: sa.Table) -> sa.ForeignKey:
    """The reference by which a row belongs to a person, or to another row of theirs."""
    return next(each for each in table.foreign_keys if each.column.table in (_PEOPLE, *_OWNED))


def _belongs_to(table: sa.Table, people: Collection[int]) -> sa.ColumnElement[bool]:
    if table is _PEOPLE:
        return table.c.id.in_(people)
    key = _owner(table)
    return key.parent.in_(sa.select(key.column).where(_belongs_to(key.column.table, people)))


class Copier:
    def __init__(self, connection: sa.Connection, rows: Mapping[str, list[Row]]) -> None:
        self._connection, self._rows = connection, rows
        self.ids: dict[str, dict[int, int]] = defaultdict(dict)  # by table: ours for each of theirs
        self.written: dict[str, set[int]] = defaultdict(set)  # by table, their ids

    def pair(self, theirs: PersonRecord, ours: PersonRecord) -> None:
        """One person, whose party and matches are then the same too."""
        self.ids[_PEOPLE.name][theirs.id] = ours.id
        if theirs.row["party_id"] and ours.row["party_id"]:
            self.ids[_PARTIES.name][theirs.row["party_id"]] = ours.row["party_id"]
        for ticket in theirs.matches.keys() & ours.matches.keys():
            self.ids[_MATCHES.name][theirs.matches[ticket]] = ours.matches[ticket]

    def add_versions(self) -> None:
        table = _TABLES["versions"]
        known = dict(self._connection.execute(sa.select(table.c.id, table.c.created_at)).all())
        for row in self._rows[table.name]:
            if row["id"] not in known:
                self._connection.execute(table.insert(), row)
            elif row["created_at"] < known[row["id"]]:
                self._update(table, row["id"], {"created_at": row["created_at"]})

    def write_people(self, people: list[tuple[PersonRecord, Row]]) -> None:
        """Each with the columns in which their row here is to differ from their row there."""
        known = self.ids[_PEOPLE.name]
        replaced = [known[each.id] for each, _ in people if each.id in known]
        for table in (_TABLES["presences"], *reversed(_OWNED)):
            self._connection.execute(table.delete().where(_belongs_to(table, replaced)))
        self._write_shared(_PARTIES, {each.row["party_id"] for each, _ in people})
        self._write_shared(_MATCHES, {key for each, _ in people for key in each.matches.values()})
        for person, differences in people:
            self._write(_PEOPLE, person.row | differences)
        for table in _OWNED:
            key = _owner(table)
            for row in self._rows[table.name]:
                if row[key.parent.name] in self.written[key.column.table.name]:
                    self._write(table, _at_rest(row) if table.name == "attempts" else row)
        if replaced:
            self._connection.execute(sa.delete(Party).where(~Party.members.any()))

    def change_person(self, key: int, values: Row) -> None:
        self._update(_PEOPLE, key, values)

    def add_changes(self, site: str) -> int:
        """Returns how many. An erasure empties a person's details, so those tell no entries apart."""
        table = _TABLES["changes"]

        def identity(row: Row) -> tuple[object, ...]:
            person = row["participant_id"]
            return row["at"], row["action"], person or row["detail"]

        known = Counter(
            identity(dict(e)) for e in self._connection.execute(table.select()).mappings()
        )
        codes, added = self._party_codes(), 0
        for row in self._rows[table.name]:
            known[mapped := identity(self._mapped(table, row))] -= 1
            if known[mapped] < 0:
                detail = codes.get(row["detail"], row["detail"])
                self._write(table, row | {"site": row["site"] or site, "detail": detail})
                added += 1
        return added

    def add_declines(self) -> int:
        """Returns how many. Whoever consented after all, at any site, is taken off the count."""
        table, taken_back = _TABLES["declines"], sa.select(Participant.decline_hash)
        self._connection.execute(sa.delete(Decline).where(Decline.token_hash.in_(taken_back)))
        known = set(self._connection.scalars(taken_back.union(sa.select(Decline.token_hash))))
        new = [row for row in self._rows[table.name] if row["token_hash"] not in known]
        if new:
            self._connection.execute(table.insert(), new)
        return len(new)

    def _party_codes(self) -> dict[str, str]:
        """Ours for each of theirs. A party that has no site has its id in its code."""
        ids = self.ids[_PARTIES.name]
        plain = (row["id"] for row in self._rows[_PARTIES.name] if not row["site"])
        return {Party(id=key).code: Party(id=ids[key]).code for key in plain if key in ids}

    def _write_shared(self, table: sa.Table, wanted: Collection[int | None]) -> None:
        """A row keeps its code unless that is taken, as it can be after a restore."""
        query = sa.select(table.c.site, table.c.number).where(table.c.number.is_not(None))
        taken = set(map(tuple, self._connection.execute(query)))
        rows = [row for row in self._rows[table.name] if row["id"] in wanted]
        used = taken | {(row["site"], row["number"]) for row in rows if row["number"]}
        for row in map(dict, rows):
            if row["id"] in self.ids[table.name]:
                del row["site"], row["number"]
            elif (row["site"], row["number"]) in taken:
                row["number"] = 1 + max(number for site, number in used if site == row["site"])
                used.add((row["site"], row["number"]))
            if (
                table is _MATCHES
            ):  # It has no foreign key, because an erasure may delete that match.
                row[Match.follows.key] = self.ids[table.name].get(row[Match.follows.key])
            self._write(table, row)

    def _mapped(self, table: sa.Table, row: Row) -> Row:
        """Without its own id, and with ours for those that it refers to. A version's id is a hash."""
        mapped = {name: value for name, value in row.items() if name != "id"}
        for key in table.foreign_keys:
            if isinstance(old := row[key.parent.name], int):
                mapped[key.parent.name] = self.ids[key.column.table.name][old]
        return mapped

    def _write(self, table: sa.Table, row: Row) -> None:
        ids, values = self.ids[table.name], self._mapped(table, row)
        if row["id"] in ids:
            self._update(table, ids[row["id"]], values)
        else:
            made = self._connection.execute(table.insert(), values).inserted_primary_key
            assert made
            ids[row["id"]] = made[0]
        self.written[table.name].add(row["id"])

    def _update(self, table: sa.Table, key: object, values: Row) -> None:
        self._connection.execute(table.update().where(table.c.id == key), values)


def _at_rest(attempt: Row) -> Row:
    """No server here may take up a game of theirs. Its time is one that any real ending comes after."""
    if attempt["status"] not in LIVE:
        return attempt
    return attempt | {
        "status": AttemptStatus.INTERRUPTED,
        "end_reason": str(Reason.SERVER_STOPPED),
        "detail": _IN_PLAY,
        "ended_at": attempt["ended_at"] or attempt["requested_at"],
    }
