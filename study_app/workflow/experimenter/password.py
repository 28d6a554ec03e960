"""The dashboard's password and its logins. Only their hashes are stored.

A login is kept on the server, so that once it has ended no copy of its cookie works.
"""

import secrets

from werkzeug.security import check_password_hash, generate_password_hash

from study_app.storage.database import Database
from study_app.workflow import settings
from study_app.workflow.lookup import token_hash

_ALPHABET = "abcdefghjkmnpqrstuvwxyz23456789"  # nothing that can be misread
_MOST_LOGINS = 100  # A browser that is simply closed never ends its login, so the oldest go.


def make(database: Database, *, replace: bool) -> str | None:
    """A new password, or None if there is one and it is to be kept."""
    with database.write() as tx:
        if settings.get(tx, "password") and not replace:
            return None
        password = "".join(secrets.choice(_ALPHABET) for _ in range(14))
        settings.put(tx, "password", generate_password_hash(password))
        settings.put(tx, "logins", [])
        return password


def is_right(database: Database, password: str) -> bool:
    with database.read() as tx:
        stored = settings.get(tx, "password")
    return bool(stored) and check_password_hash(stored, password.strip())


def log_in(database: Database) -> str:
    """Begin a login, and return the token for its cookie."""
    token = secrets.token_urlsafe(32)
    with database.write() as tx:
        logins = [*settings.get(tx, "logins", []), token_hash(token)]
        settings.put(tx, "logins", logins[-_MOST_LOGINS:])
    return token


def is_logged_in(database: Database, token: str) -> bool:
    with database.read() as tx:
        return token_hash(token) in settings.get(tx, "logins", [])


def log_out(database: Database, token: str) -> None:
    with database.write() as tx:
        logins = settings.get(tx, "logins", [])
        settings.put(tx, "logins", [each for each in logins if each != token_hash(token)])
