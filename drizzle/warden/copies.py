"""The copies of a game's folder that its servers run in.

A copy serves one match at a time. Afterwards, all that the server changed in it is undone, which is
much quicker than copying thousands of files again. A copy's name says whose it is, and renaming is
atomic, so wardens need no lock:

    ready-VERSION-BOOT-RANDOM   as pinned. Nothing is synced, so it counts only until the next boot.
    used-PID                    that warden's. If the warden has gone, it is rubbish.
"""

import contextlib
import os
import secrets
import shutil
import time
from pathlib import Path, PurePosixPath

import msgspec
import psutil

from drizzle.files import is_link, make_link
from drizzle.warden.messages import FolderPlan

_POOL = "run/servers"  # in the study's folder
_UNUSED_S = 24 * 3600  # after which a copy is deleted

_Stamp = tuple[int, int, int]


class WorkingCopy:
    def __init__(self, home: Path, plan: FolderPlan) -> None:
        self._pool, self._plan = home / _POOL, plan
        self._place = self._pool / f"used-{os.getpid()}"
        self._boot = f"{psutil.boot_time() // 10:.0f}"
        self._ready = f"ready-{plan.version}-{self._boot}"
        self.folder = self._place / "game"

    def take(self) -> None:
        self._pool.mkdir(parents=True, exist_ok=True)
        for name in (".env", ".flaskenv"):  # Flask and dotenv take the nearest above a server.
            (self._pool / name).touch()
        _remove(self._place)
        if not any(map(self._claim, self._pool.glob(f"{self._ready}-*"))):
            self.folder.mkdir(parents=True)
            self._fill({})
        for name, target in self._plan.links.items():  # On Windows, none survives a renaming.
            make_link(self.folder / name, target)

    def give_back(self) -> None:
        try:
            made = (self._place / "stamps.json").read_bytes()
            stamps = msgspec.json.decode(made, type=dict[str, _Stamp])
            for each in self._place.iterdir():
                if each != self.folder or each.is_symlink():
                    _remove(each)
            self._fill(self._strip(stamps))
            self._place.rename(self._pool / f"{self._ready}-{secrets.token_hex(4)}")
        except (OSError, msgspec.DecodeError):
            _remove(self._place)

    def sweep(self) -> None:
        """Delete the copies that no match will use."""
        for each in self._pool.glob("*-*"):
            with contextlib.suppress(OSError, ValueError):
                state, *details = each.name.split("-")
                if state == "used":
                    is_rubbish = _is_abandoned(each)
                else:
                    is_old = time.time() - each.stat().st_mtime > _UNUSED_S
                    is_rubbish = is_old or self._boot not in details
                if is_rubbish and self._claim(each):
                    _remove(self._place)

    def _claim(self, other: Path) -> bool:
        try:
            other.rename(self._place)
        except OSError:  # Another warden was quicker.
            return False
        return True

    def _folders(self) -> set[str]:
        plan = self._plan
        inner = {name.rpartition("/")[0] for name in (*plan.files, *plan.links)}
        inner.update(plan.folders)
        return inner | {str(each) for name in inner for each in PurePosixPath(name).parents}

    def _strip(self, stamps: dict[str, _Stamp]) -> dict[str, _Stamp]:
        """Remove all that is not as it was made. Gives the files that are left."""
        wanted, left, pending = self._folders(), {}, [""]
        while pending:
            prefix = pending.pop()
            with os.scandir(self.folder / prefix) as entries:
                for entry in entries:
                    name = prefix + entry.name
                    is_folder = entry.is_dir() and not is_link(entry)
                    if is_folder and name in wanted:
                        pending.append(f"{name}/")
                    elif is_folder and entry.name == "__pycache__" and "site-packages/" in name:
                        pass  # Without it, each match would wait for Python to compile them again.
                    elif stamps.get(name) == _stamp(entry.path):
                        left[name] = stamps[name]
                    else:
                        _remove(Path(entry.path), must=True)
        return left

    def _fill(self, stamps: dict[str, _Stamp]) -> None:
        """Add the files that have no stamp. Each may be run: a backup or Windows keeps no such mark."""
        for name in sorted(self._folders()):
            (self.folder / name).mkdir(exist_ok=True)
        for name, source in self._plan.files.items():
            if name not in stamps:
                path = self.folder / name
                shutil.copyfile(source, path)
                path.chmod(0o700)
                stamps[name] = _stamp(path)
        (self._place / "stamps.json").write_bytes(msgspec.json.encode(stamps))


def abandoned_copies(home: Path) -> list[Path]:
    """Those that a killed warden left, with whatever their servers wrote about the players."""
    return [each for each in (home / _POOL).glob("used-*") if _is_abandoned(each)]


def _is_abandoned(used: Path) -> bool:
    pid = used.name.removeprefix("used-")
    return not (pid.isdecimal() and psutil.pid_exists(int(pid))) or (
        used.exists() and used.stat().st_mtime < psutil.boot_time()
    )


def _stamp(path: str | Path) -> _Stamp:
    status = os.lstat(path)
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _remove(path: Path, *, must: bool = False) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError:  # It is a folder.
        shutil.rmtree(path, ignore_errors=not must)
