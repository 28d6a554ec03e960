"""Makes a merge's files and its rows arrive together, or not at all.

The files are first stored in a folder of their own, with a list of where each is to go. The write
that adds the rows also stores that list's token, and only then are the files moved. So whoever finds
the folder of a merge that was killed can tell from the database whether to finish it or delete it.
"""

import contextlib
import errno
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

import msgspec
import sqlalchemy as sa
from filelock import FileLock
from sqlalchemy import orm

from drizzle.files import sync_folder, write_durably, writing_durably
from study_app.errors import StudyError
from study_app.storage.folder import StudyFolder
from study_app.storage.models import StudySetting

_SETTING, _LIST, _LOCK = "last_merge", "moves.json", "merge.lock"


class _Moves(msgspec.Struct):
    token: str
    names: dict[str, str]  # by each file's name in the waiting folder, its name in the study


def _place(folder: StudyFolder) -> Path:
    return folder.path / "run" / "merging"


@contextlib.contextmanager
def waiting_folder(folder: StudyFolder, tx: orm.Session) -> Iterator[StudyFolder]:
    """One merge at a time has it. Here and below, `tx` is a read that has not begun."""
    with FileLock(folder.run_file(_LOCK)):
        _settle(folder, tx)
        _place(folder).mkdir(mode=0o700)
        try:
            yield StudyFolder(_place(folder))
        finally:
            _settle(folder, tx)


def promise(folder: StudyFolder, tx: orm.Session, names: dict[str, str]) -> None:
    """These files are moved, in this order, if this write commits."""
    moves = _Moves(secrets.token_hex(), names)
    write_durably(_place(folder) / _LIST, msgspec.json.encode(moves))
    tx.merge(StudySetting(name=_SETTING, value=moves.token))


def settle(folder: StudyFolder, tx: orm.Session, *, wait: bool = False) -> None:
    """Deal with what a merge has left. One that is still at work is left alone, or waited for.

    What cannot be done now, as on a full disk, must not stop the study, and is tried next time.
    """
    if _place(folder).exists():
        lock = FileLock(folder.run_file(_LOCK))
        with contextlib.suppress(OSError, StudyError), lock.acquire(blocking=wait):
            _settle(folder, tx)


def _settle(folder: StudyFolder, tx: orm.Session) -> None:
    if not (place := _place(folder)).exists():
        return
    if (place / _LIST).exists():
        moves = msgspec.json.decode((place / _LIST).read_bytes(), type=_Moves)
        with tx:
            stored = tx.scalar(sa.select(StudySetting.value).filter_by(name=_SETTING))
        if stored == moves.token:
            try:
                _move_all(place, folder.path, moves.names)
            except OSError as error:
                raise StudyError(
                    f"The merge is stored, but some of its files are still in {place}: "
                    f"{error.strerror}. Mend that, and any command will move them."
                ) from None
    shutil.rmtree(place, ignore_errors=True)  # What a virus scanner holds open goes next time.


def _move_all(place: Path, top: Path, names: dict[str, str]) -> None:
    for old, new in names.items():
        if (place / old).exists():
            (top / new).parent.mkdir(parents=True, exist_ok=True)
            _move(place / old, top / new)
    for each in {parent for new in names.values() for parent in Path(new).parents}:
        with contextlib.suppress(FileNotFoundError):  # Its owner has just been erased.
            sync_folder(top / each)


def _move(old: Path, new: Path) -> None:
    try:
        old.replace(new)
    except OSError as error:
        if error.errno != errno.EXDEV:  # The attempts may be on another disk.
            raise
        with old.open("rb") as source, writing_durably(new) as target:
            shutil.copyfileobj(source, target)
        old.unlink()
