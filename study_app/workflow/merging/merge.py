"""Adds another site's backup to this study, in one write.

Invariants:
- Whoever has been erased here is erased from the unpacked backup before any of it is read, so
  nothing of theirs is ever written here again.
- A merged person cannot play here. They have no browser, no code to resume and no live game.
- The files follow the rows, as `storage.arrivals` explains.
"""

import contextlib
import secrets
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import msgspec
import sqlalchemy as sa
from filelock import FileLock

from drizzle import DrizzleError
from study_app.design.chosen_game import PINNED
from study_app.design.joining.sites import read_site, tag_of
from study_app.design.plan import Plan, plan_of_document
from study_app.design.reading.toml import read_toml
from study_app.design.statuses import UNDER_WAY, Kind, ParticipantStatus
from study_app.design.wording.prose import some
from study_app.storage import arrivals, ledger, received
from study_app.storage.database import Database, Transaction, cause
from study_app.storage.erased_rows import erase_rows, erased_in, found_in
from study_app.storage.folder import StudyFolder
from study_app.storage.models import FormerBrowser, Participant, Version
from study_app.workflow import settings
from study_app.workflow.experimenter import locking
from study_app.workflow.experimenter.changes import log
from study_app.workflow.experimenter.versions import current_plan
from study_app.workflow.merging.account import Account, other_version
from study_app.workflow.merging.admitting import require_same_study, sites_of
from study_app.workflow.merging.records import PersonRecord, Row, is_later, read_records, remarks
from study_app.workflow.merging.rows import Copier, read_rows
from study_app.workflow.operation import current_site
from study_app.workflow.people import withdrawal
from study_app.workflow.people.recruits import id_hash

_OF_THIS_MACHINE = "site", "recruitment_hash", "token_hash", "resume_hash", "resume_until", "merged"


def merge(database: Database, source: Path, *, site: str = "", force: bool = False) -> Account:
    """`site` names the backup's site, in place of its study file. `erasure.finish` must follow."""
    folder, plan = database.folder, current_plan(database)
    here = current_site(folder)
    with FileLock(folder.run_file("setup.lock")):
        folder.secret_key()
    with arrivals.waiting_folder(folder, database.read()) as unpacked:
        names = received.unpack(source, unpacked, folder)
        with received.opened(source, unpacked) as connection, database.write() as tx:
            backup = _Backup(source, unpacked, connection, _erased_here(folder, tx))
            job = _Merge(database, tx, backup, here.name if here else "", site)
            if not (force or job.shared):
                own = [plan, *(each.plan for each in tx.scalars(sa.select(Version)))]
                require_same_study(source, list(backup.plans.values()), own)
            return job.run(names, plan)


def _erased_here(folder: StudyFolder, tx: Transaction) -> list[ledger.Erased]:
    return ledger.each_once([*ledger.read(folder).erased, *erased_in(tx.connection())])


class _Backup:
    """All that is read from it, without those who are `erased`."""

    def __init__(
        self,
        source: Path,
        unpacked: StudyFolder,
        connection: sa.Connection,
        erased: list[ledger.Erased],
    ) -> None:
        self.source, self.folder = source, unpacked
        try:
            self.holds = {
                k for k, each in read_records(connection).items() if not each.row["erased"]
            }
            for person, key in found_in(connection, erased).items():
                if person.key in self.holds:
                    erase_rows(connection, key, person)
            self.people, self.rows = read_records(connection), read_rows(connection)
            self.plans = {e["id"]: plan_of_document(e["document"]) for e in self.rows["versions"]}
            with Transaction(connection) as tx:
                self.locks = locking.all_locks(tx)
        except sa.exc.DBAPIError as error:
            raise received.damaged(source, cause(error)) from None
        except (ValueError, LookupError, msgspec.MsgspecError) as error:
            why = (
                f"it has data that this release cannot read ({error}), unless a newer one wrote it"
            )
            raise received.damaged(source, why) from None

    @property
    def site(self) -> str:
        with contextlib.suppress(DrizzleError):
            if site := read_site(read_toml(self.folder.study_file)):
                return site.name
        return next(
            (e.row["site"] for e in reversed(self.people.values()) if not e.row["merged"]), ""
        )


