"""Consenting and declining."""

from collections.abc import Collection, Sequence
from functools import cache
from importlib import metadata

import msgspec
import sqlalchemy as sa

from study_app.design.joining.recruitment import RecruitLink
from study_app.design.joining.sites import NamedSite, tag_of
from study_app.design.statuses import UNDER_WAY, Kind
from study_app.design.study import Study
from study_app.storage.database import Database, Transaction
from study_app.storage.models import Answer, Decline, Participant, Version
from study_app.workflow import settings
from study_app.workflow.lookup import find, token_hash
from study_app.workflow.operation import current_site
from study_app.workflow.people.recruits import id_hash, owner_of
from study_app.workflow.procedure.ordering import is_full

_version_of = cache(metadata.version)  # The first answer is that of the code that is running.


def is_open(
    database: Database, tx: Transaction, study: Study, kind: Kind, link: RecruitLink | None = None
) -> bool:
    """Pilots and bots get into a closed study. A preview does not, because anyone can type its link."""
    invited = kind != Kind.REAL and not (link and link.is_preview)
    return invited or not (settings.get(tx, "closed") or is_full(database, tx, study))


def enrol(
    database: Database,
    study: Study,
    token: str,
    kind: Kind = Kind.REAL,
    seed: int | None = None,
    link: RecruitLink | None = None,
    ticked: Collection[str] = (),
) -> int | None:
    """Record consent, and return the participant's id; None if they cannot enrol.

    One token enrols once. So does one recruitment id, whose second consent changes nothing.
    `ticked` has the columns of the items of consent that they agreed to.
    """
    database.folder.pin_files(study)
    here = current_site(database.folder)
    with database.write() as tx:
        if participant := find(tx, token):
            return participant.id
        claimed = link.id if link and kind == Kind.REAL else None
        if not is_open(database, tx, study, kind, link):
            return None
        if claimed and owner_of(database.folder, tx, claimed):
            return None
        site, declined = _as_stored(tx, here), tx.get(Decline, _decline_key(token))
        participant = Participant(
            kind=kind,
            number=_next_number(tx, kind, site),
            site=site,
            decline_hash=declined.token_hash if declined else None,
            token_hash=token_hash(token),
            recruitment_id=link.id if link else None,
            recruitment_hash=claimed and id_hash(database.folder, claimed.lower()),
            link_details=link.details if link else {},
            version=_pin(tx, study),
            software=_version_of("drizzle-study"),
            seed=settings.study_seed(tx) if seed is None else seed,
            answers=[
                Answer(position=0, question=item.column, value=item.column in ticked)
                for item in study.settings.consent.items
            ],
        )
        if declined:
            tx.delete(declined)
        tx.add(participant)
        tx.flush()
        return participant.id


def _as_stored(tx: Transaction, site: NamedSite | None) -> str:
    """A name that is now spelled another way would give the same codes a second time."""
    if site is None:
        return ""
    known = tx.scalars(sa.select(Participant.site).distinct()).all()
    return next((each for each in known if tag_of(each) == tag_of(site.name)), site.name)


def _next_number(tx: Transaction, kind: Kind, site: str) -> int:
    """It goes on from those who enrolled here under another name or none. A merge can then give
    them this site's name, if their codes clash."""
    ours = ~Participant.merged | Participant.site.in_([site, ""])
    query = sa.select(sa.func.max(Participant.number)).where(Participant.kind == kind, ours)
    return (tx.scalar(query) or 0) + 1


def _pin(tx: Transaction, study: Study) -> Version:
    """The stored version of this study, which is made if there is none.

    Versions are compared as they read now. So after an upgrade that adds a key, a file that has not
    changed is still the version that it was.
    """
    wanted = study.version
    same = (each for each in pinned_versions(tx) if each.study.version == wanted)
    return next(same, None) or Version(
        id=wanted,
        consent_version=study.consent_version,
        document=msgspec.json.encode(study).decode(),
    )


def pinned_versions(tx: Transaction) -> Sequence[Version]:
    """Every version that anyone has enrolled under, the newest first."""
    return tx.scalars(sa.select(Version).order_by(Version.created_at.desc())).all()


def anyone_under_way(database: Database) -> bool:
    with database.read() as tx:
        active = sa.exists().where(Participant.status.in_(UNDER_WAY), ~Participant.merged)
        return bool(tx.scalar(sa.select(active)))


def decline(database: Database, token: str) -> None:
    with database.write() as tx:
        tx.merge(Decline(token_hash=_decline_key(token)))


def _decline_key(token: str) -> str:
    """With it, someone who changes their mind is taken off the count."""
    return token_hash(f"declined/{token}")
