"""Values that belong to the whole study and live in its database."""

import secrets
from typing import Any

import sqlalchemy as sa

from study_app.storage.database import Transaction
from study_app.storage.models import StudySetting

_VALUE = sa.select(StudySetting.value).where(StudySetting.name == sa.bindparam("name"))


def get(tx: Transaction, name: str, default: Any = None) -> Any:
    setting = tx.execute(_VALUE, {"name": name}).first()
    return default if setting is None else setting.value


def put(tx: Transaction, name: str, value: Any) -> None:
    tx.merge(StudySetting(name=name, value=value))


def study_seed(tx: Transaction) -> int:
    """The seed is made on first use, so call this in a write."""
    seed: int | None = get(tx, "seed")
    if seed is None:
        put(tx, "seed", seed := secrets.randbits(31))
    return seed