class _Merge:
    def __init__(
        self, database: Database, tx: Transaction, backup: _Backup, here: str, named: str
    ) -> None:
        self._database, self._folder, self._tx = database, database.folder, tx
        self._backup, self._theirs, self._ours = (
            backup,
            backup.people,
            read_records(tx.connection()),
        )
        self._here, self._named = here, named
        self._copier = Copier(tx.connection(), backup.rows)
        self._account = Account(named or backup.site)
        self.shared = [key for key in self._theirs if key in self._ours]
        self._codes = {key: each.code for key, each in self._ours.items()}

    def run(self, names: list[str], plan: Plan) -> Account:
        account, copier = self._account, self._copier
        written = self._newcomers() | self._gone_on()
        copier.add_versions()
        copier.write_people([(self._theirs[key], row) for key, row in written.items()])
        self._take_remarks()
        account.log_entries = copier.add_changes(account.site)
        account.declines = copier.add_declines()
        self._take_withdrawals()
        account.locks = locking.add_past_locks(self._tx, self._backup.locks)
        moves = dict(self._moves(names))
        account.sessions, account.files = len(copier.written["sessions"]), len(moves)
        account.warnings += filter(None, self._warnings(list(written), plan))
        if account.is_news:
            whose = [f"It is from the site {account.site}."] * bool(account.site)
            log(self._tx, "merged a backup", detail=" ".join([*whose, *account.lines()]))
            arrivals.promise(self._folder, self._tx, moves)
        # An earlier state of this study may have had its own people, and copies of them.
        others = (k for k in written.keys() - self._ours.keys() if not self._may_be_ours(k))
        ledger.add_merged(self._folder, self._backup.source, self._backup.holds, set(others))
        return account

    def _may_be_ours(self, key: str) -> bool:
        return tag_of(self._theirs[key].row["site"]) in ("", tag_of(self._here))

    def _newcomers(self) -> dict[str, Row]:
        new = {key: each for key, each in self._theirs.items() if key not in self._ours}
        sites = sites_of(
            self._backup.source,
            new,
            self._ours.values(),
            here=self._here,
            there=self._backup.site,
            named=self._named,
        )
        hashes, rows = {each.row["recruitment_hash"] for each in self._ours.values()}, {}
        for key, person in new.items():
            self._codes[key] = person.code_at(sites[key])
            self._account.added.append((person.row["kind"], self._codes[key]))
            hashed = self._id_hash(person)
            rows[key] = _as_a_copy() | {"site": sites[key]}
            rows[key]["recruitment_hash"] = None if hashed in hashes else hashed
            hashes.add(hashed)
        return rows

    def _id_hash(self, person: PersonRecord) -> str | None:
        """By this study's key, if there is still an id to hash."""
        hashed, typed = person.row["recruitment_hash"], person.row["recruitment_id"]
        is_claimed = typed and person.row["kind"] is Kind.REAL
        return id_hash(self._folder, typed.lower()) if is_claimed else hashed

    def _gone_on(self) -> dict[str, Row]:
        rows = {}
        for key in self.shared:
            theirs, ours = self._theirs[key], self._ours[key]
            self._copier.pair(theirs, ours)
            site = tag_of(ours.row["site"])
            plays_here = bool(site) and site == tag_of(self._here) and not ours.row["merged"]
            if not is_later(theirs, ours, plays_here=plays_here):
                continue
            kept = [*_OF_THIS_MACHINE, *remarks(ours, theirs)]
            kept += ["status", "ended_at"] * ours.has_withdrawn
            rows[key] = {name: ours.row[name] for name in kept}
            if theirs.progress > ours.progress and not ours.row["merged"]:
                self._tx.merge(FormerBrowser(token_hash=ours.row["token_hash"]))
                rows[key] |= _as_a_copy()
            self._account.updated.append(ours.code)
        return rows

    def _take_remarks(self) -> None:
        for theirs, ours in ((self._theirs[key], self._ours[key]) for key in self.shared):
            values = remarks(ours, theirs)
            if not theirs.row["erased"] and not values.items() <= ours.row.items():
                self._copier.change_person(ours.id, values)
                self._account.remarked.append(ours.code)

    def _take_withdrawals(self) -> None:
        """An erasure gets the time at which it happens here, because copies made until now have them."""
        for theirs, ours in ((self._theirs[key], self._ours[key]) for key in self.shared):
            erases = theirs.row["erased"] and not ours.row["erased"]
            if not (erases or (theirs.has_withdrawn and not ours.has_withdrawn)):
                continue
            self._tx.flush()
            self._tx.expire_all()  # Rows have been written past the objects.
            person = self._tx.get_one(Participant, ours.id)
            if person.status is not ParticipantStatus.WITHDRAWN:
                withdrawal.take_out(self._database, self._tx, person)
                person.ended_at = theirs.row["ended_at"]
            if erases:
                withdrawal.erase(self._tx, person)
            (self._account.erased if erases else self._account.withdrawn).append(ours.code)

    def _moves(self, names: list[str]) -> Iterator[tuple[str, str]]:
        """A file that is here is replaced only if its rows were."""
        layout, copier = StudyFolder(Path()), self._copier
        places: dict[Path, tuple[Path, bool]] = {}
        for key, each in self._theirs.items():
            is_written = each.id in copier.written["participants"]
            is_alike = is_written or each.matches.keys() <= self._ours[key].matches.keys()
            if is_alike and not each.row["erased"]:
                places[layout.attempts / each.code] = layout.attempts / self._codes[key], is_written
        for row in self._backup.rows["matches"]:
            if not row["has_erased_seat"] and (ours := copier.ids["matches"].get(row["id"])):
                is_written = row["id"] in copier.written["matches"]
                places[layout.match(row["id"])] = layout.match(ours), is_written
        # A version of a game's files counts as whole once it has its listing.
        for name in sorted(names, key=lambda each: each.endswith(".json")):
            if name.startswith(f"{PINNED}/"):
                yield name, name
            elif old := next((each for each in Path(name).parents if each in places), None):
                new, replaces = places[old]
                new /= Path(name).relative_to(old)
                if replaces or not (self._folder.path / new).exists():
                    yield name, new.as_posix()

    def _warnings(self, written: list[str], plan: Plan) -> Iterator[str]:
        theirs, ours, codes = self._theirs, self._ours, self._codes
        changed = [f"{theirs[k].code} is {codes[k]}" for k in written if theirs[k].code != codes[k]]
        if changed:
            yield f"Some have another code here: {some(changed)}."
        by_version = defaultdict(list)
        for key in (each for each in written if not theirs[each].row["erased"]):
            by_version[theirs[key].row["version_id"]].append(codes[key])
        blind = bool(settings.get(self._tx, "blind"))
        for version, people in by_version.items():
            yield other_version(plan, self._backup.plans[version], people, hide_levels=blind)
        by_id = defaultdict(list)
        for key, each in (ours | {k: v for k, v in theirs.items() if k not in ours}).items():
            by_id[self._id_hash(each)].append((key, each.row["recruitment_id"]))
        for hashed, same in by_id.items():
            if hashed and same[1:] and any(key in written for key, _ in same):
                typed = next((each for _, each in same if each), "that was erased")
                yield (
                    f"The recruitment id {typed} belongs to {some(codes[key] for key, _ in same)}. "
                    "If one person took part twice, exclude their later run on the dashboard."
                )
        if going := [codes[key] for key in written if theirs[key].row["status"] in UNDER_WAY]:
            yield (
                f"These had not finished, and can go on only at their own site: {some(going)}. A "
                "later backup from there brings the rest."
            )
        if split := [codes[key] for key in self.shared if theirs[key].has_split_from(ours[key])]:
            yield (
                f"These played games here that the backup lacks, and other games there: {some(split)}. "
                "The games here were kept, and the others are only in the backup."
            )
        if held := [
            codes[k] for k, e in theirs.items() if e.row["erased"] and k in self._backup.holds
        ]:
            yield (
                f"These were erased here, but the backup still has their data: {some(held)}. Merge a "
                f"backup of this study at that site, and delete {self._backup.source}."
            )


def _as_a_copy() -> Row:
    """No browser has a token with this hash."""
    nobodys = secrets.token_hex(32)
    return {"merged": True, "token_hash": nobodys, "resume_hash": None, "resume_until": None}
